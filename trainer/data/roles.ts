/** Which column of a file does what. */
import { closest, distance } from "fastest-levenshtein";
import { parseNumber } from "../../firmware-bridge/cells.ts";
import { InputError } from "../../firmware-bridge/input-error.ts";
import { nameFinder, nameKey, splitHeading } from "../../firmware-bridge/names.ts";
import { isClockTime } from "../../firmware-bridge/times.ts";
import { isUnit } from "../../firmware-bridge/units.ts";
import { isReading, type Layout } from "./layout.ts";
import type { DataOptions } from "./options.ts";
import { quoted, quotedList } from "./wording.ts";

/** `date` goes with a `time` that holds only the time of day. The last four belong to long format. */
export type Role = "unit" | "time" | "date" | "failed" | "repaired" | "tag" | "value" | "measure" | "quality";

/** Each role's position among a file's columns. */
export type Roles = Partial<Record<Role, number>>;

/** The name keys that take a role with no option, the likeliest first. */
const USUAL_NAMES: Record<Role, readonly RegExp[]> = {
  unit: [
    /^unit$/,
    /^(unit|engine|machine|asset|device|equipment|vehicle|serial)(id|nr|no|number|name)$/,
    /^(asset|machine|engine)$/,
  ],
  time: [
    /^(timestamp|datetime|zeitstempel)(utc|local)?$/,
    /^(time|zeit|uhrzeit)(utc|local|s|ms)?$/,
    /^(date|datum)$/,
    /^cycles?$/,
  ],
  date: [/^(date|datum|day)$/],
  failed: [/^failed$/],
  repaired: [/^repaired$/],
  tag: [/^(tag|signal|sensor|parameter|variable|metric|channel|point)(name|id)?$/],
  value: [/^(value|reading|wert)$/],
  measure: [/^(units?|uom|engunits?|engineeringunits?|unitofmeasure)$/],
  quality: [/^quality$/],
};

export function findRoles(layout: Layout, file: string, options: DataOptions): Roles {
  const names = layout.headings.map(({ name }) => name);
  const keys = names.map(nameKey);
  const find = columnFinder(names);
  const roles: Roles = {};
  const taken = new Set([...(options.ignore ?? []), ...(options.category ?? [])].map(find));
  const assign = (role: Role, position: number) => {
    if (position < 0 || role in roles) return;
    roles[role] = position;
    taken.add(position);
  };
  const guess = (role: Role, fits = (_position: number) => true) => {
    const matches = USUAL_NAMES[role].map((usual) =>
      keys.findIndex((key, at) => usual.test(key) && !taken.has(at) && fits(at)),
    );
    return matches.find((position) => position >= 0) ?? -1;
  };
  const cells = (position: number) => layout.sample.map((row) => row.cells[position]).filter(Boolean);

  for (const role of ["unit", "time", "failed", "repaired", "tag", "value"] as const) {
    const name = options[role];
    if (name === undefined) continue;
    if (find(name) < 0) throw noSuchColumn(name, `--${role}`, names, file);
    if (Object.values(roles).includes(find(name))) throw new InputError(`${quoted(name)} cannot have two roles`);
    assign(role, find(name));
  }
  for (const role of ["unit", "time", "failed", "repaired"] as const) {
    const remembered = options.monitor?.columns?.[role];
    if (remembered !== undefined && !taken.has(find(remembered))) assign(role, find(remembered));
  }
  for (const { name } of options.monitor?.signals ?? []) taken.add(find(name));

  const tag = roles.tag ?? guess("tag");
  const value = roles.value ?? guess("value");
  if (tag >= 0 && value >= 0) {
    assign("tag", tag);
    assign("value", value);
    // Here a column called "unit" often holds °C and kPa.
    const holdsUnits = (at: number) => keys[at] !== "unit" || cells(at).some((cell) => cell.length > 1 && isUnit(cell));
    assign("measure", guess("measure", holdsUnits));
    assign("quality", guess("quality"));
  } else if ("tag" in roles || "value" in roles) {
    throw new InputError("long format needs both --tag and --value", { file });
  }
  for (const role of ["unit", "failed", "repaired"] as const) assign(role, guess(role));

  const holdsTimes = (at: number) => !taken.has(at) && cells(at).slice(0, 1).some(isTime);
  assign("time", guess("time", holdsTimes));
  assign("time", names.map((_, at) => at).find(holdsTimes) ?? guess("time"));
  if (roles.time !== undefined && cells(roles.time).slice(0, 1).some(isClockTime))
    assign("date", guess("date", holdsTimes));
  return roles;
}

function isTime(cell: string): boolean {
  return isReading(cell) && parseNumber(cell, ".") === undefined && parseNumber(cell, ",") === undefined;
}

/** Finds a column by its name, or by its whole heading with the unit; -1 if it is not there. */
export function columnFinder(names: readonly string[]): (name: string) => number {
  const find = nameFinder(names);
  return (name) => (find(name) >= 0 ? find(name) : find(splitHeading(name).name));
}

export function noSuchColumn(name: string, wantedBy: string, names: readonly string[], file?: string): InputError {
  const named = names.filter(Boolean);
  const nearest = closest(name, named) ?? "";
  const hint =
    distance(name, nearest) <= name.length / 3
      ? `Did you mean ${quoted(nearest)}?`
      : `There are ${quotedList(named, 40)}.`;
  return new InputError(`there is no column ${quoted(name)}, which ${wantedBy} names. ${hint}`, { file });
}
