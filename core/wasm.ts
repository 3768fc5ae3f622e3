/** The WASM modules that are built from `assembly/`. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Failure } from "./failure.ts";

export const PAGE_BYTES = 1 << 16;

export class UnsupportedCpu extends Failure {}

export function compileModule(name: "monitor" | "algebra"): WebAssembly.Module {
  const code = readFileSync(createRequire(import.meta.url).resolve(`#dist/assembly/${name}.wasm`));
  try {
    return new WebAssembly.Module(code);
  } catch (error) {
    if (!/SIMD/i.test(String(error))) throw error;
    throw new UnsupportedCpu(
      "this CPU cannot run the monitor: it needs SSE4.1 on x86, or NEON on ARM. In a virtual machine, pass the host's CPU through",
    );
  }
}
