/** One machine's life under a monitor. All its state, the last frame's results included, lies in the WASM memory. */
import { EngineField, Header, RowField } from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { collect, type Results, sample, type Trace } from "./blocks.ts";
import { channelsOfEstimate, type Description } from "./description.ts";
import { citedBy, explain, type Reason, type Row } from "./explain.ts";
import type { Machine } from "./wasm.ts";

export type { Results, Trace };

export type Verdict = "ok" | "alarm" | "unknown";

const VERDICTS: readonly Verdict[] = ["ok", "alarm", "unknown"];
/** Hot paths read this once, since an enum is an object at run time. */
const ROW: number = EngineField.Row;
const CHECKSUM_BYTES = 4;
const DISPOSED = 0;

/** An engine that is dropped without `dispose` still gives its memory back. */
const abandoned = new FinalizationRegistry<() => void>((free) => free());

function freeing(machine: Machine, at: number): () => void {
  return () => machine.freeEngine(at);
}

function placeIn({ at, copies }: Description["channels"][number], component: string | undefined): number {
  return copies?.find((copy) => copy.component === component)?.at ?? at;
}

export class Engine {
  private address: number;
  private readonly rulAt?: number;

  constructor(
    private readonly machine: Machine,
    private readonly description: Description,
    private readonly channels: ReadonlyMap<string, Description["channels"][number]>,
  ) {
    this.address = machine.allocateEngine();
    this.rulAt = description.estimate && this.placeOf(description.estimate.channel);
    abandoned.register(this, freeing(machine, this.address), this);
  }

  /** Takes one frame, in the order of `monitor.signals` and with NaN for missing. Reads it during the call only. */
  step(frame: Float32Array): Verdict {
    const { machine, at } = this;
    const { framesAt, signalCount } = machine;
    if (frame.length !== signalCount) throw new RangeError(`a frame has ${signalCount} values, not ${frame.length}`);
    machine.putFrames(frame);
    return VERDICTS[machine.step(at, framesAt, at + ROW, 1)];
  }

  /** Takes frames laid end to end, going on from where the engine is. The same as a `step` for each, but faster. */
  run(frames: Float32Array): Results {
    const places = this.rulAt === undefined ? [] : [this.rulAt];
    const { status, rules, channels } = collect(this.machine, this.at, frames, places, false);
    return {
      status,
      rules,
      // With no estimate it is seldom read, and would be the largest of the three.
      get rul() {
        channels[0] ??= new Float32Array(status.length).fill(Number.NaN);
        return channels[0];
      },
    };
  }

  /** Like `run`, and also gives which rules are unknown, and the values of named channels, as `component` has them. */
  trace(frames: Float32Array, channels: readonly string[] = [], component?: string): Trace {
    const places = channels.map((name) => this.placeOf(name, component));
    return collect(this.machine, this.at, frames, places, true);
  }

  /**
   * Like `trace`, for a few frames of many: the named channels at each of the rising positions `picks`, end to end.
   * They are NaN at a position outside `frames`.
   */
  sample(frames: Float32Array, channels: readonly string[], picks: Int32Array): Float32Array {
    const places = Int32Array.from(channels, (name) => this.placeOf(name) >> 2);
    return sample(this.machine, this.at, frames, places, picks);
  }

  /** The frames seen in this life. */
  get frame(): number {
    return this.machine.doubles[(this.at + EngineField.Age) >> 3];
  }

  /** Unknown until a frame has come. */
  get status(): Verdict {
    return this.isNew ? "unknown" : VERDICTS[this.machine.bytes[this.at + ROW + RowField.Status]];
  }

  /** The last frame's verdict bits, as in `run`. */
  get rules(): Uint32Array {
    return new Uint32Array(this.machine.ruleWords).map((_, word) => this.ruleWord(word));
  }

  /** Like `rules`, set where the rule is unknown. */
  get unknown(): Uint32Array {
    return new Uint32Array(this.machine.ruleWords).map((_, word) => this.unknownWord(word));
  }

  /** One word of `rules`, without allocating. */
  ruleWord(word: number): number {
    return this.machine.words[((this.at + ROW + this.machine.verdictsAt) >> 2) + word];
  }

