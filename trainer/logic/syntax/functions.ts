/** The functions that channels are made of. All are causal: they see this life up to this frame. */
import { MAX_BIT, MAX_INCREASE_FRAMES, MAX_PAST_FRAMES, MAX_REGIMES } from "../../../assembly/layout.ts";
import { counted } from "../../../core/wording.ts";
import type { Argument } from "./syntax.ts";

/** `value` is any quantity, `frames` a whole number from 1, `bit` one from 0, and `list` a list of numbers. */
export type Parameter = "value" | "number" | "frames" | "bit" | "list" | "sum";

export interface Signature {
  readonly parameters: readonly Parameter[];
  /** The parameters repeat as a group, once or more. */
  readonly repeats?: boolean;
  /** In plain English; `$1` stands for the first argument. */
  readonly meaning: string;
  /** If the last parameter may be left out, what it adds to the meaning. */
  readonly optionally?: string;
}

export const FUNCTIONS: ReadonlyMap<string, Signature> = new Map<string, Signature>([
  ["age", { parameters: [], meaning: "the number of frames seen in this life" }],
  ["smooth", { parameters: ["value", "frames"], meaning: "$1 smoothed over about $2 frames" }],
  ["average", { parameters: ["value", "frames"], meaning: "the mean of $1 over the last $2 frames" }],
  ["trend", { parameters: ["value", "frames"], meaning: "the rise of $1 per frame over about $2 frames" }],
  ["increase", { parameters: ["value", "frames"], meaning: "the rise of $1 in the last $2 frames" }],
  ["baseline", { parameters: ["value", "frames"], meaning: "the mean of $1 over its first $2 frames" }],
  [
    "despike",
    {
      parameters: ["value", "number", "number", "number", "number"],
      meaning: "$1 without lone readings that jump by more than $2 or lie outside $3 to $4",
      optionally: ", which count as $5",
    },
  ],
  ["within", { parameters: ["value", "number", "number"], meaning: "$1 taken as missing outside $2 to $3" }],
  ["regime", { parameters: ["value", "number", "list"], repeats: true, meaning: "the nearest operating regime" }],
  ["normalise", { parameters: ["value", "value", "list", "list"], meaning: "$1 in deviations from its usual value" }],
  ["index", { parameters: ["sum"], meaning: "$1 with the other terms making up for a missing one" }],
  ["curve", { parameters: ["value", "list", "list"], meaning: "$1 mapped along a curve that takes $2 to $3" }],
  ["product", { parameters: ["value", "value"], meaning: "$1 times $2" }],
  ["ratio", { parameters: ["value", "value"], meaning: "$1 divided by $2" }],
  ["min", { parameters: ["value", "value"], meaning: "the lesser of $1 and $2" }],
  ["max", { parameters: ["value", "value"], meaning: "the greater of $1 and $2" }],
  ["clamp", { parameters: ["value", "value", "value"], meaning: "$1 kept within $2 to $3" }],
  ["shrink", { parameters: ["value", "value"], meaning: "$1 taken $2 nearer to zero" }],
  ["mod", { parameters: ["value", "value"], meaning: "what is left of $1 after whole multiples of $2" }],
  ["sqrt", { parameters: ["value"], meaning: "the square root of $1" }],
  ["log", { parameters: ["value"], meaning: "the natural logarithm of $1" }],
  ["bit", { parameters: ["value", "bit"], meaning: "bit $2 of $1" }],
  ["bits", { parameters: ["value", "bit", "bit"], meaning: "the number in bits $2 to $3 of $1" }],
  ["abs", { parameters: ["value"], meaning: "the size of $1" }],
  ["otherwise", { parameters: ["value", "value"], meaning: "$1, or $2 where that is missing" }],
]);

/** What one of `FUNCTIONS` takes at this position. */
export function parameterOf(name: string, position: number): Parameter {
  const { parameters } = FUNCTIONS.get(name) as Signature;
  return parameters[position % parameters.length];
}

/** What is wrong with a call of one of `FUNCTIONS`, if anything. */
export function checkArguments(name: string, inputs: readonly Argument[]): string | undefined {
  const { parameters, repeats, optionally } = FUNCTIONS.get(name) as Signature;
  const usage = `${name}(${parameters.join(", ")}${repeats ? ", ..." : optionally ? "?" : ""})`;
  const fits = repeats
    ? inputs.length > 0 && inputs.length % parameters.length === 0
    : inputs.length === parameters.length || (optionally && inputs.length === parameters.length - 1);
  if (!fits) return `${usage} cannot take ${counted(inputs.length, "argument")}`;
  const mostFrames = name === "increase" || name === "average" ? MAX_INCREASE_FRAMES : MAX_PAST_FRAMES;
  for (const [position, input] of inputs.entries()) {
    const wanted = unmet(parameterOf(name, position), input, mostFrames);
    if (wanted) return `argument ${position + 1} of ${usage} must be ${wanted}`;
  }
  const lists = inputs.flatMap((input) => (input.kind === "list" ? [input.values] : []));
  if (lists.some((list) => list.length !== lists[0].length)) return `the lists of ${usage} must be equally long`;
  if (name === "curve" && lists[0].some((x, at) => x <= lists[0][at - 1]))
    return `the first list of ${usage} must rise`;
  if (name === "regime" && lists[0].length > MAX_REGIMES) return `${usage} takes at most ${MAX_REGIMES} centres`;
  const [low, high] = inputs
    .slice(name === "despike" ? 2 : 1)
    .map((input) => (input.kind === "number" ? input.value : Number.NaN));
  if (["within", "despike", "clamp", "bits"].includes(name) && low > high)
    return `${usage} takes the lower limit first`;
  return undefined;
}

const HIGHER_BITS = 'give a higher bit its own signal, with "bit" in the register map or the gateway\'s config';

function unmet(parameter: Parameter, input: Argument, mostFrames: number): string | false {
  switch (parameter) {
    case "value":
      return input.kind === "list" && "a value, not a list";
    case "number":
      return input.kind !== "number" && "a number";
    case "sum":
      return input.kind !== "sum" && "a weighted sum";
    case "list":
      return (input.kind !== "list" || input.values.length === 0) && "a list of numbers, as in [1, 2]";
    case "frames":
      return !isWhole(input, 1, mostFrames) && `a whole number of frames from 1 to ${mostFrames}`;
    case "bit":
      return !isWhole(input, 0, MAX_BIT) && `a bit's number from 0, the lowest, to ${MAX_BIT} (${HIGHER_BITS})`;
  }
}

function isWhole(input: Argument, least: number, most: number): boolean {
  return input.kind === "number" && Number.isInteger(input.value) && input.value >= least && input.value <= most;
}
