/** Works out the cues and gauges by which a gateway tells an alarm in terms of sensors. */
import type { Clues, Complaint, Cue, Gauge, Lookback, Suspect } from "../../host/runtime/account/clues.ts";
import { WHOLE_LIFE } from "../../host/runtime/account/clues.ts";
import { eventTest, predicateInEnglish } from "../logic/rendering/english-atom.ts";
import { complaintOf, symptomOf } from "../logic/rendering/english-normal.ts";
import { type Glossary, glossaryOf } from "../logic/rendering/glossary.ts";
import { type Influence, influencesOn } from "../logic/rendering/influence.ts";
import { type Atom, type Formula, isFuture, operandsOf, type Rule } from "../logic/syntax/syntax.ts";
import type { Assembled } from "./assemble.ts";
import { type Literal, type NodeId, not } from "./graph.ts";
import type { LoweredPool } from "./lower.ts";
import type { Scope } from "./scope.ts";

/** A condition, as it stands when it helps its rule to fire. */
export interface Stated {
  readonly formula: Formula;
  readonly holds: boolean;
  readonly rule: Rule;
}

/** An atom, the way round that it counts, and how many frames back. */
type Place = readonly [atom: Atom, holds: boolean, nearest: number, furthest: number];

/** More sensors than this are not weighed against each other at an alarm. */
const MOST_SUSPECTS = 32;

function placesIn(formula: Formula, holds: boolean, nearest: number, furthest: number): Place[] {
  const places: Place[] = [];
  const waiting: [Formula, boolean, number, number][] = [[formula, holds, nearest, furthest]];
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    const [part, wanted, near, far] = next;
    if ("name" in part) places.push([part, wanted, near, far]);
    for (const [position, operand] of [...operandsOf(part).entries()].reverse()) {
      const [from, to] = lagsOf(part, position);
      waiting.push([operand, wanted !== isTurned(part, position), near + from, Math.min(WHOLE_LIFE, far + to)]);
    }
  }
  return places;
}

function isTurned(formula: Formula, position: number): boolean {
  if (formula.kind === "count") return formula.comparison.startsWith("<");
  return formula.kind === "not" || (formula.kind === "implies" && position === 0);
}

/** How far back an operator looks at one of its operands. A future one stays within its window, or its life. */
function lagsOf(formula: Formula, position: number): [number, number] {
  if (formula.kind === "previously") return [1, 1];
  if (formula.kind === "window") return [0, formula.frames - 1];
  if (isFuture(formula) || !["once", "historically", "count", "since"].includes(formula.kind)) return [0, 0];
  const { from = 0, to = WHOLE_LIFE } = ("bounds" in formula && formula.bounds) || {};
  return formula.kind === "since" && position === 0 ? [0, Math.max(0, to - 1)] : [from, to];
}

/** Its literals and places are the graph's, until `describe` is given the table. */
export class ClueFinder {
  private readonly glossary: Glossary;
  private readonly positions: Map<string, number>;
  private readonly expectations: Map<string, string>;
  private readonly gauges = new Map<string, { position: number; gauge: Gauge }>();
  private readonly cues = new Map<string, { position: number; cue: Cue }>();
  private readonly lookbacks: Lookback[][];
  private readonly judged: number[][];
  private readonly complaints: (Complaint | null)[];

  constructor(
    private readonly lowered: LoweredPool,
    conditions: readonly Stated[],
  ) {
    const { pool } = lowered;
    this.glossary = glossaryOf(pool);
    this.positions = new Map(pool.signals.map(({ name }, position) => [name, position]));
    this.expectations = new Map(pool.expectations?.map(({ signal, channel }) => [signal, channel]));
    this.lookbacks = conditions.map((condition) => this.lookbacksOf(condition));
    this.complaints = conditions.map(({ formula, rule: { judges } }) => {
      const symptom = judges === undefined ? undefined : symptomOf(formula, judges, this.glossary);
      return symptom
        ? { words: complaintOf(symptom), average: symptom.kind === "drift" ? symptom.test.name : undefined }
        : null;
    });
    this.judged = pool.rules.map(({ judges }) => (judges === undefined ? [] : this.judgedGauges(judges)));
  }

  get literals(): Literal[] {
    return [...this.cues.values()].map(({ cue }) => cue.literal);
  }

  describe({ table, literalOf }: Assembled): Clues {
    return {
      gauges: [...this.gauges.values()].map(({ gauge }) => ({
        ...gauge,
        at: gauge.at === undefined ? undefined : table.placeOf(gauge.at as NodeId),
      })),
      cues: [...this.cues.values()].map(({ cue }) => ({ ...cue, literal: literalOf(cue.literal) })),
      lookbacks: this.lookbacks,
      judged: this.judged,
      complaints: this.complaints,
    };
  }

