/**
 * Asks devices for registers, one request at a time. A reply does not say which request it answers, so once a device
 * has left one unanswered nothing from it is believed: it is only probed, ever more rarely, until it has either
 * answered all that it was asked, or answered and then kept quiet for as long as it had been late.
 */
import { type Connection, pause } from "../links/link.ts";
import { FrameFinder, formatRequest, REPLIES, type Reply, type Request } from "./rtu.ts";

/** The longest wait between probes, and the longest rest, in timeouts. */
const MAX_WAIT = 10;
const BITS_PER_BYTE = 11;
const FRAME_OVERHEAD_BYTES = 13;
const GAP_BYTES = 3.5;
const MIN_GAP_MS = 2;

/** A device's unanswered requests. */
interface Debt {
  readonly since: number;
  requests: number;
  probeAt: number;
  /** Set once it has spoken again: when it may be believed, if it stays quiet. */
  restUntil?: number;
}

export class Master {
  private readonly finder = new FrameFinder(REPLIES, (reply) => this.receive(reply));
  private readonly debts = new Map<number, Debt>();
  private waiting: { readonly request: Request; readonly settle: (reply: Reply) => void } | undefined;
  private readonly byteMs: number;

  constructor(
    private readonly timeoutMs: number,
    baud: number,
    private readonly drop: (reason: string) => void,
  ) {
    this.byteMs = (BITS_PER_BYTE * 1000) / baud;
  }

  push(chunk: Buffer): void {
    this.finder.push(chunk);
  }

  trusts(device: number): boolean {
    if (performance.now() >= (this.debts.get(device)?.restUntil ?? Number.NaN)) this.debts.delete(device);
    return !this.debts.has(device);
  }

  isProbeDue(device: number): boolean {
    const debt = this.debts.get(device);
    return debt !== undefined && debt.restUntil === undefined && performance.now() >= debt.probeAt;
  }

  /** The device's answer; undefined if it gave none, or is not trusted. */
  async ask(request: Request, { send, signal }: Connection): Promise<Reply["answer"] | undefined> {
    if (!(await pause(Math.max(GAP_BYTES * this.byteMs, MIN_GAP_MS), signal))) return undefined;
    const trusted = this.trusts(request.device);
    const debt = this.debts.get(request.device) ?? { since: performance.now(), requests: 0, probeAt: 0 };
    debt.requests++;
    this.finder.clear();
    const reply = await this.exchange(request, send);
    if (reply) return trusted ? reply.answer : undefined;
    // As many bytes as the reply has, with the wrong CRC, were that reply: none is still to come.
    const garbled = trusted && this.finder.strayBytes === 2 * request.count + 5;
    if (!signal.aborted) this.drop(garbled ? "bad-crc" : "timeout");
    debt.probeAt = performance.now() + Math.min(2 * (debt.requests - 1), MAX_WAIT) * this.timeoutMs;
    if (!garbled) this.debts.set(request.device, debt);
    return undefined;
  }

  private exchange(request: Request, send: Connection["send"]): Promise<Reply | undefined> {
    const transitMs = (FRAME_OVERHEAD_BYTES + 2 * request.count) * this.byteMs;
    return new Promise((resolve) => {
      const settle = (reply?: Reply) => {
        clearTimeout(timer);
        this.waiting = undefined;
        resolve(reply);
      };
      const timer = setTimeout(settle, this.timeoutMs + transitMs).unref();
      this.waiting = { request, settle };
      send(formatRequest(request));
    });
  }

  private receive(reply: Reply): void {
    const { device, functionCode, answer } = reply;
    const debt = this.debts.get(device);
    const asked = this.waiting?.request;
    const sizeFits = typeof answer === "number" || answer.length === 2 * (asked?.count ?? 0);
    const expected = asked?.device === device && asked.functionCode === functionCode && sizeFits;
    if (debt) {
      const nowMs = performance.now();
      debt.restUntil = nowMs + Math.min(nowMs - debt.since + this.timeoutMs, MAX_WAIT * this.timeoutMs);
      if (--debt.requests === 0) this.debts.delete(device);
    }
    if (debt || !expected) this.drop("late-reply");
    if (expected) this.waiting?.settle(reply);
  }
}
