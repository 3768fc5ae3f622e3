/** Reads a config file: JSON, with comments and trailing commas. Each mistake is named by its key and line. */
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type { JSONPath, Node, ParseError } from "jsonc-parser";
import { safeParse } from "valibot";
import { InputError, type Place } from "../../core/input-error.ts";
import { readWhole } from "../../core/whole-file.ts";
import type { ConfigFile } from "./config.ts";
import { configSchema } from "./schema.ts";

// Importing CommonJS would load Node's export scanner, which costs megabytes.
const jsonc: typeof import("jsonc-parser") = createRequire(import.meta.url)("jsonc-parser");

const MAX_CONFIG_BYTES = 1 << 20;
const MAX_DEPTH = 32;

export function parseConfigFile(file: string): ConfigFile {
  if (statSync(file).size > MAX_CONFIG_BYTES) throw new InputError("a config file has at most 1 MiB", { file });
  const text = new TextDecoder().decode(readWhole(file));
  if (text.includes("\0")) throw new InputError("this is not UTF-8 text. Save it as UTF-8", { file });
  const placeAt = (offset: number): Place => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    return { file, line: lines.length, column: lines[lines.length - 1].length + 1 };
  };
  const tree = parseTree(text, placeAt);
  const result = safeParse(configSchema(dirname(file)), jsonc.getNodeValue(tree));
  if (result.success) return result.output;
  // A misspelt key explains a missing one, so it is told first.
  const issue = result.issues.find(({ expected }) => expected === "never") ?? result.issues[0];
  const path = (issue.path ?? []).map(({ key }) => key as string | number);
  const node = jsonc.findNodeAtLocation(tree, path) ?? jsonc.findNodeAtLocation(tree, path.slice(0, -1)) ?? tree;
  const { offset } = node.parent?.type === "property" ? node.parent : node;
  throw new InputError(`${keyName(path)}: ${issue.message}`, placeAt(offset));
}

function parseTree(text: string, placeAt: (offset: number) => Place): Node {
  const keysByDepth: Set<string>[] = [];
  const enter = (offset: number) => {
    if (keysByDepth.push(new Set()) > MAX_DEPTH) throw new InputError("this is nested too deeply", placeAt(offset));
  };
  const leave = () => void keysByDepth.pop();
  jsonc.visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onObjectProperty(key, offset) {
      const keys = keysByDepth[keysByDepth.length - 1];
      if (keys.has(key)) throw new InputError(`${key}: is given twice`, placeAt(offset));
      keys.add(key);
    },
  });
  const errors: ParseError[] = [];
  const tree = jsonc.parseTree(text, errors, { allowTrailingComma: true });
  if (tree && errors.length === 0) return tree;
  const [{ error, offset }] = errors;
  const words = jsonc.printParseErrorCode(error).replace(/\B[A-Z]/g, " $&");
  throw new InputError(`this is not JSON: ${words.toLowerCase()}`, placeAt(offset));
}

/** As in `sources[0].baud`. */
function keyName(path: JSONPath): string {
  const steps = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`));
  return steps.join("").slice(1) || "the config";
}
