/** Runs a source's driver, keeps its link up, and notices silence. */

import { InputError } from "../../core/input-error.ts";
import type { Heading } from "../../core/names.ts";
import { sum } from "../../core/statistics.ts";
import type { Driver, LinkWatch } from "../driver/driver.ts";
import { Framer, type Framing, MAX_ENGINES } from "../frames/framer.ts";
import { MISSED_INTERVALS } from "../frames/pace.ts";
import { afterReads, pause } from "../links/link.ts";
import type { EngineState, FeedListener, Offer, Wanted } from "../source/source.ts";
import { type AnySource, PROTOCOLS, protocolOf } from "./protocols.ts";

const MIN_SILENCE_MS = 10_000;
const MAX_TICK_MS = 500;
const FIRST_RETRY_MS = 50;
const MAX_RETRY_MS = 1000;

export interface FeedStatus {
  readonly up: boolean;
  readonly bytes: number;
  readonly frames: number;
  /** Lines, CAN frames and replies that were not used, by reason. */
  readonly dropped: Readonly<Record<string, number>>;
  readonly engines: readonly {
    readonly name: string;
    readonly state: EngineState;
    /** For each wanted signal, the time since its last good reading; Infinity if it has had none. */
    readonly ageMs: readonly number[];
  }[];
}

export interface Feed {
  readonly framing: Framing;
  /** Opens the source. Resolves at the end of a file or pipe, or after `close`. A port or child is retried for ever. */
  run(): Promise<void>;
  /** The next frame has these signals; it may be called in a callback. Throws, and changes nothing, if they cannot be had. */
  want(wanted: Wanted): void;
  /** Before `run`: until a header comes, lines are read by this one, and not by the wanted columns. */
  recall(header: readonly Heading[]): void;
  /** Ends the engine's open period now and forgets what it holds, so that no reading reaches its next life. */
  flush(engine: string): void;
  /** Every signal that the source is known to give. For `lines`, that is known from its header. */
  offered(): readonly Offer[];
  status(): FeedStatus;
  /** What was seen and dropped, for a person who asks why nothing is read. */
  explain(): string;
  close(): void;
}

/**
 * Checks a source against the wanted signals, and opens nothing: `run` does that. Only the code of this source's link
 * and protocol is loaded.
 */
export async function openFeed(source: AnySource, wanted: Wanted, listener: FeedListener): Promise<Feed> {
  const protocol = PROTOCOLS[protocolOf(source)];
  const framer = new Framer(source, listener);
  const driver = await protocol.load(framer);
  framer.plan(wanted, driver);
  return new LinkedFeed(framer, driver);
}

class LinkedFeed implements Feed, LinkWatch {
  private readonly closing = new AbortController();
  private attempt = new AbortController();
  private up: boolean | undefined;
  /** Set while the link is open but useless, so that reopening it does not make it look well. */
  private silentSince: number | undefined;
  /** Why the driver thinks that no reading will come of this session. */
  private suspicion: string | undefined;
  private bytes = 0;
  private openedAt = 0;
  private timer: NodeJS.Timeout | undefined;
  fail: (error: unknown) => void = () => {};

  constructor(
    private readonly framer: Framer,
    private readonly driver: Driver,
  ) {}

  get framing(): Framing {
    return this.framer;
  }

  async run(): Promise<void> {
    this.openedAt = performance.now();
    const failure = new Promise<never>((_, reject) => {
      this.fail = reject;
    });
    this.schedule();
    try {
      await Promise.race([failure, this.framer.live ? this.keepOpen() : this.readOnce()]);
    } finally {
      this.close();
    }
  }

  want(wanted: Wanted): void {
    this.framer.plan(wanted, this.driver);
  }

  recall(header: readonly Heading[]): void {
    this.framer.header = header;
  }

  flush(engine: string): void {
    this.framer.flush(engine);
  }

  offered(): readonly Offer[] {
    return this.framer.offers;
  }

  status(): FeedStatus {
    const { engines, frames, dropped, frame } = this.framer;
    const nowMs = performance.now();
    return {
      up: this.up === true,
      bytes: this.bytes,
      frames,
      dropped: { ...dropped },
      engines: [...engines.values()].map(({ name, state, heardAt }) => ({
        name,
        state,
        ageMs: Array.from(heardAt.subarray(0, frame.length), (at) => nowMs - at),
      })),
    };
  }

  explain(): string {
    const drops = describeDrops(this.framer.dropped);
    const cause = this.suspicion ?? (this.bytes > 0 ? this.driver.explain?.() : "no bytes arrived");
    return [cause, drops && `dropped: ${drops}`].filter(Boolean).join("; ");
  }

  close(): void {
    clearTimeout(this.timer);
    this.closing.abort();
    this.attempt.abort();
  }

  opened(): void {
    this.openedAt = performance.now();
    if (this.silentSince === undefined) this.setLink(undefined);
  }

  arrived(data: Buffer, read: (data: Buffer) => void): void {
    this.bytes += data.length;
    this.framer.nowMs = performance.now();
    read(data);
    this.noticeRefusal();
    this.noticeRecovery();
  }

  suspect(reason: string | undefined, isCertain = false): void {
    this.suspicion = reason;
    if (isCertain) this.noticeSilence();
  }

