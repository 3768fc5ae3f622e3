/** Which column of a file does what: as the options say, else as the monitor remembers, else by the usual names. */
import { closest, distance } from "fastest-levenshtein";
import { InputError } from "../core/input-error.ts";
import { columnFinder, type Heading, nameKey, RECORDED_FRAME, splitHeading } from "../core/names.ts";
import { isClockTime, isTime, isZone, unixStepMs } from "../core/times.ts";
import { isUnit, timeUnitMs } from "../core/units.ts";
import { quoted, quotedList } from "../core/wording.ts";
import { isNumber } from "./cells/numbers.ts";
import { FLAG_ROLES, type FlagRole, flagOf } from "./flags.ts";
import { neededNames, type TableOptions } from "./options.ts";
import { type TagSplitter, tagSplitter } from "./tag-pattern.ts";

/** Of a time that is spread over columns. The year's is also the `time`, unless there is a time of day. */
const CALENDAR_NAMES = {
  year: /^(year|yr|yyyy)$/,
  month: /^(month|mon|mo)$/,
  day: /^(day|dd|dy)$/,
  hour: /^(hour|hr|hh)$/,
  minute: /^(minute|mn)$/,
  second: /^(second|sec|ss)$/,
};
const CALENDAR_ROLES = Object.keys(CALENDAR_NAMES) as (keyof typeof CALENDAR_NAMES)[];
const DATE_PARTS = 3;
export const TIME_ROLES = ["time", "date", "zone", ...CALENDAR_ROLES] as const;

/** `date` and `zone` complete a `time` that lacks them. `until` is a log's end of downtime. */
export type Role =
  "unit" | (typeof TIME_ROLES)[number] | FlagRole | "component" | "falseAlarm" | "until" | LongFormatRole;
type LongFormatRole = "tag" | "value" | "measure" | "quality";

/** Each role's position among a file's columns. */
export type Roles = Partial<Record<Role, number>>;

/** The name keys that take a role with no option, the likeliest first. */
const USUAL_NAMES: Record<"unit" | "time" | "date" | "zone" | FlagRole | LongFormatRole, readonly RegExp[]> = {
  unit: [
    /^unit$/,
    /^(unit|engine|machine|asset|device|equipment|vehicle|serial)(id|nr|no|num|number|name)$/,
    /^(asset|machine|engine|equipment)$/,
  ],
  time: [
    /^(timestamp|tstamp|datetime|timestring|zeitstempel)(utc|local)?$/,
    /^(utc|local|lcl|gps)?(time|zeit|uhrzeit|heure|hora|ora|tijd)(utc|local|s|ms)?$/,
    /^(date|datum)$/,
    /^(cycle|xvalue|millis)$/,
    /^(time|timestamp|zeit|elapsed(time)?)(in)?(s|sec|seconds|ms|us|min|minutes)$/,
  ],
  date: [/^(date|datum|day)([dmytj]{6,8})?$/, /^(utc|local|lcl|gps)?(dat[ae]|datum|fecha)(utc|gmt|local|$)/],
  zone: [/^(timezone|tz|(utc|gmt|tz)(offset|ofst))$/],
  failed: [/^failed$/],
  repaired: [/^repaired$/],
  tag: [
    /^(tag|signal|sensor|parameter|variable|var|metric|channel|point)(name|id|path)?$/,
    /^(field|path|datasource|name)$/,
  ],
  value: [/^(value|varvalue|reading|wert|messwert|valeur|valore?|waarde)$/],
  measure: [/^(units?|uom|engunits?|engineeringunits?|unitofmeasure(ment)?|unitsabbreviation|einheit|unite|unidad)$/],
  quality: [/^opcquality$/, /^(quality|good|qualitat|qualite|dataintegrity)$/],
};

/** These show long format only in a table that has no other numbers. */
const RARER_NAMES = {
  tag: /^(entity|item|key|topic|measure(ment)?|series|node|datapoint|property|attribute|pv|messstelle|messgroße|kanal|capteur)(name|id)?$/,
  value: /^(state|val|data|payload|result|measurement|(numeric|float|double|tag|sensor)value)$/,
};

/** Unix times are known by their size, under a heading that allows them. */
const UNIX_TIME_NAME = /^(t|ts|clock|index)$|epoch|unix|stamp/;
const OPC_STATUS = /^(good|bad|uncertain)/i;
const FRACTION = /^-?\d+[.,]\d*[1-9]\d*$/;

/** The headings of a table, and its first rows. */
interface Columns {
  readonly headings: readonly Heading[];
  readonly sample: readonly (readonly string[])[];
}

