/** One instance of the WASM monitor holding one table, and the memory that its engines live in. */
import { instantiateSync } from "@assemblyscript/loader";
import {
  EngineField,
  FORMAT_VERSION,
  Header,
  MAX_FILE_BYTES,
  Refusal,
  type Status,
  VECTOR_BYTES,
} from "../../assembly/layout.ts";
import { InputError } from "../../core/input-error.ts";
import { compileModule, PAGE_BYTES } from "../../core/wasm.ts";

/** Addresses stay positive in JavaScript's 32-bit arithmetic. */
const MAX_MEMORY_BYTES = 2 ** 31 - PAGE_BYTES;
/** A block's rows should stay in the first-level cache, yet be enough to pay for a call. */
const BLOCK_BYTES = 24 << 10;
const MIN_BLOCK_FRAMES = 16;

/** V8 would look this method up at every call. */
const setFloats = Float32Array.prototype.set;

interface Exports {
  readonly memory: WebAssembly.Memory;
  readonly FILE: WebAssembly.Global;
  validate(fileBytes: number): Refusal;
  step(engine: number, frames: number, rows: number, count: number): Status;
  lift(rows: number, count: number, statuses: number, verdicts: number): void;
}

let compiled: WebAssembly.Module | undefined;

function instantiate(): Exports {
  compiled ??= compileModule("monitor");
  return instantiateSync(compiled).instance.exports as unknown as Exports;
}

export class Machine {
  private readonly exports = instantiate();
  private readonly fileAt: number = this.exports.FILE.value;
  private end = this.fileAt;
  private readonly freeEngines: number[] = [];

  readonly step = this.exports.step;
  readonly lift = this.exports.lift;
  readonly signalCount: number;
  readonly ruleWords: number;
  readonly rowBytes: number;
  readonly verdictsAt: number;
  readonly engineBytes: number;
  /** Room for one block: its frames, the rows that they make, and their statuses and verdicts end to end. */
  readonly blockFrames: number;
  readonly framesAt: number;
  readonly rowsAt: number;
  readonly statusesAt: number;
  readonly rulesAt: number;

  /** Views of the whole memory. They are replaced when it grows, so keep none across `allocateEngine`. */
  bytes!: Uint8Array;
  words!: Uint32Array;
  floats!: Float32Array;
  doubles!: Float64Array;
  private frames!: Float32Array;

  constructor(file: Uint8Array) {
    if (file.length > MAX_FILE_BYTES) throw new InputError(`a monitor is at most ${MAX_FILE_BYTES >> 20} MiB`);
    this.allocate(file.length + Header.Size);
    this.view();
    this.bytes.set(file, this.fileAt);
    const refusal = this.exports.validate(file.length);
    if (refusal !== Refusal.None) throw new InputError(this.reasonFor(refusal, file.length));
    this.signalCount = this.header(Header.SignalCount);
    this.ruleWords = (this.header(Header.RuleCount) + 31) >> 5;
    this.rowBytes = this.header(Header.RowBytes);
    this.verdictsAt = this.header(Header.VerdictsAt);
    this.engineBytes = EngineField.Row + this.rowBytes + this.header(Header.StateBytes);
    this.blockFrames = Math.max(MIN_BLOCK_FRAMES, (BLOCK_BYTES / this.rowBytes) | 0);
    this.framesAt = this.allocate(4 * this.signalCount * this.blockFrames + VECTOR_BYTES);
    this.rowsAt = this.allocate(this.rowBytes * this.blockFrames);
    this.statusesAt = this.allocate(this.blockFrames);
    this.rulesAt = this.allocate(4 * this.ruleWords * this.blockFrames);
    this.view();
  }

  header(field: Header): number {
    return this.words[(this.fileAt + field) >> 2];
  }

  /** Copies at most a block of frames to `framesAt`. */
  putFrames(frames: Float32Array): void {
    setFloats.call(this.frames, frames);
  }

  /** The address of a new engine, at the start of a life. */
  allocateEngine(): number {
    const at = this.freeEngines.pop();
    if (at === undefined) return this.allocate(this.engineBytes);
    this.bytes.fill(0, at, at + this.engineBytes);
    return at;
  }

  freeEngine(at: number): void {
    this.freeEngines.push(at);
  }

  private allocate(size: number): number {
    const { memory } = this.exports;
    const at = (this.end + VECTOR_BYTES - 1) & -VECTOR_BYTES;
    if (at + size > MAX_MEMORY_BYTES) throw new InputError("one monitor's engines may take at most 2 GiB together");
    this.end = at + size;
    // Growing detaches a buffer, after which V8 checks every typed array of the process for that at each access. So
    // the module starts with room for a usual monitor. Pages cost nothing until they are touched, so doubling is free.
    if (this.end > memory.buffer.byteLength) {
      memory.grow(Math.ceil((Math.min(2 * this.end, MAX_MEMORY_BYTES) - memory.buffer.byteLength) / PAGE_BYTES));
      this.view();
    }
    return at;
  }

  private view(): void {
    const { buffer } = this.exports.memory;
    this.bytes = new Uint8Array(buffer);
    this.words = new Uint32Array(buffer);
    this.floats = new Float32Array(buffer);
    this.doubles = new Float64Array(buffer);
    this.frames = this.floats.subarray(this.framesAt >> 2);
  }

  private reasonFor(refusal: Refusal, length: number): string {
    switch (refusal) {
      case Refusal.Foreign:
        return "this is not a monitor; make one with forewarn train or forewarn compile";
      case Refusal.OtherVersion:
        return `the monitor is format ${this.header(Header.Version)}, and this release reads up to format ${FORMAT_VERSION}; upgrade forewarn`;
      case Refusal.WrongLength: {
        const stated = this.header(Header.FileBytes);
        const fault = length < Math.max(stated, Header.Size) ? "is cut short" : "has bytes after its end";
        return `the monitor ${fault} (${length} bytes${stated ? `, not ${stated}` : ""}); copy it again`;
      }
      case Refusal.WrongChecksum:
        return "the monitor is damaged: its checksum does not match; copy it again";
      default:
        return `the monitor is malformed: ${refusal === Refusal.BadHeader ? "its header" : "a record"} is out of range; compile it again`;
    }
  }
}
