/** Modbus TCP, where a reply names its request, and a late one is thus harmless. */
import type { Connection } from "../links/link.ts";
import { FrameFinder, TCP, transactionOf } from "./framing.ts";
import { type Answer, Master } from "./master.ts";
import { fits, REPLIES, REQUESTS, type Reply, type Request } from "./pdu.ts";

export class TcpMaster extends Master {
  private readonly finder = new FrameFinder(TCP, REPLIES, (reply, frame) => this.receive(reply, frame));
  private readonly silent = new Map<number, { readonly misses: number; readonly retryAt: number }>();
  private transaction = 0;

  push(chunk: Buffer): void {
    this.finder.push(chunk);
  }

  async ask(request: Request, connection: Connection): Promise<Answer> {
    const { misses = 0, retryAt = 0 } = this.silent.get(request.device) ?? {};
    if (connection.signal.aborted || performance.now() < retryAt) return "unsure";
    this.transaction = (this.transaction + 1) & 0xffff;
    const replied = this.awaitReply(request, connection);
    connection.send(TCP.wrap(REQUESTS.write(request), this.transaction));
    const reply = await replied;
    if (reply) this.silent.delete(request.device);
    if (reply || connection.signal.aborted) return reply?.answer ?? "unsure";
    this.drop("timeout");
    this.silent.set(request.device, { misses: misses + 1, retryAt: this.retryAt(misses) });
    return "missed";
  }

  private receive(reply: Reply, frame: Buffer): void {
    const { waiting } = this;
    // A device that is not behind a gateway may put its own number in the reply.
    const isExpected = waiting && fits({ ...reply, device: waiting.request.device }, waiting.request);
    if (isExpected && transactionOf(frame) === this.transaction) waiting.settle(reply);
    else this.drop("late-reply");
  }
}