export function findRoles(layout: Columns, file: string | undefined, options: TableOptions): Roles {
  const casting = new Casting(layout, file, options.dateFormat !== undefined);
  const { roles } = casting;
  casting.bar([...(options.ignore ?? []), ...(options.category ?? [])]);
  // An export has no times, so --time is for the other files.
  const isExport = isGatewayExport(layout);
  casting.bar([RECORDED_FRAME]);
  for (const role of ["unit", "time", "tag", "value"] as const) {
    if (!isExport || role === "unit") casting.demand(role, options[role]);
  }
  const remembered = options.monitor?.columns;
  for (const role of FLAG_ROLES) casting.offer(role, flagOf(role, options)?.column);
  for (const name of [...(options.component ?? []), remembered?.component]) casting.offer("component", name);
  if (isExport) casting.offer("component", "component");
  for (const role of ["unit", "time"] as const) {
    if (options[role] === undefined) casting.offer(role, remembered?.[role]);
  }
  casting.bar(neededNames(options));
  casting.offer("falseAlarm", "false_alarm");
  casting.guessLongFormat(neededNames(options), tagSplitter(options));
  for (const role of FLAG_ROLES) if (options[role] === undefined || isExport) casting.assign(role, casting.guess(role));
  casting.bar(remembered?.names.filter((name) => nameKey(name) !== "unit") ?? []);
  // A logger may write its serial number in its first row alone.
  const isInEachRow = (column: number) =>
    layout.sample.filter((row) => column < row.length).length > layout.sample.length / 2;
  casting.assign(
    "unit",
    casting.guess("unit", (column) => layout.sample.length === 0 || isInEachRow(column)),
  );
  if (isExport) return roles;
  casting.guessTime();
  casting.guessCalendar(neededNames(options));
  return roles;
}

/** Whether a heading is one that takes the role of the unit or the time with no option. */
export function namesARole(cell: string): boolean {
  return namesTheUnit(cell) || isUsualName(cell, "time");
}

export function namesTheUnit(cell: string): boolean {
  return isUsualName(cell, "unit");
}

function isUsualName(cell: string, role: "unit" | "time"): boolean {
  const key = nameKey(splitHeading(cell).name);
  return USUAL_NAMES[role].some((usual) => usual.test(key));
}

export function isGatewayExport({ headings }: Columns): boolean {
  return headings.some(({ name }) => name === RECORDED_FRAME);
}

/** Gives each role to at most one column, and each column at most one role. The first to be given stands. */
class Casting {
  readonly roles: Roles = {};
  private readonly names: string[];
  private readonly keys: string[];
  private readonly find: (name: string) => number;
  /** Columns that have a role, or are to have none. */
  private readonly taken = new Set([-1]);