  unknownWord(word: number): number {
    return (this.ruleWord(word + (this.railGap >> 2)) & ~this.ruleWord(word)) >>> 0;
  }

  /** One rule's verdict at the last frame, by its name or its position in `monitor.rules`. */
  verdict(rule: number | string): Verdict {
    const literal = 2 * (8 * this.machine.verdictsAt + this.positionOf(rule));
    if (this.isNew) return "unknown";
    return this.holds(literal) ? "alarm" : this.holds(literal + 1) ? "ok" : "unknown";
  }

  /** The remaining life in frames; NaN where there is no estimate. */
  get rul(): number {
    return this.rulAt === undefined ? Number.NaN : this.valueAt(this.rulAt);
  }

  /** The ends of the estimate's 80% interval, if the pool has one. */
  get interval(): [number, number] | undefined {
    return this.estimate().interval;
  }

  /** `rul` and `interval` for one component or, with none, for the whole machine. */
  estimate(component?: string): { rul: number; interval?: [number, number] } {
    const { description } = this;
    const owner =
      component === undefined ? description : description.components?.find(({ name }) => name === component);
    const estimate = owner?.estimate;
    if (!estimate) return { rul: Number.NaN };
    const [rul, low, high] = channelsOfEstimate(estimate).map((name) => this.channel(name, component));
    return { rul, interval: estimate.interval && [low, high] };
  }

  /** Whether any signal was stale at the last frame. */
  get degraded(): boolean {
    return this.machine.words[(this.at + EngineField.Degraded) >> 2] !== 0;
  }

  /** The positions of the stale signals. */
  get stale(): number[] {
    if (!this.degraded) return [];
    const { floats, signalCount } = this.machine;
    const first = (this.at + ROW + this.placeOfSignal(0)) >> 2;
    const stale: number[] = [];
    for (let signal = 0; signal < signalCount; signal++) if (Number.isNaN(floats[first + signal])) stale.push(signal);
    return stale;
  }

  /** The positions of those stale signals whose readings have stayed the same for too long. */
  get stuck(): number[] {
    const runsAt = this.statesAt >> 2;
    const { signals } = this.description;
    return this.stale.filter(
      (signal) => this.machine.words[runsAt + signal] > (signals[signal].stuckFrames ?? Number.NaN),
    );
  }

  /** Whether any caution held at the last frame. */
  get cautioned(): boolean {
    const { anyCaution } = this.description;
    return anyCaution !== undefined && this.holds(anyCaution) && !this.isNew;
  }

  /** The cautions that held at the last frame. */
  get cautions(): { name: string; reason: string }[] {
    const { cautions = [] } = this.description;
    if (!this.cautioned) return [];
    return cautions.filter(({ literal }) => this.holds(literal)).map(({ name, reason }) => ({ name, reason }));
  }

  /** The value that a signal had at the last frame, held or not; NaN if it is stale. */
  reading(signal: number): number {
    return this.valueAt(this.placeOfSignal(signal));
  }

  /** Where a signal's value lies in a row, in bytes. */
  placeOfSignal(signal: number): number {
    return 2 * this.machine.header(Header.RailBytes) + 4 * signal;
  }

  /** The memory that the last frame's row lies in. It is replaced when it grows. */
  get floats(): Float32Array {
    return this.machine.floats;
  }

  /** Where that row begins. */
  get firstFloat(): number {
    return (this.at + ROW) >> 2;
  }

  /** Thirty-two of the last frame's truths, set where they surely hold or, if `negated`, surely do not. */
  truthWord(word: number, negated: number): number {
    return this.machine.words[((this.at + ROW + negated * this.railGap) >> 2) + word] ^ -negated;
  }

  /** A channel's value at the last frame, as `component` has it. */
  channel(name: string, component?: string): number {
    const isNewPart = component !== undefined && this.renewedAt(component) === this.frame;
    return isNewPart ? Number.NaN : this.valueAt(this.placeOf(name, component));
  }

  /** The conditions that make a rule fire at the last frame; none if it does not. A rule is its position or name. */
  explain(rule: number | string): Reason[] {
    const { description } = this;
    const position = this.positionOf(rule);
    if (this.verdict(position) !== "alarm") return [];
    return explain(description, position, this.rowFor(position));
  }