  lost(reason: string): void {
    this.silentSince = undefined;
    this.setLink(reason);
  }

  private async readOnce(): Promise<void> {
    await this.driver.session(this, this.closing.signal);
    if (this.closing.signal.aborted) return;
    this.framer.end();
    if (this.framer.heardAt > 0 || (this.framer.eventsOnly && this.framer.offers.length > 0)) return;
    const explanation = (this.bytes > 0 && this.explain()) || (this.framer.isFile && "the file holds no readings");
    if (explanation) throw new InputError(`nothing could be read: ${explanation}`, { file: this.framer.fileName });
  }

  private async keepOpen(): Promise<void> {
    for (let waitMs = FIRST_RETRY_MS; !this.closing.signal.aborted; waitMs = Math.min(waitMs * 2, MAX_RETRY_MS)) {
      const bytesBefore = this.bytes;
      this.attempt = new AbortController();
      await this.driver.session(this, this.attempt.signal);
      if (this.bytes > bytesBefore || this.attempt.signal.aborted) waitMs = FIRST_RETRY_MS;
      this.attempt.abort();
      await pause(waitMs, this.closing.signal);
    }
  }

  private setLink(downReason: string | undefined): void {
    const up = downReason === undefined;
    if (up === this.up) return;
    this.up = up;
    this.framer.listener.link?.(up, downReason);
  }

  /** Ticks just after each period ends, so that its frame does not wait for the next reading. */
  private schedule(): void {
    const { periodMs = MAX_TICK_MS, clockOffsetMs, source } = this.framer;
    const untilPeriodEnds = periodMs - ((performance.now() + clockOffsetMs) % periodMs) + 1;
    const tick = (readToMs: number) => {
      if (this.closing.signal.aborted) return;
      try {
        this.tick(readToMs);
        if (!this.closing.signal.aborted) this.schedule();
      } catch (error) {
        this.fail(error);
      }
    };
    const waitMs = Math.min(untilPeriodEnds, MAX_TICK_MS, source.silenceMs ?? MAX_TICK_MS);
    this.timer = afterReads(tick, waitMs);
  }

  private tick(readToMs: number): void {
    const { framer } = this;
    // A file is never silent, and a slow consumer must not make it seem so.
    if (framer.isFile) return;
    framer.nowMs = performance.now();
    const { nowMs, engines, source } = framer;
    const { intervalMs = 0, reopenMs = 0 } = this.driver;
    const limitMs = (usualMs: number) =>
      source.silenceMs ?? Math.max(MIN_SILENCE_MS, MISSED_INTERVALS * intervalMs, usualMs);
    let anyHeard = false;
    for (const engine of engines.values()) {
      if (framer.timedByArrival && framer.periodMs !== undefined) engine.advance(nowMs);
      // No event is good news. Only the link can show that none would come.
      if (framer.eventsOnly) continue;
      // An engine that has never given a reading has NaN here, and is silent too.
      if (!(readToMs - engine.pace.lastAt <= limitMs(engine.pace.patience))) engine.fallSilent();
      if (engine.state !== "silent") anyHeard = true;
      // Noise makes up engines, which must not keep real ones out for ever.
      else if (engines.size >= MAX_ENGINES) engines.delete(engine.name);
    }
    this.noticeRecovery();
    const quietMs = readToMs - Math.max(this.openedAt, framer.heardAt);
    if (anyHeard || (framer.eventsOnly && !this.isUnreadable) || quietMs <= limitMs(0)) return;
    if (this.up) this.noticeSilence();
    // An adapter that has reset, or a port that was pulled without a word, is cured by opening it again.
    if (quietMs > (source.silenceMs ?? reopenMs)) {
      this.openedAt = nowMs;
      this.attempt.abort();
    }
  }

  private get isUnreadable(): boolean {
    return this.framer.heardAt === 0 && (this.suspicion !== undefined || Object.keys(this.framer.dropped).length > 0);
  }

  private noticeSilence(): void {
    const { framer, suspicion } = this;
    const explanation = !suspicion && this.bytes > 0 && framer.heardAt === 0 ? this.explain() : undefined;
    if (explanation) framer.say(`bytes arrive, but nothing can be read: ${explanation}`);
    this.silentSince = framer.nowMs;
    this.setLink(suspicion ?? (explanation ? "bytes arrive, but nothing can be read" : "no readings arrive"));
  }

  /** A source whose every row is refused is of no use, and there is no need to wait for its silence. */
  private noticeRefusal(): void {
    const { refusal, heardAt, nowMs, dropped } = this.framer;
    if (refusal === undefined || heardAt > 0) return;
    // In a stream of noise, as at a wrong baud rate, a line may pass for a header by chance. The noise is the cause.
    if (2 * (dropped.noise ?? 0) > sum(Object.values(dropped))) return;
    this.silentSince = nowMs;
    this.setLink(refusal);
  }

  private noticeRecovery(): void {
    if (this.silentSince === undefined || this.framer.heardAt <= this.silentSince) return;
    this.silentSince = undefined;
    this.setLink(undefined);
  }
}

/** "3 garbled, 12 not-wanted"; empty if nothing was dropped. */
export function describeDrops(dropped: Readonly<Record<string, number>>): string {
  return Object.entries(dropped)
    .map(([reason, count]) => `${count} ${reason}`)
    .join(", ");
}
