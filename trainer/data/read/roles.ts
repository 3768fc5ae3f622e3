/** Which column of a file does what: as the options say, else as the monitor remembers, else by the usual names. */
import { closest, distance } from "fastest-levenshtein";
import { InputError } from "../../../core/input-error.ts";
import { columnFinder, DATE_KEYS, nameKey, RECORDED_FRAME, TIME_KEYS, UNIT_KEYS } from "../../../core/names.ts";
import { isClockTime, isTime } from "../../../core/times.ts";
import { isUnit } from "../../../core/units.ts";
import { quoted, quotedList } from "../../../core/wording.ts";
import type { Layout } from "./layout.ts";
import type { DataOptions } from "./options.ts";

/**
 * `date` goes with a `time` that holds only the time of day. `until` is a log's end of downtime. The last four
 * belong to long format.
 */
export type Role = "unit" | "time" | "date" | "failed" | "repaired" | "until" | "tag" | "value" | "measure" | "quality";

/** Each role's position among a file's columns. */
export type Roles = Partial<Record<Role, number>>;

/** The name keys that take a role with no option, the likeliest first. */
const USUAL_NAMES: Record<Exclude<Role, "until">, readonly RegExp[]> = {
  unit: UNIT_KEYS,
  time: TIME_KEYS,
  date: DATE_KEYS,
  failed: [/^failed$/],
  repaired: [/^repaired$/],
  tag: [
    /^(tag|signal|sensor|parameter|variable|var|metric|channel|point)(name|id|path)?$/,
    /^(field|path|datasource|name)$/,
  ],
  value: [/^(value|varvalue|reading|wert|messwert)$/],
  measure: [/^(units?|uom|engunits?|engineeringunits?|unitofmeasure|unitsabbreviation)$/],
  quality: [/^opcquality$/, /^(quality|good)$/],
};

const FRACTION = /^-?\d+[.,]\d*[1-9]\d*$/;

export function findRoles(layout: Layout, file: string, options: DataOptions): Roles {
  const casting = new Casting(layout, file);
  const { roles } = casting;
  casting.bar([...(options.ignore ?? []), ...(options.category ?? [])]);
  // An export has no times, so --time is for the other files.
  const isExport = isGatewayExport(layout);
  casting.bar([RECORDED_FRAME]);
  for (const role of ["unit", "time", "tag", "value"] as const) {
    if (!isExport || role === "unit") casting.demand(role, options[role]);
  }
  for (const role of ["failed", "repaired"] as const) casting.offer(role, options[role]);
  const remembered = options.monitor?.columns;
  for (const role of ["unit", "time", "failed", "repaired"] as const) {
    if (options[role] === undefined) casting.offer(role, remembered?.[role]);
  }
  casting.bar(options.monitor?.signals.map(({ name }) => name) ?? []);
  casting.guessLongFormat();
  for (const role of ["failed", "repaired"] as const) {
    if (options[role] === undefined) casting.assign(role, casting.guess(role));
  }
  casting.bar(remembered?.names.filter((name) => nameKey(name) !== "unit") ?? []);
  casting.assign("unit", casting.guess("unit"));
  if (!isExport) casting.guessTime();
  return roles;
}

export function isGatewayExport({ headings }: Layout): boolean {
  return headings.some(({ name }) => name === RECORDED_FRAME);
}

/** Gives each role to at most one column, and each column at most one role. The first to be given stands. */
class Casting {
  readonly roles: Roles = {};
  private readonly names: string[];
  private readonly find: (name: string) => number;
  /** Columns that have a role, or are to have none. */
  private readonly taken = new Set([-1]);

  constructor(
    private readonly layout: Layout,
    private readonly file: string,
  ) {
    this.names = layout.headings.map(({ name }) => name);
    this.find = columnFinder(this.names);
  }

  bar(names: readonly string[]): void {
    for (const name of names) this.taken.add(this.find(name));
  }

  assign(role: Role, column: number | undefined): void {
    if (column === undefined || role in this.roles) return;
    this.roles[role] = column;
    this.taken.add(column);
  }

  offer(role: Role, name: string | undefined): void {
    if (name !== undefined && !this.taken.has(this.find(name))) this.assign(role, this.find(name));
  }

  demand(role: Role, name: string | undefined): void {
    if (name === undefined) return;
    if (this.find(name) < 0) throw noSuchColumn(name, `--${role}`, this.names, this.file);
    if (this.taken.has(this.find(name))) throw new InputError(`--${role} and another option both name ${quoted(name)}`);
    this.assign(role, this.find(name));
  }

  guess(role: keyof typeof USUAL_NAMES, fits = (_column: number) => true): number | undefined {
    const free = this.freeColumns();
    const keys = free.map((column) => nameKey(this.names[column]));
    return USUAL_NAMES[role].flatMap((usual) => free.filter((_, at) => usual.test(keys[at]))).find(fits);
  }

  guessLongFormat(): void {
    const { tag = this.guess("tag"), value = this.guess("value") } = this.roles;
    const isStated = "tag" in this.roles || "value" in this.roles;
    if (isStated && (tag === undefined || value === undefined)) {
      throw new InputError("long format needs both --tag and --value", { file: this.file });
    }
    if (tag === undefined || value === undefined) return;
    // Other columns of readings show a wide table, whatever two of them are called.
    const holdsReadings = (column: number) =>
      this.guess("time", (time) => time === column) === undefined &&
      this.layout.sample.some((row) => row[column] !== row[value] && FRACTION.test(row[column]));
    if (!isStated && this.freeColumns().some(holdsReadings)) return;
    this.assign("tag", tag);
    this.assign("value", value);
    // Here a column called "unit" often holds °C and kPa.
    const holdsUnits = (column: number) =>
      nameKey(this.names[column]) !== "unit" || this.cells(column).some((cell) => cell.length > 1 && isUnit(cell));
    this.assign("measure", this.guess("measure", holdsUnits));
    this.assign("quality", this.guess("quality"));
  }

  guessTime(): void {
    const holdsTimes = (column: number) => isTime(this.cells(column)[0] ?? "");
    // A date that stays the same, such as that of installation, orders nothing.
    const moves = (column: number) => holdsTimes(column) && this.cells(column)[0] !== this.cells(column).at(1);
    this.assign("time", this.guess("time", holdsTimes) ?? this.guess("time") ?? this.freeColumns().find(moves));
    const { time } = this.roles;
    if (time !== undefined && isClockTime(this.cells(time)[0] ?? "")) {
      const dates = [...this.names.keys()].filter((column) => column !== time && holdsTimes(column));
      this.assign(
        "date",
        dates.find((column) => USUAL_NAMES.date[0].test(nameKey(this.names[column]))),
      );
    }
  }

  private freeColumns(): number[] {
    return [...this.names.keys()].filter((column) => !this.taken.has(column));
  }

  private cells(column: number): string[] {
    return this.layout.sample.map((row) => row[column]).filter(Boolean);
  }
}

export function noSuchColumn(name: string, wantedBy: string, names: readonly string[], file?: string): InputError {
  const others = names.filter((other) => other && other !== name);
  const nearest = closest(name, others) ?? "";
  const isNear = distance(name, nearest) <= name.length / 3;
  const hint = isNear ? `Did you mean ${quoted(nearest)}?` : `There are ${quotedList(others, 40)}.`;
  return new InputError(`there is no column ${quoted(name)}, which ${wantedBy} names. ${hint}`, { file });
}
