/**
 * A topic filter, and what a topic that matches it says. `{unit}` and `{signal}` are wildcards that name their level.
 * Without them, the last level of a single value's topic is its signal, and the other wildcards are the unit.
 */
import { InputError } from "../../core/input-error.ts";

const UNIT = "{unit}";
const SIGNAL = "{signal}";
const ONE_LEVEL = ["+", UNIT, SIGNAL];

export class Topics {
  /** As the broker takes it. */
  readonly filter: string;
  readonly namesSignal: boolean;
  readonly namesUnit: boolean;
  private readonly pattern: readonly string[];

  constructor(pattern: string | undefined) {
    if (!pattern) throw new InputError("mqtt needs a topic, such as plant/{unit} or plant/{unit}/{signal}");
    this.pattern = pattern.split("/");
    const isSound = (level: string, at: number) =>
      ONE_LEVEL.includes(level) || (level === "#" ? at === this.pattern.length - 1 : !/[+#{}\0]/.test(level));
    if (!this.pattern.every(isSound)) {
      throw new InputError(
        `in the topic ${pattern}, +, ${UNIT} and ${SIGNAL} must each be a whole level, and # the last`,
      );
    }
    this.filter = this.pattern.map((level) => (ONE_LEVEL.includes(level) ? "+" : level)).join("/");
    this.namesUnit = this.pattern.includes(UNIT);
    this.namesSignal = this.pattern.includes(SIGNAL);
  }

  /** `isSingle` says that the message holds one signal's value. A name is undefined if the topic has none. */
  read(topic: string, isSingle: boolean): { unit?: string; signal?: string } {
    const levels = topic.split("/");
    const roles = this.rolesOf(levels.length, isSingle);
    const joined = (role: string, mark: string) => levels.filter((_, at) => roles[at] === role).join(mark) || undefined;
    return { unit: joined(UNIT, "/"), signal: joined(SIGNAL, ".") };
  }

  /** The topic that `read` takes back. */
  write(unit: string, signal?: string): string {
    const roles = this.rolesOf(this.pattern.length, signal !== undefined);
    const names: Record<string, string | undefined> = { [UNIT]: unit, [SIGNAL]: signal };
    return roles.map((role) => (names[role] ?? role).replace(/[+#/]/g, "_")).join("/");
  }

  private rolesOf(count: number, isSingle: boolean): string[] {
    const { pattern } = this;
    let roles = Array.from({ length: count }, (_, at) => pattern[at] ?? "#");
    const cast = (from: readonly string[], to: string) => {
      if (!roles.includes(to)) roles = roles.map((role) => (from.includes(role) ? to : role));
    };
    if (pattern.at(-1) === "#") cast(["+"], UNIT);
    if (isSingle && roles.includes(UNIT)) cast(["+", "#"], SIGNAL);
    if (isSingle && !roles.includes(SIGNAL)) roles[roles.findLastIndex((role) => role !== UNIT)] = SIGNAL;
    cast(["+", "#"], UNIT);
    return roles;
  }
}
