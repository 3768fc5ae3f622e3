/** The functions that channels are made of. All are causal: they see this life up to this frame. */

/** `value` is any quantity, `frames` a whole number from 1, `list` a list of numbers and `sum` a weighted sum. */
export type Parameter = "value" | "number" | "frames" | "list" | "sum";

export interface Signature {
  readonly parameters: readonly Parameter[];
  /** The parameters repeat as a group, once or more. */
  readonly repeats?: boolean;
  /** In plain English; `$1` stands for the first argument. */
  readonly meaning: string;
}

export const FUNCTIONS: ReadonlyMap<string, Signature> = new Map<string, Signature>([
  ["age", { parameters: [], meaning: "the number of frames seen in this life" }],
  ["smooth", { parameters: ["value", "frames"], meaning: "$1 smoothed over about $2 frames" }],
  ["trend", { parameters: ["value", "frames"], meaning: "the rise of $1 per frame over about $2 frames" }],
  ["increase", { parameters: ["value", "frames"], meaning: "the rise of $1 in the last $2 frames" }],
  ["baseline", { parameters: ["value", "frames"], meaning: "the mean of $1 over its first $2 frames" }],
  [
    "despike",
    {
      parameters: ["value", "number", "number", "number"],
      meaning: "$1 without lone readings that jump by more than $2 or lie outside $3 to $4",
    },
  ],
  ["within", { parameters: ["value", "number", "number"], meaning: "$1, taken as missing outside $2 to $3" }],
  ["regime", { parameters: ["value", "number", "list"], repeats: true, meaning: "the nearest operating regime" }],
  [
    "normalise",
    { parameters: ["value", "value", "list", "list"], meaning: "$1 in deviations from what is usual in $2" },
  ],
  ["index", { parameters: ["sum"], meaning: "$1, where the other terms make up for a missing one" }],
  ["curve", { parameters: ["value", "list", "list"], meaning: "$1 read off a line that takes $2 to $3" }],
  ["product", { parameters: ["value", "value"], meaning: "$1 times $2" }],
  ["ratio", { parameters: ["value", "value"], meaning: "$1 divided by $2" }],
  ["min", { parameters: ["value", "value"], meaning: "the lesser of $1 and $2" }],
  ["max", { parameters: ["value", "value"], meaning: "the greater of $1 and $2" }],
  ["abs", { parameters: ["value"], meaning: "the size of $1" }],
  ["otherwise", { parameters: ["value", "value"], meaning: "$1, or $2 where that is missing" }],
]);
