/** From a user's files to a fleet: cells, then rows in order, then lives, signals and frames. */
import { InputError } from "../../firmware-bridge/input-error.ts";
import { parseDuration } from "../../firmware-bridge/units.ts";
import type { Columns } from "../../host/description.ts";
import { listFiles } from "./files.ts";
import type { Fleet, Life } from "./fleet.ts";
import { gatherLives, type Sampling } from "./gather.ts";
import { chooseInputs, type Input } from "./inputs.ts";
import { findLives, flagTag } from "./lives.ts";
import { applyLogs } from "./maintenance.ts";
import type { Notes } from "./notes.ts";
import type { DataOptions } from "./options.ts";
import { readTable } from "./read-table.ts";
import { measureSpacing, type Spacing } from "./spacing.ts";
import type { Table } from "./table.ts";
import { Tally } from "./tally.ts";
import { grouped, list, quoted } from "./wording.ts";

/** With this share of their steps regular, rows are evenly spaced. */
const EVEN_SHARE = 0.8;

/** Time and memory are linear in the cells: 8 bytes each while reading, and 4 afterwards. */
export async function readFleet(
  paths: readonly string[],
  options: DataOptions = {},
): Promise<{ fleet: Fleet; notes: Notes }> {
  const periodMs = checkedPeriod(options);
  const tally = new Tally();
  const files = listFiles(paths);
  const table = await readTable(files, options, tally);
  const { time } = table;
  if (table.rowCount === 0)
    throw new InputError(["there are no rows of data", ...tally.sentences()].join(". "), { file: paths[0] });
  if (table.roles.value && !time) throw new InputError("long format needs a time column; name it with --time");

  let spans = findLives(table, options, tally);
  const spacing = time && measureSpacing(spans, time.values, table.roles.value !== undefined);
  if (options.failures || options.repairs) spans = await applyLogs(spans, table, spacing?.usual ?? 0, options, tally);
  const { inputs, dropped } = chooseInputs(table, spans, options, tally);
  if (inputs.length === 0 && !options.monitor) {
    const reasons = list(dropped.map(({ name, reason }) => `${quoted(name)} (${reason})`));
    throw new InputError(`no column can serve as a signal${reasons && `: ${reasons}`}`, { file: paths[0] });
  }
  if (!periodMs) requireCommonTimes(table, inputs);
  const lives = gatherLives(table, spans, inputs, samplingOf(table, periodMs));
  const columns = columnsOf(table, inputs, options);
  const ending = (kind: Life["ending"]) => lives.filter((life) => life.ending === kind).length;
  const isEven = spacing && spacing.regularShare >= EVEN_SHARE;
  return {
    fleet: { signals: inputs.map(({ signal }) => signal), columns, ...(periodMs && { periodMs }), lives },
    notes: {
      files: files.length,
      rows: table.rowCount,
      frames: lives.reduce((sum, { frameCount }) => sum + frameCount, 0),
      units: new Set(lives.map(({ unit }) => unit)).size,
      failures: ending("failed"),
      repairs: ending("repaired"),
      open: ending("open"),
      columns,
      endings: describeEndings(table, columns, options),
      periodMs,
      frameMs: periodMs ?? (isEven && time?.stepMs ? Number((spacing.usual * time.stepMs).toPrecision(5)) : undefined),
      signals: inputs.map(({ signal: { name, unit, categories }, missing, rows }) => ({
        name,
        unit,
        categories: categories?.length,
        missingShare: missing / Math.max(rows.length, 1),
      })),
      dropped,
      remarks: [...tally.sentences(), ...describeTiming(table, spacing, periodMs)],
    },
  };
}

function checkedPeriod(options: DataOptions): number | undefined {
  const repeated = Object.entries(options).find(
    ([name, value]) =>
      Array.isArray(value) && /^(unit|time|failed|repaired|failures|repairs|period|tag|value)$/.test(name),
  );
  if (repeated) throw new InputError(`--${repeated[0]} can be given only once`);
  if (options.failed !== undefined && options.runToFailure)
    throw new InputError("give --failed or --run-to-failure, not both");
  const periodMs = options.period === undefined ? options.monitor?.periodMs : parseDuration(options.period, "--period");
  if (options.gather?.length && !periodMs) throw new InputError("--gather needs --period");
  return periodMs;
}

function samplingOf({ time }: Table, periodMs: number | undefined): Sampling | undefined {
  if (!periodMs || !time) return undefined;
  if (time.stepMs) return { periodMs, stepMs: time.stepMs };
  throw new InputError(
    `a period needs the unit of the time column ${quoted(time.heading.name)}: add --time-unit, such as s`,
  );
}

/** Without a period, a frame of long format is the rows of one time, which is no use if each signal has its own. */
function requireCommonTimes({ roles, time }: Table, inputs: readonly Input[]): void {
  if (!roles.value || !time) return;
  const numbers = inputs.filter(({ signal }) => !signal.categories);
  const sampleOf = ({ rows }: Input) => rows.subarray(0, 1000);
  const readings = numbers.flatMap((input) =>
    [...sampleOf(input)].map((row) => `${roles.unit?.values[row]} ${time.values[row]}`),
  );
  if (numbers.length > 1 && new Set(readings).size > readings.length * 0.9) {
    throw new InputError("each signal has its own times; add --period, such as 1min, to gather them into frames");
  }
}

/** Long format is remembered as the wide table that it stands for, which is what a live feed sends. */
function columnsOf(table: Table, inputs: readonly Input[], options: DataOptions): Columns {
  const flagName = (role: "failed" | "repaired") =>
    table.roles[role]?.name ?? table.roles.tag?.words[flagTag(table, role, options)];
  const [unit, time, failed, repaired] = [
    table.roles.unit?.name,
    table.time?.heading.name,
    flagName("failed"),
    flagName("repaired"),
  ];
  const names = table.roles.value
    ? [unit, time, ...inputs.map(({ name }) => name), failed, repaired].filter((name): name is string => Boolean(name))
    : table.names;
  return {
    names,
    ...(unit && { unit }),
    ...(time && { time }),
    ...(failed && { failed }),
    ...(repaired && { repaired }),
  };
}

function describeEndings(table: Table, { failed, repaired }: Columns, options: DataOptions): string[] {
  const columns = [failed, repaired].flatMap((name) => (name ? [`by ${quoted(name)}`] : []));
  const logs = [options.failures, options.repairs].flatMap((path) => (path ? [`by ${path}`] : []));
  return [
    ...columns,
    ...logs,
    ...(table.parts.some((part) => part.runsToFailure) ? ["each record ends in failure"] : []),
  ];
}

function describeTiming(table: Table, spacing: Spacing | undefined, periodMs: number | undefined): string[] {
  const { time } = table;
  if (!time) return periodMs ? ["There is no time column, so each row is taken as one period."] : [];
  if (!spacing) return [];
  if (periodMs && spacing.usual * (time.stepMs ?? 0) > periodMs * 1.5) {
    return [`Rows come every ${time.spellSpan(spacing.usual)}, more slowly than the period, so frames repeat them.`];
  }
  if (spacing.regularShare < EVEN_SHARE) {
    return periodMs ? [] : ["Rows are unevenly spaced in time. --period would make even frames of them."];
  }
  if (spacing.gaps === 0) return [];
  const { file, line } = table.placeOf(spacing.longestGapRow);
  const longest = `the longest ${time.spellSpan(spacing.longestGap)}, before ${file}:${line}`;
  return [`Gaps in time, which count as time stopped: ${grouped(spacing.gaps)} (${longest}).`];
}
