/**
 * Asks devices for registers, one request at a time. A reply does not say which request it answers, so once a device
 * has left one unanswered nothing from it is believed. It is only probed, ever more rarely, until no reply can still
 * be on its way: it has answered everything, or the last thing asked, or has spoken and then kept quiet for long.
 */
import { afterReads, type Connection, pause } from "../links/link.ts";
import {
  FrameFinder,
  formatRequest,
  READ_HOLDING,
  READ_INPUT,
  REPLIES,
  REPLY_OVERHEAD_BYTES,
  REQUEST_BYTES,
  type Reply,
  type Request,
} from "./rtu.ts";

/** The longest wait between probes, and the quiet that is long enough, in timeouts. */
const MAX_WAIT = 10;
const BITS_PER_BYTE = 11;
const GAP_BYTES = 3.5;
const MIN_GAP_MS = 2;

/** A device's unanswered requests. */
interface Debt {
  readonly first: Request;
  probes: number;
  replies: number;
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

  /** The device's answer; undefined if it gave none, or was not asked as it is not believed. */
  async ask(request: Request, connection: Connection): Promise<Reply["answer"] | undefined> {
    if (this.debtOf(request.device) || !(await this.keepGap(connection))) return undefined;
    const reply = await this.exchange(request, connection.send);
    if (reply) return reply.answer;
    // As many bytes as the reply has, with the wrong CRC, were that reply: none is still to come.
    const garbled = this.finder.strayBytes === REPLY_OVERHEAD_BYTES + 2 * request.count;
    this.drop(garbled ? "bad-crc" : "timeout");
    if (!garbled) this.debts.set(request.device, { first: request, probes: 0, replies: 0, probeAt: 0 });
    return undefined;
  }

  /** Probes one device that is not believed, if it is time to. */
  async probe(connection: Connection): Promise<void> {
    const isDue = ({ restUntil, probeAt }: Debt) => restUntil === undefined && performance.now() >= probeAt;
    const [debt] = [...this.debts.values()].filter(isDue).sort((a, b) => a.probeAt - b.probeAt);
    if (!debt || !(await this.keepGap(connection)) || this.debtOf(debt.first.device) !== debt) return;
    // The first probe reads the other table, so that its reply, even a refusal, cannot be the late one.
    const { first } = debt;
    const functionCode = debt.probes++ === 0 ? READ_HOLDING + READ_INPUT - first.functionCode : first.functionCode;
    if (!(await this.exchange({ ...first, functionCode }, connection.send))) this.drop("timeout");
    debt.probeAt = performance.now() + Math.min(2 * debt.probes, MAX_WAIT) * this.timeoutMs;
  }

  private debtOf(device: number): Debt | undefined {
    if (performance.now() >= (this.debts.get(device)?.restUntil ?? Number.NaN)) this.debts.delete(device);
    return this.debts.get(device);
  }

  /** Devices find the start of a frame by the silence before it. */
  private keepGap({ signal }: Connection): Promise<boolean> {
    return pause(Math.max(GAP_BYTES * this.byteMs, MIN_GAP_MS), signal);
  }

  private exchange(request: Request, send: Connection["send"]): Promise<Reply | undefined> {
    const transitMs = (REQUEST_BYTES + REPLY_OVERHEAD_BYTES + 2 * request.count) * this.byteMs;
    return new Promise((resolve) => {
      const settle = (reply?: Reply) => {
        clearTimeout(timer);
        this.waiting = undefined;
        resolve(reply);
      };
      const timer = afterReads(() => settle(), this.timeoutMs + transitMs).unref();
      this.waiting = { request, settle };
      this.finder.clear();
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
      debt.restUntil = performance.now() + MAX_WAIT * this.timeoutMs;
      const answersLast = debt.probes === 1 && functionCode !== debt.first.functionCode;
      if (++debt.replies > debt.probes || answersLast) this.debts.delete(device);
    }
    if (!expected) this.drop("late-reply");
    if (expected) this.waiting?.settle(reply);
  }
}
