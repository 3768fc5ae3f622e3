import { readRegisterMap } from "../modbus/map.ts";
import { asStored, type Register, writeRegister } from "../modbus/register.ts";
import { formatReply, type Request } from "../modbus/rtu.ts";
import { castParts, type Part, type PlayedRow, type PlayedSignal } from "./script.ts";

const ILLEGAL_ADDRESS = 2;

/** No reading, and one that does not fit, become the fault code; NaN if an integer register has none. */
function rawValue(register: Register, value: number): number {
  const exact = (value - register.offset) / register.scale;
  const raw = register.type.startsWith("float") ? exact : Math.round(exact);
  const fits = register.type.startsWith("float") ? !Number.isNaN(raw) : asStored(register, raw) === raw;
  return fits ? raw : (register.faultCodes[0] ?? Number.NaN);
}

/** All the devices of a register map, showing one row at a time. */
export class ModbusDevices {
  private readonly registers: readonly Register[];
  private readonly parts = new Map<string, Part>();
  /** By device, function and address. */
  private readonly words = new Map<string, Buffer>();

  constructor(signals: readonly PlayedSignal[], mapFile: string) {
    this.registers = readRegisterMap(mapFile);
    const offers = [...new Map(this.registers.map((register) => [register.name, register])).values()];
    for (const part of castParts(signals, offers, mapFile)) this.parts.set(offers[part.offer].name, part);
  }

  show(row: PlayedRow): void {
    this.words.clear();
    for (const register of this.registers) {
      const { name, device, functionCode, address, type } = register;
      const raw = rawValue(register, this.parts.get(name)?.value(row) ?? Number.NaN);
      // A register that cannot say "no reading" is refused, as a zero would pass for one.
      if (Number.isNaN(raw) && !type.startsWith("float")) continue;
      const bytes = writeRegister(register, raw);
      for (let at = 0; at < bytes.length; at += 2) {
        this.words.set([device, functionCode, address + at / 2].join(), bytes.subarray(at, at + 2));
      }
    }
  }

  /** Undefined if the request is for a device that is not in the map. */
  answer({ device, functionCode, address, count }: Request): Buffer | undefined {
    if (!this.registers.some((register) => register.device === device)) return undefined;
    const words = Array.from({ length: count }, (_, at) => this.words.get([device, functionCode, address + at].join()));
    const answer = words.every((word) => word !== undefined) ? Buffer.concat(words) : ILLEGAL_ADDRESS;
    return formatReply({ device, functionCode, answer });
  }
}
