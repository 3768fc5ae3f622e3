/** Chooses a fleet's signals from what its tables offer. Afterwards the cells of each are the values of frames. */
import { group } from "d3-array";
import { InputError } from "../../../../core/input-error.ts";
import { columnFinder, nameKey, splitHeading } from "../../../../core/names.ts";
import { GATHERS, type Gather, type Signal } from "../../../../core/signal.ts";
import { list, quoted } from "../../../../core/wording.ts";
import { STATISTICS } from "../../../../firmware-bridge/frames/gatherer.ts";
import type { RunningCondition } from "../../../../firmware-bridge/frames/running.ts";
import { SINCE_START } from "../../../../firmware-bridge/frames/since-start.ts";
import { noSuchColumn } from "../../../../table/roles.ts";
import { flawOfText, looksLikeCategory, settleCategory } from "../../read/columns/categories.ts";
import { takeCensus } from "../../read/columns/census.ts";
import { Column } from "../../read/columns/column.ts";
import { settleNumber } from "../../read/columns/numbers.ts";
import type { Table } from "../../read/columns/table.ts";
import type { DataOptions } from "../../read/options.ts";
import type { Tally } from "../../read/tally.ts";
import { eventColumn, eventSignals, nameOfEvent } from "../rows/events.ts";
import { ageName } from "./components.ts";
import type { Offer } from "./offers.ts";

export interface Input {
  signal: Signal;
  /** One from a history and one from an export, at most. Events and ages have none from a history. */
  readonly offers: Offer[];
  /** How many of their rows have no reading. */
  missing: number;
}

export interface Dropped {
  readonly name: string;
  readonly reason: string;
}

export class Inputs {
  readonly dropped: Dropped[] = [];
  /** By name. */
  private readonly chosen = new Map<string, Input>();
  private readonly wanted: readonly Signal[];
  private readonly gathers: readonly (readonly [name: string, how: Gather])[];
  private readonly offered: string[] = [];
  private readonly findContext: (name: string) => number;

  constructor(
    private readonly options: DataOptions,
    private readonly tally: Tally,
  ) {
    this.wanted = options.monitor?.signals.filter(({ name }) => name !== SINCE_START) ?? [];
    this.gathers = options.gather?.flatMap(readGather) ?? [];
    this.findContext = columnFinder(options.context?.map((heading) => splitHeading(heading).name) ?? []);
  }

  /** Of a history, or with `fixed` of a register. */
  addReadings(offers: readonly Offer[], fixed = false): void {
    const find = this.offer(offers);
    const wantedByOffer = group(
      this.wanted.filter(({ event }) => event === undefined),
      ({ name, of }) => find(of ?? name),
    );
    const gathers = group(this.gathers, ([name]) => find(name));
    const flagsOf = this.flagFinder(find);
    for (const signal of this.wantedEvents(find)) {
      const offer = offers[find(signal.of ?? "")];
      if (offer.tag === undefined) this.add(signal, [{ ...offer, column: eventColumn(offer.table, signal) }], 0);
    }
    for (const [position, offer] of offers.entries()) {
      const wanted = wantedByOffer.get(position) ?? [];
      const settled = this.settle(offer, wanted.find(({ unit }) => unit) ?? wanted[0], flagsOf(position));
      if (!settled) continue;
      const hows = [...new Set(gathers.get(position)?.map(([, how]) => how))];
      for (const signal of gathered(settled.signal, offer.name, wanted, hows, this.options.replaying)) {
        this.add({ ...signal, ...(fixed && { fixed }) }, [offer], settled.missing);
      }
    }
  }

  /** The events that a monitor counts in this log, and all its others. */
  addEvents(table: Table): void {
    const find = this.offer(table.inputs);
    for (const signal of this.wantedEvents(find)) this.add(signal, [], 0);
    if (this.options.replaying) return;
    const taken = new Set([...this.chosen.keys(), ...this.wanted.map(({ name }) => name)].map(nameKey));
    for (const signal of eventSignals(table, (name, reason) => this.dropped.push({ name, reason }))) {
      const same = (own: Signal) => own.event === signal.event && find(own.of ?? "") === find(signal.of ?? "");
      if (![...this.chosen.values()].some((input) => same(input.signal))) {
        const name = nameOfEvent(signal, (each) => taken.has(nameKey(each)));
        taken.add(nameKey(name));
        this.add({ ...signal, name }, [], 0);
      }
    }
  }

