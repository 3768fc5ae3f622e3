/**
 * Which registers are asked for together. A device may refuse a block for its length, or for one register in it. Either
 * way the block is halved until its parts are answered or are single, and the cuts are kept for later polls. A device
 * that ignores a request is not believed for a while, so a register that it ignores is asked for last, and seldom.
 */
import { mostInRequest, type Request } from "./pdu.ts";
import { type Register, sizeOf } from "./register.ts";

const FIRST_REST_MS = 10_000;
const MAX_REST_MS = 3_600_000;

export interface Block extends Request {
  count: number;
  readonly registers: Register[];
}

interface Ignoring {
  readonly misses: number;
  /** Those of the misses at which the device answered others. */
  readonly blames: number;
  readonly dueAt: number;
}

const byPlace = (a: Register, b: Register) =>
  a.device - b.device || a.functionCode - b.functionCode || a.address - b.address || sizeOf(a) - sizeOf(b);

/** Neighbours go together, unless `cuts` has the later one. Gaps are not bridged, as many devices refuse that. */
export function blocksOf(registers: readonly Register[], cuts: ReadonlySet<Register> = new Set()): Block[] {
  const blocks: Block[] = [];
  for (const register of registers.toSorted(byPlace)) {
    const { device, functionCode, address } = register;
    const end = address + sizeOf(register);
    const last = blocks.at(-1);
    const joins = last?.device === device && last.functionCode === functionCode && !cuts.has(register);
    if (joins && address <= last.address + last.count && end - last.address <= mostInRequest(functionCode)) {
      last.count = Math.max(last.count, end - last.address);
      last.registers.push(register);
    } else blocks.push({ device, functionCode, address, count: end - address, registers: [register] });
  }
  return blocks;
}

export class Blocks {
  private all: readonly Block[] = [];
  private wanted: readonly Register[] = [];
  private readonly cuts = new Set<Register>();
  private readonly answered = new Set<Register>();
  /** The first register of each block that failed and could not be split. */
  private readonly failing = new Set<Register>();
  /** By the first register of a block that has never been answered. */
  private readonly ignored = new Map<Register, Ignoring>();

  /** Those of the next poll, in their order. */
  due(): Block[] {
    const { ignored } = this;
    const rank = (block: Block) => (this.wasEverAnswered(block) ? -1 : (ignored.get(block.registers[0])?.misses ?? 0));
    const isResting = ({ registers }: Block) => performance.now() < (ignored.get(registers[0])?.dueAt ?? 0);
    return this.all.filter((block) => !isResting(block)).sort((a, b) => rank(a) - rank(b));
  }

  /** Single values by which to learn whether a device is there: one that it has given, or else each that is wanted. */
  probes(device: number): Request[] {
    const own = this.wanted.filter((register) => register.device === device);
    const given = own.find((register) => this.answered.has(register));
    return (given ? [given] : own).flatMap((register) => blocksOf([register]));
  }

  want(registers: readonly Register[]): void {
    this.wanted = registers;
    this.all = blocksOf(registers, this.cuts);
  }

  /** Its two halves; none if it is all one value, or bits of one. */
  split(block: Block): Block[] {
    const { registers } = block;
    const starts = registers.filter((register, at) => at > 0 && byPlace(registers[at - 1], register) !== 0);
    if (starts.length === 0) {
      this.failing.add(registers[0]);
      return [];
    }
    this.cuts.add(starts[starts.length >> 1]);
    this.want(this.wanted);
    return blocksOf(registers, this.cuts);
  }

  /** Some devices ignore what others refuse. Returns whether this value is to blame, as its device `answersOthers`. */
  noteMiss(block: Block, answersOthers: boolean): boolean {
    if (this.wasEverAnswered(block) || this.split(block).length > 0) return false;
    const { misses = 0, blames = 0 } = this.ignored.get(block.registers[0]) ?? {};
    // Once may be chance.
    const isToBlame = answersOthers && blames > 0;
    const dueAt = performance.now() + (isToBlame ? Math.min(FIRST_REST_MS * 3 ** (blames - 1), MAX_REST_MS) : 0);
    this.ignored.set(block.registers[0], { misses: misses + 1, blames: answersOthers ? blames + 1 : blames, dueAt });
    return isToBlame;
  }

  private wasEverAnswered({ registers }: Block): boolean {
    return registers.every((register) => this.answered.has(register));
  }

  noteAnswer({ device, registers }: Block): void {
    for (const register of registers) this.answered.add(register);
    // What failed has come back, as after a controller's start, so the cuts may no longer be needed.
    if (!this.failing.delete(registers[0])) return;
    for (const cut of this.cuts) if (cut.device === device) this.cuts.delete(cut);
    this.want(this.wanted);
  }
}
