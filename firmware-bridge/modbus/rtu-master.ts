/**
 * Modbus RTU. A reply does not say which request it answers, so once a device has left one unanswered nothing from it
 * is believed. It is only probed, ever more rarely, until no reply can still be on its way: it has answered
 * everything, or the last thing asked, or has spoken and then kept quiet for long.
 */
import { afterReads, type Connection } from "../links/link.ts";
import { FrameFinder, RTU } from "./framing.ts";
import { type Answer, MAX_WAIT, Master, type Probes } from "./master.ts";
import {
  answerBytes,
  fits,
  REPLIES,
  REPLY_HEAD_BYTES,
  REQUEST_BYTES,
  REQUESTS,
  type Reply,
  type Request,
  TABLES,
} from "./pdu.ts";

/** A start bit, eight of data, parity, and two stop bits. */
const MOST_BITS_PER_BYTE = 12;
const GAP_BYTES = 3.5;
const MIN_GAP_MS = 1.75;

const replyBytes = (request: Request) => REPLY_HEAD_BYTES + answerBytes(request) + RTU.tail;

/** A device's unanswered requests. */
interface Debt {
  readonly first: Request;
  probes: number;
  replies: number;
  probeAt: number;
  /** Set once it has spoken again: when it may be believed, if it stays quiet. */
  restUntil?: number;
}

export class RtuMaster extends Master {
  private readonly finder = new FrameFinder(RTU, REPLIES, (reply, frame) => this.receive(reply, frame));
  private readonly debts = new Map<number, Debt>();
  private readonly byteMs: number;
  private sent: Buffer | undefined;
  private heardAt = Number.NEGATIVE_INFINITY;

  constructor(timeoutMs: number, drop: (reason: string) => void, baud: number) {
    super(timeoutMs, drop);
    this.byteMs = (MOST_BITS_PER_BYTE * 1000) / baud;
  }

  push(chunk: Buffer): void {
    this.heardAt = performance.now();
    this.finder.push(chunk);
  }

  async ask(request: Request, connection: Connection): Promise<Answer> {
    if (this.debtOf(request.device) || !(await this.keepGap(connection))) return "unsure";
    const reply = await this.exchange(request, connection);
    if (reply) return reply.answer;
    // As many bytes as the reply has, with the wrong CRC, were that reply: none is still to come.
    const garbled = this.finder.strayBytes === replyBytes(request) && !this.finder.holds(this.sent as Buffer);
    if (!garbled) this.debts.set(request.device, { first: request, probes: 0, replies: 0, probeAt: 0 });
    if (connection.signal.aborted) return "unsure";
    this.drop(garbled ? "bad-crc" : "timeout");
    return garbled ? "unsure" : "missed";
  }

  /** Probes one device that is not believed, if it is time to. */
  override async idle(connection: Connection, probesOf: Probes): Promise<void> {
    const isDue = ({ restUntil, probeAt }: Debt) => restUntil === undefined && performance.now() >= probeAt;
    const [debt] = [...this.debts.values()].filter(isDue).sort((a, b) => a.probeAt - b.probeAt);
    if (!debt || !(await this.keepGap(connection)) || this.debtOf(debt.first.device) !== debt) return;
    // The first probe reads another table, so that its reply, even a refusal, cannot be the late one.
    const { first } = debt;
    const other = first.functionCode === TABLES.holding ? TABLES.input : TABLES.holding;
    // Later ones take turns, as it may be the register or the length that the device could not take.
    const known = probesOf(first.device);
    const next = known[debt.probes % known.length] ?? first;
    const probe = debt.probes++ === 0 ? { ...first, functionCode: other, count: 1 } : next;
    if (!(await this.exchange(probe, connection))) this.drop("timeout");
    debt.probeAt = this.retryAt(debt.probes);
  }

  private debtOf(device: number): Debt | undefined {
    if (performance.now() >= (this.debts.get(device)?.restUntil ?? Number.NaN)) this.debts.delete(device);
    return this.debts.get(device);
  }

  /** Devices find the start of a frame by the silence before it. False if the line does not fall quiet. */
  private async keepGap({ signal }: Connection): Promise<boolean> {
    const gapMs = Math.max(GAP_BYTES * this.byteMs, MIN_GAP_MS);
    const giveUpAt = performance.now() + gapMs + this.timeoutMs;
    // A timer may fire early, and more bytes may come meanwhile.
    for (let nowMs = performance.now(); nowMs < this.heardAt + gapMs; ) {
      if (nowMs > giveUpAt) {
        this.drop("noise");
        return false;
      }
      nowMs = await new Promise((resolve) => afterReads(resolve, Math.ceil(this.heardAt + gapMs - nowMs)));
    }
    return !signal.aborted;
  }

  private exchange(request: Request, connection: Connection): Promise<Reply | undefined> {
    const replied = this.awaitReply(
      request,
      connection,
      (REQUEST_BYTES + RTU.tail + replyBytes(request)) * this.byteMs,
    );
    this.finder.clear();
    this.sent = RTU.wrap(REQUESTS.write(request));
    connection.send(this.sent);
    return replied;
  }

  /** Some RS-485 adapters echo a request. With a stray zero after it, or its last byte still to come, the CRC holds. */
  private isEcho(frame: Buffer): boolean {
    const length = Math.min(frame.length, this.sent?.length ?? 0);
    return this.sent?.compare(frame, 0, length, 0, length) === 0;
  }

  private receive(reply: Reply, frame: Buffer): void {
    if (this.isEcho(frame)) return;
    const { device, functionCode } = reply;
    const debt = this.debts.get(device);
    if (debt) {
      debt.restUntil = performance.now() + MAX_WAIT * this.timeoutMs;
      const answersLast = debt.probes === 1 && functionCode !== debt.first.functionCode;
      if (++debt.replies > debt.probes || answersLast) this.debts.delete(device);
    }
    if (this.waiting && fits(reply, this.waiting.request)) this.waiting.settle(reply);
    else this.drop("late-reply");
  }
}