  private lookbacksOf({ formula, holds, rule }: Stated): Lookback[] {
    if (rule.judges !== undefined) return [];
    return placesIn(formula, holds, 0, rule.kind === "require" ? WHOLE_LIFE : 0).flatMap(
      ([atom, wanted, nearest, furthest]) => {
        const cue = this.cueFor(atom, wanted, rule);
        return cue === undefined ? [] : [{ cue, nearest, furthest }];
      },
    );
  }

  /** None for a learned test of age alone, which only lets a rule settle. */
  private cueFor(atom: Atom, holds: boolean, rule: Rule): number | undefined {
    const life = this.lowered.lifeOf(rule);
    const literal = holds ? life.literalOf(atom) : not(life.literalOf(atom));
    const key = `${literal} ${rule.part} ${atom.name}`;
    const found = this.cues.get(key);
    if (found) return found.position;
    const { words, signal, isScore } = this.glossary.meaningOf(atom.name);
    const suspects = this.suspectsOf(atom, holds, rule, life);
    if (rule.learned && suspects.length === 0) return undefined;
    const comes = eventTest(atom, holds, this.glossary);
    const isEquality = atom.kind === "category" || (atom.kind === "compare" && /^[=!]=$/.test(atom.comparison));
    const isAbsence = comes === undefined ? isEquality && (atom.comparison === "!=") === holds : !comes;
    const isEvent = comes ?? signal?.categories?.includes("");
    const cue: Cue = {
      literal,
      ...(!isScore && {
        subject: words,
        predicate: comes ? undefined : predicateInEnglish(atom, holds, this.glossary),
      }),
      kind: isAbsence ? "absence" : isEvent ? "event" : "state",
      isReading: (!isScore && signal !== undefined && suspects.length === 1) || undefined,
      suspects,
    };
    return this.cues.set(key, { position: this.cues.size, cue }).size - 1;
  }

  private suspectsOf(atom: Atom, holds: boolean, rule: Rule, life: Scope): Suspect[] {
    const comparison = atom.kind === "compare" ? atom.comparison : "==";
    const toward = comparison.startsWith("<") === holds ? -1 : 1;
    const weightOf = ([, { slope, normal }]: [string, Influence]) => Math.abs(slope) * (normal?.deviation ?? 1);
    return [...influencesOn({ kind: "name", name: atom.name }, this.glossary)]
      .filter(([name, { slope }]) => this.glossary.meaningOf(name).signal && Number.isFinite(slope) && slope !== 0)
      .sort((one, other) => weightOf(other) - weightOf(one))
      .slice(0, MOST_SUSPECTS)
      .map(([name, { slope, eitherWay, normal }]) => ({
        gauge: normal ? this.gaugeIn(name, normal, life) : this.gaugeOf(name, !rule.learned),
        slope: Number((toward * slope).toPrecision(3)),
        eitherWay: eitherWay || /^[=!]=$/.test(comparison) || undefined,
      }));
  }

  /** The judged signal, and the sensors in its equation. */
  private judgedGauges(judges: string): number[] {
    const channel = this.expectations.get(judges);
    const terms = channel === undefined ? [] : [...influencesOn({ kind: "name", name: channel }, this.glossary).keys()];
    const sensors = terms.filter(
      (name) =>
        name !== judges && this.glossary.meaningOf(name).signal?.context !== true && this.expectations.has(name),
    );
    return [judges, ...sensors].map((name) => this.gaugeOf(name, true));
  }

  /** Wear moves related sensors together, so an equation in the others would excuse it. It goes by the regime alone. */
  private gaugeIn(name: string, { values, regime }: NonNullable<Influence["normal"]>, life: Scope): number {
    const at = regime.kind === "name" ? life.named(regime.name) : undefined;
    return this.addGauge(
      name,
      at,
      values.map((value) => Number(value.toPrecision(7))),
    );
  }

  private gaugeOf(name: string, byEquation: boolean): number {
    const channel = byEquation ? this.expectations.get(name) : undefined;
    if (channel !== undefined) return this.addGauge(name, this.lowered.lifeOf({}).named(channel));
    const { usual, event, categories, ageOf, fixed } = this.glossary.signals.get(name) ?? {};
    const quiet = event !== undefined ? 0 : categories?.includes("") ? categories.indexOf("") : undefined;
    const normal = ageOf !== undefined || fixed ? undefined : (quiet ?? usual);
    return this.addGauge(name, undefined, normal === undefined ? undefined : [normal]);
  }

  private addGauge(name: string, at?: NodeId, normals?: readonly number[]): number {
    const gauge = { signal: this.positions.get(name) as number, at, normals };
    const key = JSON.stringify(gauge);
    const found = this.gauges.get(key) ?? { position: this.gauges.size, gauge };
    this.gauges.set(key, found);
    return found.position;
  }
}
