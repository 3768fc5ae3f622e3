/** A second source for a pipeline's engines: a log of events, which are counted into that pipeline's frames. */
import { type Feed, openFeed } from "../../../firmware-bridge/feed/feed.ts";
import { isFile, type Offer, type WantedSignal } from "../../../firmware-bridge/source/source.ts";
import { log } from "../../health/log.ts";
import type { SourceStatus } from "../../health/status.ts";
import type { EventSourcePlan } from "../plan/plan.ts";
import { LinkState } from "./link-state.ts";
import type { Pipeline } from "./pipeline.ts";

const ONCE = Float32Array.of(1);

export class EventSource {
  readonly #link: LinkState;
  #feed!: Feed;
  /** The monitor's signals that count events. */
  #counted: readonly WantedSignal[] = [];
  /** With no monitor, each text of the row being read, as a signal that counts it. */
  readonly #sighted: WantedSignal[] = [];

  private constructor(
    private readonly plan: EventSourcePlan,
    private readonly pipeline: Pipeline,
  ) {
    this.#link = new LinkState(plan.name, (event) => pipeline.services.publish(event));
  }

  static async create(plan: EventSourcePlan, pipeline: Pipeline): Promise<EventSource> {
    const source = new EventSource(plan, pipeline);
    // No news is good news here, however long it lasts.
    const link = { silenceMs: Number.MAX_SAFE_INTEGER, ...plan.link };
    source.#feed = await openFeed(link, source.#wanted([]), {
      frame: (engine, counts, _failed, _repaired, timeMs) => source.#take(engine, counts, timeMs),
      link: (up, reason) => (up ? source.#link.up() : source.#link.down(reason)),
      offered: () => source.#counted.length === 0 && source.retarget(),
      problem: (message) => log(`${plan.name}: ${message}`),
    });
    return source;
  }

  get isFile(): boolean {
    return isFile(this.plan.link);
  }

  get status(): SourceStatus {
    const { bytes, frames, dropped } = this.#feed.status();
    return { ...this.#link.status, bytes, frames, dropped };
  }

  /** Asks for what the pipeline now wants, and throws if this source lacks it. */
  retarget(): void {
    this.#feed.want(this.#wanted(this.#feed.offered()));
  }

  async run(): Promise<void> {
    await this.#feed.run();
    if (!this.isFile) this.#link.trouble = "the input has ended";
  }

  close(): void {
    this.#feed.close();
  }

  #wanted(offers: readonly Offer[]): { signals: readonly WantedSignal[] } {
    const { inputs } = this.pipeline;
    const { signals } = inputs.description;
    this.#counted = signals.length > 0 ? inputs.eventSignals : [];
    if (signals.length > 0) return { signals: this.#counted };
    const sight = (of: string) => (event: string) => {
      this.#sighted.push({ name: event, of, event });
      return Number.NaN;
    };
    return { signals: offers.map(({ name }) => ({ name, optional: true, codeOther: sight(name) })) };
  }

  #take(engine: string, counts: Float32Array, timeMs: number | undefined): void {
    const { pipeline } = this;
    pipeline.feed.framing.addEvents(engine, this.#counted, counts, timeMs);
    for (const signal of this.#sighted.splice(0)) {
      pipeline.alsoRecord(signal);
      pipeline.feed.framing.addEvents(engine, [signal], ONCE, timeMs);
    }
  }
}