  constructor(
    private readonly layout: Columns,
    private readonly file: string | undefined,
    private readonly hasDateFormat: boolean,
  ) {
    this.names = layout.headings.map(({ name }) => name);
    this.keys = this.names.map(nameKey);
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

  guess(
    role: keyof typeof USUAL_NAMES,
    fits = (_column: number) => true,
    among = this.freeColumns(),
  ): number | undefined {
    return USUAL_NAMES[role].flatMap((usual) => among.filter((column) => usual.test(this.keys[column]))).find(fits);
  }

  guessLongFormat(needed: readonly string[], split?: TagSplitter): void {
    const isStated = "tag" in this.roles || "value" in this.roles;
    if (!isStated && needed.some((name) => this.find(name) >= 0)) return;
    const free = this.freeColumns().filter((column) => !namesARole(this.names[column]) && !this.countsTime(column));
    const numeric = free.filter((column) => this.layout.sample.some((row) => isNumber(row[column] ?? "")));
    const findNeeded = columnFinder(needed);
    const texts = free.filter((column) => !isNumber(this.layout.sample[0]?.[column] ?? ""));
    const naming = texts.find((column) =>
      this.cells(column).some((cell) => findNeeded(split?.(cell)?.signal ?? cell) >= 0),
    );
    const usual = {
      tag: this.roles.tag ?? naming ?? this.guess("tag"),
      value: this.roles.value ?? this.guess("value"),
    };
    const rarer = (role: "tag" | "value", among: readonly number[]) =>
      numeric.length === 1 ? among.find((column) => RARER_NAMES[role].test(this.keys[column])) : undefined;
    const value = usual.value ?? (naming !== undefined && numeric.length === 1 ? numeric[0] : rarer("value", numeric));
    const tag = usual.tag ?? rarer("tag", texts);
    if (tag === undefined || value === undefined || tag === value) {
      if (isStated) throw new InputError("long format needs both --tag and --value", { file: this.file });
      return;
    }
    // Other columns of readings show a wide table, whatever two of them are called.
    const holdsReadings = (column: number) =>
      this.layout.sample.some((row) => row[column] !== row[value] && FRACTION.test(row[column]));
    if (!isStated && naming === undefined && numeric.some(holdsReadings)) return;
    this.assign("tag", tag);
    this.assign("value", value);
    this.guessMarks();
  }

  guessTime(): void {
    const holdsTimes = (column: number) => isTime(this.cells(column)[0] ?? "");
    const isFilled = (column: number) => this.layout.sample.length <= 1 || this.cells(column).length > 0;
    const saysTime = (column: number) => /time|zeit|date/i.test(this.names[column]);
    const moving = () => {
      const columns = this.freeColumns().filter((column) => holdsTimes(column) && this.moves(column));
      // Of a date and a time of day, the time of day has the role.
      return columns.find((column) => isClockTime(this.cells(column)[0]) && saysTime(column)) ?? columns[0];
    };
    const other = () =>
      this.freeColumns().find((column) => this.countsTime(column) || (this.hasDateFormat && saysTime(column)));
    this.assign("time", this.guess("time", holdsTimes) ?? this.guess("time", isFilled) ?? moving() ?? other());
    const { time } = this.roles;
    if (time === undefined) return;
    // These two are among the columns that a monitor remembers, and so are not free.
    const all = [...this.names.keys()].filter((column) => column !== time);
    if (isClockTime(this.cells(time)[0] ?? "")) this.assign("date", this.guess("date", holdsTimes, all));
    const holdsZones = (column: number) => isZone(this.cells(column)[0] ?? "");
    if (holdsTimes(time)) this.assign("zone", this.guess("zone", holdsZones, all));
  }

  /** Columns of the year, the month and so on are the time, unless another has the date or a monitor reads them. */
  guessCalendar(needed: readonly string[]): void {
    const columns = CALENDAR_ROLES.map((role) => this.keys.findIndex((key) => CALENDAR_NAMES[role].test(key)));
    const isPart = (column: number) =>
      column >= 0 &&
      !needed.some((name) => this.find(name) === column) &&
      this.cells(column).every((cell) => /^\d{1,4}$/.test(cell));
    const parts = columns.slice(
      0,
      [...columns, -1].findIndex((column) => !isPart(column)),
    );
    const { time = parts[0], date } = this.roles;
    const hasClock = isClockTime(this.cells(time)[0] ?? "");
    if (parts.length < DATE_PARTS || date !== undefined || (time !== parts[0] && !hasClock)) return;
    for (const [at, column] of parts.entries()) this.assign(CALENDAR_ROLES[at], column);
    this.assign("time", time);
  }

  /** The units and qualities of long format, by their headings or else by what they hold. */
  private guessMarks(): void {
    // Here a column called "unit" often holds °C and kPa.
    const hasUnits = (column: number) => this.cells(column).some((cell) => cell.length > 1 && isUnit(cell));
    const holding = (fits: (cell: string) => boolean, among = this.freeColumns()) =>
      among.find((column) => this.cells(column).filter(fits).length > this.cells(column).length / 2);
    const isPlainlyUnit = (cell: string) => /[°%/]|^\p{L}{3,}$/u.test(cell) && isUnit(cell) && !timeUnitMs(cell);
    const statuses = this.freeColumns().filter((column) => /status|qual|valid/.test(this.keys[column]));
    const measure = this.guess("measure", (column) => this.keys[column] !== "unit" || hasUnits(column));
    this.assign("measure", measure ?? holding(isPlainlyUnit));
    this.assign("quality", this.guess("quality") ?? holding((cell) => OPC_STATUS.test(cell), statuses));
  }

  /** Unix times, or those of a column "t [s]". */
  private countsTime(column: number): boolean {
    if (this.keys[column] === "t" && timeUnitMs(this.layout.headings[column].unit ?? "")) return true;
    return UNIX_TIME_NAME.test(this.keys[column]) && unixStepMs(Number(this.cells(column)[0])) !== undefined;
  }

  /** A date that stays the same in a unit's rows, such as that of installation, orders nothing. */
  private moves(column: number): boolean {
    const { sample } = this.layout;
    const { unit = -1, tag = -1 } = this.roles;
    const series = sample.map((row) => `${row[unit]} ${row[tag]}`);
    const timed = sample.map((row, at) => `${series[at]} ${row[column]}`);
    return new Set(series).size === sample.length || new Set(timed).size > new Set(series).size;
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
