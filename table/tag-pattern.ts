/** A historian has no unit column: each tag or heading, such as "P-101.oil", names both the machine and the signal. */
import { InputError } from "../core/input-error.ts";
import { columnFinder } from "../core/names.ts";
import { neededNames, type TableOptions } from "./options.ts";

const WILDCARDS: Record<string, string> = { "{unit}": "(?<unit>.+?)", "{signal}": "(?<signal>.+)", "*": ".*" };

/** Undefined for a name that does not fit. */
export type TagSplitter = (name: string) => { readonly unit: string; readonly signal: string } | undefined;

/**
 * By a pattern such as "{unit}.{signal}", if there is one. A later file need not have the form of training, so a
 * monitor's pattern splits only the names that it turns into one of the monitor's.
 */
export function tagSplitter(options: TableOptions): TagSplitter | undefined {
  const { names = [], tagPattern: remembered } = options.monitor?.columns ?? {};
  const pattern = options.tagPattern ?? remembered;
  if (pattern === undefined) return undefined;
  if (pattern.split("{unit}").length !== 2 || pattern.split("{signal}").length !== 2) {
    throw new InputError('--tag-pattern takes {unit} and {signal} once each, as in "{unit}.{signal}"');
  }
  const source = pattern.replace(/\{unit\}|\{signal\}|[$()*+.?[\\\]^{|}]/g, (part) => WILDCARDS[part] ?? `\\${part}`);
  const form = new RegExp(`^${source}$`);
  const find = columnFinder([...new Set([...names, ...neededNames(options)])]);
  return (name) => {
    const { unit, signal } = form.exec(name)?.groups ?? {};
    const fits = signal && (options.tagPattern !== undefined || (find(signal) >= 0 && find(name) < 0));
    return fits ? { unit, signal } : undefined;
  };
}