  /** An export's columns are signals already, under their own names. Call it after the histories. */
  addExport(offers: readonly Offer[]): void {
    const find = this.offer(offers);
    const known = [...this.wanted, ...[...this.chosen.values()].map(({ signal }) => signal)];
    const counted = new Set(known.flatMap(({ of = "", event }) => (event === undefined ? [] : find(of))));
    const knownAt = new Map(known.map((signal) => [find(signal.name), signal]));
    const flagsOf = this.flagFinder(find);
    for (const [position, offer] of offers.entries()) {
      const before = knownAt.get(position);
      // A gateway records the column of events too, of which their counts say all.
      if (!before && counted.has(position)) continue;
      const settled = this.settle(offer, before, flagsOf(position));
      if (!settled) continue;
      const input = this.chosen.get(settled.signal.name) ?? this.add(settled.signal, [], 0);
      const [own, other] = [settled.signal.range, input.signal.range];
      const range = own && other ? ([Math.min(own[0], other[0]), Math.max(own[1], other[1])] as const) : own;
      input.signal = { ...settled.signal, range: settled.signal.event === undefined ? range : undefined };
      input.offers.push(offer);
      input.missing += settled.missing;
    }
  }

  /** A table that has a column of a part's age, as an export has, is believed. */
  addAges(components: readonly string[]): void {
    for (const ageOf of components) {
      const wanted = this.wanted.find((signal) => signal.ageOf === ageOf);
      const signal = wanted ?? { name: ageName(ageOf), ageOf };
      const input = this.chosen.get(signal.name);
      if (input) input.signal = { ...input.signal, ageOf };
      else if (wanted || !this.options.replaying) this.add(signal, [], 0);
    }
  }

  /** The cells of the running condition's signal, as the numbers that it compares. It need not be among the signals. */
  conditionIn(offers: readonly Offer[], { signal: name, code }: RunningCondition): Offer | undefined {
    const offer = offers[columnFinder(offers.map((each) => each.name))(name)];
    if (!offer) return undefined;
    const settleAlone = () =>
      code
        ? settleCategory(offer, takeCensus(offer), { name }, false)
        : settleNumber(offer, takeCensus(offer), { name: offer.name }, offer.table, this.tally);
    const { categories } = ([...this.chosen.values()].find((each) => each.offers.includes(offer)) ?? settleAlone())
      .signal;
    if (!code && !categories) return offer;
    if (!code || !categories) {
      const [compared, held] = code ? ["a text", "numbers"] : ["a number", "text"];
      throw new InputError(`--running compares ${quoted(name)} with ${compared}, but it holds ${held}`);
    }
    const codes = categories.map(code);
    const column = new Column(name, undefined, false, 0);
    column.values = offer.column.values.map((cell) => codes[cell] ?? cell);
    return { ...offer, column };
  }

  /** Checks that every name that the options and the monitor give was found. A replay has the monitor's order. */
  finish(tables: readonly Table[]): Input[] {
    const { ignore, category, context, replaying, monitor } = this.options;
    const unread = tables.flatMap((table) => [...table.unread]).map(([name, reason]) => ({ name, reason }));
    this.dropped.unshift(...unread);
    const inputs = [...this.chosen.values()];
    const named = [...this.offered, ...tables.flatMap(({ names }) => names), ...unread.map(({ name }) => name)];
    const known = [...new Set(named)];
    const find = columnFinder([...new Set([...known, ...inputs.map(({ signal }) => signal.name)])]);
    const absent = (name: string, wantedBy: string) => noSuchColumn(name, wantedBy, known, tables[0].parts[0].file);
    const lacking = this.wanted.find((signal) => !this.chosen.has(signal.name));
    if (lacking) throw absent(lacking.of ?? lacking.name, "the monitor");
    for (const [flag, names = []] of Object.entries({
      ignore,
      category,
      context,
      gather: this.gathers.map(([name]) => name),
    })) {
      for (const name of names) if (find(name) < 0) throw absent(name, `--${flag}`);
    }
    if (inputs.length === 0 && !monitor) {
      const reasons = list(this.dropped.map(({ name, reason }) => `${quoted(name)} (${reason})`));
      throw new InputError(`no column can serve as a signal${reasons && `: ${reasons}`}`, {
        file: tables[0].parts[0].file,
      });
    }
    for (const input of inputs) {
      const { name, of = name } = input.signal;
      if (this.isContext(name) || this.isContext(of)) input.signal = { ...input.signal, context: true };
    }
    return replaying ? this.wanted.map((signal) => this.chosen.get(signal.name) as Input) : inputs;
  }

