import { basename } from "node:path";
import { fleetOf } from "../../../trainer/data/fleet.ts";
import { readPaths, saved, table } from "../reading.ts";

/** The hour of 1 March 2024, which may be fractional or past 24. */
export const at = (hour) => new Date(Date.UTC(2024, 2, 1) + hour * 3_600_000).toISOString().slice(0, 19);

/** A table on one line, in which "@3" is three o'clock. */
export const dated = (text) => table(text.replace(/@(-?[\d.]+)/g, (_, hour) => at(Number(hour))));

/** A row an hour for each unit, whose reading is the hour. */
export function hourly(hours, units = ["A"]) {
  const rows = units.flatMap((unit) => Array.from({ length: hours }, (_, hour) => `${unit},@${hour},${hour}`));
  return ["unit,time,x", ...rows].join(" / ");
}

/** Files called failures and repairs are logs, and one called stated is given with --events. */
export function readPlant(files, options = {}) {
  const paths = saved(Object.fromEntries(Object.entries(files).map(([name, text]) => [`${name}.csv`, dated(text)])));
  const [failures, repairs, stated] = ["failures", "repairs", "stated"].map((name) =>
    paths.find((path) => basename(path) === `${name}.csv`),
  );
  return readPaths(paths, { failures, repairs, events: stated && [stated], ...options });
}

/** One signal through all the machines' lives. */
export function column(fleet, name) {
  const slot = fleet.signals.findIndex((signal) => signal.name === name);
  return fleetOf(fleet).lives.flatMap(({ frames }) =>
    [...frames].filter((_, at) => at % fleet.signals.length === slot),
  );
}

/** Such as "0-3 failed, 4-9 open". */
export function extents(fleet, component?) {
  const spell = ({ firstFrame, frameCount, ending }) => `${firstFrame}-${firstFrame + frameCount - 1} ${ending}`;
  return fleetOf(fleet, component).lives.map(spell).join(", ");
}
