/** Plays rows as Modbus devices, which speak only when they are polled. */
import { FrameFinder, type Framing, transactionOf } from "../modbus/framing.ts";
import { holdsBits, REPLIES, REQUESTS, type Reply, type Request } from "../modbus/pdu.ts";
import { asStored, isFieldCode, type Register, writeRegister } from "../modbus/register.ts";
import { castParts, type Part, type PlayedRow, type PlayedSignal } from "./script.ts";

const ILLEGAL_ADDRESS = 2;

/** No reading, and one that does not fit, become the fault code; NaN if an integer register has none. */
function storedValue(register: Register, value: number): number {
  const { field, type, faultCodes } = register;
  const exact = (value - register.offset) / register.scale;
  if (type.startsWith("float")) return Number.isNaN(exact) ? (faultCodes[0] ?? exact) : exact;
  const raw = Math.round(exact);
  const fits = field ? isFieldCode(register, raw) : asStored(register, raw) === raw;
  const code = faultCodes.find((code) => !field || isFieldCode(register, code));
  return (fits ? raw : (code ?? Number.NaN)) * 2 ** (field?.lowest ?? 0);
}

/** All the devices of a register map, showing one row at a time. */
export class ModbusDevices {
  private readonly parts = new Map<string, Part>();
  /** By device, function and address. */
  private readonly words = new Map<string, number>();

  constructor(
    signals: readonly PlayedSignal[],
    private readonly registers: readonly Register[],
    mapFile: string,
  ) {
    const offers = [...new Map(this.registers.map((register) => [register.name, register])).values()];
    for (const part of castParts(signals, offers, mapFile)) this.parts.set(offers[part.offer].name, part);
  }

  show(row: PlayedRow): void {
    this.words.clear();
    const refused: string[] = [];
    for (const register of this.registers) {
      const { name, device, functionCode, address, type, field } = register;
      const part = this.parts.get(name);
      const stored = storedValue(register, part?.value(row) ?? Number.NaN);
      // A register that cannot say "no reading" is refused, as a zero would pass for one.
      const isRefused = Number.isNaN(stored) && !type.startsWith("float");
      if (isRefused && field && !part) continue;
      const bytes = writeRegister(holdsBits(functionCode) ? { ...register, order: "ABCD" } : register, stored);
      for (let at = 0; at < bytes.length; at += 2) {
        const key = [device, functionCode, address + at / 2].join();
        this.words.set(key, (this.words.get(key) ?? 0) | bytes.readUInt16BE(at));
        if (isRefused) refused.push(key);
      }
    }
    for (const key of refused) this.words.delete(key);
  }

  /** Undefined if the request is for a device that is not in the map. */
  answer({ device, functionCode, address, count }: Request): Reply | undefined {
    if (!this.registers.some((register) => register.device === device)) return undefined;
    const words = Array.from({ length: count }, (_, at) => this.words.get([device, functionCode, address + at].join()));
    if (!words.every((word) => word !== undefined)) return { device, functionCode, answer: ILLEGAL_ADDRESS };
    const answer = Buffer.alloc(holdsBits(functionCode) ? Math.ceil(count / 8) : 2 * count);
    words.forEach((word, at) => {
      if (holdsBits(functionCode)) answer[at >> 3] |= word << (at & 7);
      else answer.writeUInt16BE(word, 2 * at);
    });
    return { device, functionCode, answer };
  }

  /**
   * Shows each row for `intervalMs`, or else for one poll. Time starts at the first request, so that the master sees
   * the first row.
   */
  async serve(
    rows: Iterable<PlayedRow>,
    intervalMs: number | undefined,
    framing: Framing,
    line: { read(): Promise<Buffer>; send(frame: Buffer): Promise<void> },
  ): Promise<void> {
    const requests: [Request, number][] = [];
    const finder = new FrameFinder(framing, REQUESTS, (request, frame) =>
      requests.push([request, transactionOf(frame)]),
    );
    const nextRequest = async () => {
      while (requests.length === 0) finder.push(await line.read());
      return requests.shift() as [Request, number];
    };
    let [request, transaction] = await nextRequest();
    let endsAt = performance.now();
    for (const row of rows) {
      this.show(row);
      endsAt += intervalMs ?? 0;
      // A poll is over when the master asks again for what it was given, or was refused.
      const given = new Set<number>();
      const asked = new Set<string>();
      const place = () => (request.device << 24) | (request.functionCode << 16) | request.address;
      const isNew = () => !given.has(place()) && !asked.has(JSON.stringify(request));
      while (intervalMs === undefined ? isNew() : performance.now() < endsAt) {
        const reply = this.answer(request);
        asked.add(JSON.stringify(request));
        if (typeof reply?.answer === "object") given.add(place());
        if (reply) await line.send(framing.wrap(REPLIES.write(reply), transaction));
        [request, transaction] = await nextRequest();
      }
    }
  }
}