  private offer(offers: readonly { readonly name: string }[]): (name: string) => number {
    const names = offers.map(({ name }) => name);
    this.offered.push(...names);
    return columnFinder(names);
  }

  private wantedEvents(find: (name: string) => number): Signal[] {
    return this.wanted.filter(
      ({ name, of = "", event }) => event !== undefined && find(of) >= 0 && !this.chosen.has(name),
    );
  }

  private flagFinder(find: (name: string) => number): (position: number) => Flags {
    const [ignored, codes] = [this.options.ignore, this.options.category].map((names) => new Set(names?.map(find)));
    return (position) => ({ isIgnored: ignored.has(position), isCode: codes.has(position) });
  }

  private add(signal: Signal, offers: Offer[], missing: number): Input {
    const [other] = this.chosen.get(signal.name)?.offers ?? [];
    if (other) {
      const reason = `${other.table.parts[0].file} has a signal ${quoted(signal.name)} too. Rename one of them`;
      throw new InputError(reason, { file: offers[0]?.table.parts[0].file });
    }
    const input = { signal, offers, missing };
    this.chosen.set(signal.name, input);
    return input;
  }

  /** Undefined if it is left out. A signal that is `known` never is. */
  private settle(offer: Offer, known: Signal | undefined, { isIgnored, isCode }: Flags) {
    const { replaying = false, keepConstant } = this.options;
    const leaveOut = (reason: string) => void this.dropped.push({ name: offer.name, reason });
    if (offer.name === SINCE_START || (replaying && !known)) return undefined;
    if (isIgnored && !known) return leaveOut("--ignore names it");
    const census = takeCensus(offer);
    const isCategory = known ? known.categories !== undefined : isCode || looksLikeCategory(offer, census);
    const flaw = isCategory && !known && !isCode && flawOfText(offer, census, offer.table);
    if (flaw) return leaveOut(flaw);
    const signal = known ?? { name: offer.name };
    const settled = isCategory
      ? settleCategory(offer, census, signal, replaying)
      : settleNumber(offer, census, signal, offer.table, this.tally);
    const { range, categories = [] }: Signal = settled.signal;
    if (known) return settled;
    if (!range && !categories.some(Boolean)) return leaveOut("no readings");
    const varies = range ? range[0] < range[1] : categories.length > 1;
    // A set point that never moved still says what the history covers.
    return varies || keepConstant || this.isContext(offer.name) ? settled : leaveOut("constant");
  }

  private isContext(name: string): boolean {
    return this.findContext(name) >= 0;
  }
}

interface Flags {
  readonly isIgnored: boolean;
  readonly isCode: boolean;
}

/** "vibration=rms,peak" */
function readGather(setting: string): [string, Gather][] {
  const split = setting.lastIndexOf("=");
  return setting
    .slice(split + 1)
    .split(",")
    .map((word) => {
      const how = GATHERS.find((gather) => gather === word.trim());
      if (split < 1 || !how)
        throw new InputError(`--gather takes SIGNAL=${GATHERS.join(", ")}, not ${quoted(setting)}`);
      return [setting.slice(0, split), how];
    });
}

/**
 * The signals made of one column: those that a monitor wants, and those of `--gather`. One way to gather keeps the
 * column's name, unless it is a statistic; with several, each is named after its way.
 */
function gathered(
  settled: Signal,
  column: string,
  wanted: readonly Signal[],
  hows: readonly Gather[],
  replaying = false,
): Signal[] {
  if (settled.categories && hows.some((how) => how !== "last")) {
    throw new InputError(`${quoted(column)} is a category, so a period takes its last value`);
  }
  const { unit, range, categories } = settled;
  // Kurtosis is a pure number.
  const read = (how?: Gather) => ({
    ...(unit && how !== "kurtosis" && { unit }),
    ...(range && { range }),
    ...(categories && { categories }),
  });
  const [only] = hows.length === 1 ? hows : [];
  const own = wanted.map((signal) => ({
    ...signal,
    ...read(signal.gather),
    ...(only && !signal.of && { gather: only }),
  }));
  if (hows.length === 0) return own.length > 0 ? own : [settled];
  if (only && own.length === 0 && !STATISTICS.includes(only)) return [{ ...settled, gather: only }];
  const others = replaying ? [] : hows.filter((how) => !own.some(({ gather = "mean" }) => gather === how));
  return [...own, ...others.map((gather) => ({ name: `${column}_${gather}`, ...read(gather), of: column, gather }))];
}