  /** The same conditions of a rule that fires, by their positions in the description. */
  cited(rule: number): number[] {
    return citedBy(this.description, rule, this.rowFor(rule));
  }

  /** Starts a new life. */
  reset(): void {
    this.machine.bytes.fill(0, this.at, this.at + this.machine.engineBytes);
  }

  /** Starts a new life for one component, as of the end of `frame`. The other lives go on. */
  renew(component: string, frame = this.frame): void {
    const { at, bytes } = this.partOf(component);
    const start = this.statesAt + at;
    this.machine.bytes.fill(0, start, start + bytes);
    this.machine.doubles[start >> 3] = frame;
  }

  /** The frame after which a component's present life began. */
  renewedAt(component: string): number {
    return this.machine.doubles[(this.statesAt + this.partOf(component).at) >> 3];
  }

  /** Ages the engine by frames that it did not see. */
  skip(frames: number): void {
    if (this.isNew) this.machine.doubles[(this.at + EngineField.SkippedAtStart) >> 3] += frames;
    this.machine.doubles[(this.at + EngineField.Age) >> 3] += frames;
  }

  /** The whole state, for `restore` on an engine of the same monitor. */
  save(): Uint8Array {
    const { machine, at } = this;
    const saved = new Uint8Array(CHECKSUM_BYTES + machine.engineBytes);
    new DataView(saved.buffer).setUint32(0, machine.header(Header.Checksum), true);
    saved.set(machine.bytes.subarray(at, at + machine.engineBytes), CHECKSUM_BYTES);
    return saved;
  }

  restore(saved: Uint8Array): void {
    const { machine } = this;
    const fits =
      saved.length === CHECKSUM_BYTES + machine.engineBytes &&
      new DataView(saved.buffer, saved.byteOffset).getUint32(0, true) === machine.header(Header.Checksum);
    if (!fits) throw new InputError("this state was saved by another monitor");
    machine.bytes.set(saved.subarray(CHECKSUM_BYTES), this.at);
  }

  /** Gives the engine's memory back at once. It cannot be used afterwards. */
  dispose(): void {
    if (abandoned.unregister(this)) this.machine.freeEngine(this.address);
    this.address = DISPOSED;
  }

  private get at(): number {
    if (this.address === DISPOSED) throw new Error("this engine was disposed");
    return this.address;
  }

  /** Whether no frame of this life has been stepped, so that the row's zeros are not results. */
  private get isNew(): boolean {
    return this.frame === this.machine.doubles[(this.at + EngineField.SkippedAtStart) >> 3];
  }

  private get statesAt(): number {
    return this.at + ROW + this.machine.rowBytes;
  }

  private get railGap(): number {
    return this.machine.words[(this.at + EngineField.RailGap) >> 2];
  }

  /** Whether a literal is surely true: its bit is set on the first rail or, if negated, clear on the second. */
  holds(literal: number): boolean {
    const negated = literal & 1;
    const byte = this.machine.bytes[this.at + ROW + negated * this.railGap + (literal >> 4)];
    return ((byte >> ((literal >> 1) & 7)) & 1) !== negated;
  }

  private rowFor(rule: number): Row {
    const { channels, rules } = this.description;
    return {
      holds: (literal) => this.holds(literal),
      signal: (signal) => this.reading(signal),
      channel: (channel) => this.valueAt(placeIn(channels[channel], rules[rule].component)),
    };
  }

  private positionOf(rule: number | string): number {
    const { rules } = this.description;
    const position = typeof rule === "number" ? rule : rules.findIndex(({ name }) => name === rule);
    if (!rules[position]) throw new RangeError(`the monitor has no rule ${rule}`);
    return position;
  }

  private partOf(component: string): { at: number; bytes: number } {
    const { components = [], histories = [] } = this.description;
    const found = histories[components.findIndex(({ name }) => name === component)];
    if (!found) throw new RangeError(`the monitor has no component called ${component}`);
    return found;
  }

  private placeOf(channel: string, component?: string): number {
    const found = this.channels.get(channel);
    if (!found) throw new RangeError(`the monitor has no channel called ${channel}`);
    return placeIn(found, component);
  }

  private valueAt(place: number): number {
    return this.isNew ? Number.NaN : this.machine.floats[(this.at + ROW + place) >> 2];
  }
}
