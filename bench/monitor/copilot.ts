/** Copilot, the fastest peer, in its fastest encoding: each operator a shift register, compiled by `gcc -O3`. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Pool } from "../../trainer/logic/syntax/syntax.ts";
import { type Step, stepsOf } from "./straight-line.ts";
import type { Workload } from "./workload.ts";

export function hasCopilot(): boolean {
  return spawnSync("ghc-pkg", ["latest", "copilot-c99"]).status === 0 && spawnSync("gcc", ["--version"]).status === 0;
}

function haskellFor({ formula, operands, mask }: Step, position: number, pool: Pool): string {
  const [p, q] = operands.map((operand) => `v${operand}`);
  const register = (next: string, test: string) =>
    `r${position} ${test}\nr${position} = (${next}) .&. ${mask}\nb${position} = ([0] ++ r${position}) * (2 :: Stream Word32)`;
  switch (formula.kind) {
    case "compare": {
      const signal = pool.signals.findIndex(({ name }) => name === formula.name);
      return `(extern "x${signal}" Nothing :: Stream Float) ${formula.comparison} (${formula.value})`;
    }
    case "not":
      return `not ${p}`;
    case "and":
      return `${p} && ${q}`;
    case "or":
      return `${p} || ${q}`;
    case "implies":
      return `not ${p} || ${q}`;
    case "since":
      return register(`b${position} * word ${p} .|. word ${q}`, "/= 0");
    default:
      return register(`b${position} .|. word ${p}`, formula.kind === "once" ? "/= 0" : `== ${mask}`);
  }
}

function specification(pool: Pool): string {
  const { steps, verdicts } = stepsOf(pool);
  const word = verdicts.map((verdict, rule) => `word v${verdict} * ${2 ** rule}`).join(" .|. ");
  return `import Language.Copilot
import Copilot.Compile.C99
import Prelude ((>>=))
word :: Stream Bool -> Stream Word32
word = cast
${steps.map((step, position) => `v${position} = ${haskellFor(step, position, pool)}`).join("\n")}
main = reify (trigger "verdicts" true [arg (${word})]) >>= compile "monitor"
`;
}

/** Writes the first pass's verdicts, and prints the least nanoseconds a frame of two passes. */
function harness(width: number, frameCount: number): string {
  const signals = Array.from({ length: width }, (_, signal) => signal);
  return `#include <stdint.h>
#include <stdio.h>
#include <time.h>
${signals.map((signal) => `float x${signal};`).join(" ")}
static float frames[${frameCount}][${width}];
static uint32_t rules[${frameCount}], *next;
void verdicts(uint32_t word) { *next++ = word; }
#include "monitor.c"
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec * 1e9 + t.tv_nsec; }
int main(void) {
  if (fread(frames, sizeof frames, 1, stdin) != 1) return 1;
  double least = 1e30;
  for (int pass = 0; pass < 2; pass++) {
    double began = now();
    next = rules;
    for (int frame = 0; frame < ${frameCount}; frame++) {
      ${signals.map((signal) => `x${signal} = frames[frame][${signal}];`).join(" ")}
      step();
    }
    double took = now() - began;
    if (took < least) least = took;
    if (pass == 0) fwrite(rules, sizeof rules, 1, fopen("rules.bin", "wb"));
  }
  printf("%f", least / ${frameCount});
}
`;
}

export interface Copilot {
  readonly rules: Uint32Array;
  /** The least nanoseconds a frame so far, timed inside the C program. */
  frameNs: number;
  /** Runs it once more, so that it can take turns with its rivals. */
  time(): void;
}

export function buildCopilot({ pool, frames }: Workload): Copilot {
  const cwd = mkdtempSync(join(tmpdir(), "forewarn-copilot-"));
  process.once("exit", () => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "Spec.hs"), specification(pool));
  writeFileSync(join(cwd, "main.c"), harness(pool.signals.length, frames.length / pool.signals.length));
  execFileSync("runghc", ["Spec.hs"], { cwd });
  execFileSync("gcc", ["-O3", "main.c", "-o", "main"], { cwd });
  const measure = () => Number(execFileSync(join(cwd, "main"), { cwd, input: frames, encoding: "utf8" }));
  const copilot: Copilot = {
    frameNs: measure(),
    rules: new Uint32Array(new Uint8Array(readFileSync(join(cwd, "rules.bin"))).buffer),
    time() {
      copilot.frameNs = Math.min(copilot.frameNs, measure());
    },
  };
  return copilot;
}
