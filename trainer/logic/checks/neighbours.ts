/** Which rules test the same signals or channels. The others have nothing to say about each other. */
import { formulasOf, namesIn, type Rule } from "../syntax/syntax.ts";

export class Neighbours {
  private readonly positions: Map<Rule, number>;
  private readonly readers = new Map<string, number[]>();

  constructor(private readonly rules: readonly Rule[]) {
    this.positions = new Map(rules.map((rule, position) => [rule, position]));
    for (const [rule, position] of this.positions) {
      for (const name of namesIn(formulasOf(rule))) {
        if (!this.readers.has(name)) this.readers.set(name, []);
        this.readers.get(name)?.push(position);
      }
    }
  }

  testing(names: Iterable<string>): Rule[] {
    return this.among(names, () => true);
  }

  of(rule: Rule): Rule[] {
    return this.among(namesIn(formulasOf(rule)), (other) => this.rules[other] !== rule);
  }

  before(rule: Rule): Rule[] {
    const position = this.positions.get(rule) ?? 0;
    return this.among(namesIn(formulasOf(rule)), (other) => other < position);
  }

  after(rule: Rule): Rule[] {
    const position = this.positions.get(rule) ?? 0;
    return this.among(namesIn(formulasOf(rule)), (other) => other > position);
  }

  private among(names: Iterable<string>, wanted: (position: number) => boolean): Rule[] {
    const positions = [...names].flatMap((name) => this.readers.get(name)?.filter(wanted) ?? []);
    return [...new Set(positions)].map((position) => this.rules[position]);
  }
}
