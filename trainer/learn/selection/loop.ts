/**
 * The warmup loop. Each round shows the proposers where the pool is late or early, and makes the change that most
 * lowers the cost for the false alarms that it spends. Rules that a change makes needless go with it, so that of
 * equally good pools the smallest is left.
 */
import { deviation, mean, shareInterval, sum } from "../../../core/statistics.ts";
import type { Fleet } from "../../data/fleet.ts";
import { measurePool } from "../../logic/syntax/measure.ts";
import { formulasOf, type Pool, partsOf } from "../../logic/syntax/syntax.ts";
import type { Round } from "../goal/goal.ts";
import { EMPTY_POOL } from "../pool/merge.ts";
import { gradeAt, type Leads, leadsOf, replayRules } from "./alarms.ts";
import type { Cost } from "./cost.ts";
import type { Candidate, Proposer, Room } from "./proposer.ts";
import { type Timing, timingsOf } from "./timing.ts";

/** A candidate, at the timing that it has in the pool. */
export interface Member extends Timing, Room {
  readonly candidate: Candidate;
}

interface Move {
  readonly members: readonly Member[];
  readonly leads: Leads;
  readonly merit: number;
}

export class Selection {
  members: readonly Member[];
  /** The deployed rules as they came. */
  readonly deployed: readonly Member[];
  private readonly timings = new Map<Candidate, Timing[]>();

  /**
   * The rules of the pool `from` are candidates that are already in. They may be timed anew, but never leave. `room`
   * is what is left beside them.
   */
  constructor(
    private readonly fleet: Fleet,
    readonly cost: Cost,
    private readonly room: Room,
    private readonly from: Pool = EMPTY_POOL,
  ) {
    this.deployed = replayRules(from, fleet).map((alarms, at) => {
      const pool = { ...from, rules: [from.rules[at]] };
      return {
        candidate: { pool, alarms },
        pool,
        alarms: cost.uncensored(alarms),
        handicap: 0,
        formulas: 0,
        indexTerms: 0,
      };
    });
    this.members = this.deployed;
  }

  get leads(): Leads {
    return this.leadsWith(this.members);
  }

  isDeployed({ candidate }: Pick<Member, "candidate">): boolean {
    return this.deployed.some((member) => member.candidate === candidate);
  }

  /** The deployed pool, with its rules and cautions as they are now timed. */
  deployedPool(): Pool {
    const pools = this.members.filter((member) => this.isDeployed(member)).map(({ pool }) => pool);
    const cautions = this.from.cautions?.map(
      (old, at) => pools.map((pool) => pool.cautions?.[at]).find((now) => now !== old) ?? old,
    );
    return { ...this.from, rules: pools.flatMap(({ rules }) => rules), ...(cautions && { cautions }) };
  }

  /** Until no change would clearly help. A deployed pool as it came is the first round. */
  run(proposers: readonly Proposer[], onRound?: (round: Round) => void): Round[] {
    const rounds: Round[] = [];
    const deployed = measurePool(this.from).formulas;
    for (let isFirst = this.deployed.length > 0; isFirst || this.improve(proposers); isFirst = false) {
      const leads = [...this.leads].flatMap((lead, life) => (this.cost.failed[life] ? Math.max(0, lead) : []));
      const formulas = deployed + sum(this.members.map((member) => member.formulas));
      rounds.push({ round: rounds.length + 1, formulas, meanLead: mean(leads), leadDeviation: deviation(leads) });
      onRound?.(rounds[rounds.length - 1]);
    }
    return rounds;
  }

  private improve(proposers: readonly Proposer[]): boolean {
    const { cost, members } = this;
    const standing = { leads: this.leads, room: this.roomBeside(members) };
    const spare = cost.spareBeside(standing.leads);
    let best: Move | undefined;
    for (const propose of [() => this.deployed.map(({ candidate }) => candidate), ...proposers]) {
      best = bestOf([best, ...propose(standing).map((candidate) => this.moveBy(candidate, spare))]);
      if (best && shareInterval(cost.onTimeOf(best.leads), cost.failures)[0] >= cost.settings.settled) break;
    }
    if (best) this.members = best.members;
    return best !== undefined;
  }

  /** The best that one more round could do with a candidate seen so far, were there no false-alarm budget. */
  unrestrained(): Leads | undefined {
    return bestOf([...this.timings.keys()].map((candidate) => this.moveBy(candidate, Number.POSITIVE_INFINITY)))?.leads;
  }

  /** Takes the candidate in, or times it anew, adding at most `spare` false alarms. */
  private moveBy(candidate: Candidate, spare: number): Move | undefined {
    const { cost, leads: before } = this;
    const others = this.members.filter((member) => member.candidate !== candidate);
    const beside = this.leadsWith(others);
    const timing = this.bestTiming(candidate, beside, spare + cost.falseAlarmsOf(before) - cost.falseAlarmsOf(beside));
    if (!timing) return undefined;
    const known = this.members.find((member) => member.candidate === candidate);
    const { formulas, indexTerms } = known ?? measurePool(timing.pool);
    const added = { ...timing, candidate, formulas, indexTerms };
    const members = this.withoutNeedless(
      known ? this.members.with(this.members.indexOf(known), added) : [...others, added],
      added,
    );
    const leads = this.leadsWith(members);
    const change = cost.changeBetween(before, leads);
    const merit = cost.meritOf(change, sizeOf(members) - sizeOf(this.members));
    // Any warning is better than none, however few the failures.
    const helps = this.members.length === 0 ? change.gain > 0 : change.clear && merit > 0;
    return helps && (known || this.roomBeside(members).formulas >= 0) ? { members, leads, merit } : undefined;
  }

  private bestTiming(candidate: Candidate, beside: Leads, spare: number): Timing | undefined {
    const timings = this.timings.get(candidate) ?? timingsOf(candidate, this.fleet, this.cost);
    this.timings.set(candidate, timings);
    const rated = timings.flatMap((timing) => {
      const { gain, falseAlarms } = this.cost.changeBy(timing.alarms, beside);
      const fits = falseAlarms <= spare && (!this.isDeployed({ candidate }) || this.keepsWarnings(timing, beside));
      return fits ? { timing, merit: gain - timing.handicap } : [];
    });
    return bestOf(rated)?.timing;
  }

  /** No failure that the deployed pool warned of may be missed, nor one that it warned of on time be late. */
  private keepsWarnings({ alarms }: Timing, beside: Leads): boolean {
    const [deployed, own] = [this.leadsWith(this.deployed), leadsOf(beside.length, [alarms])];
    return this.fleet.lives.every((life, at) => {
      const [old, now] = [deployed[at], Math.max(own[at], beside[at])].map((lead) =>
        gradeAt(life, lead, this.cost.goal),
      );
      return now === "missed" ? old === "missed" : now !== "late" || old !== "on time";
    });
  }

  private withoutNeedless(members: readonly Member[], added: Member): readonly Member[] {
    return members.reduceRight((kept, member) => {
      if (member === added || this.isDeployed(member)) return kept;
      const others = kept.filter((other) => other !== member);
      const change = this.cost.changeBetween(this.leadsWith(others), this.leadsWith(kept));
      return change.clear && this.cost.meritOf(change, sizeOf([member])) > 0 ? kept : others;
    }, members);
  }

  private roomBeside(members: readonly Member[]): Room {
    const left = (key: keyof Room) => this.room[key] - sum(members.map((member) => member[key]));
    return { formulas: left("formulas"), indexTerms: left("indexTerms") };
  }

  private leadsWith(members: readonly Member[]): Leads {
    return leadsOf(
      this.fleet.lives.length,
      members.map(({ alarms }) => alarms),
    );
  }
}

function sizeOf(members: readonly Member[]): number {
  return sum(
    members.map(({ pool, indexTerms }) => indexTerms + pool.rules.flatMap(formulasOf).flatMap(partsOf).length),
  );
}

/** The first of those with the greatest merit. */
function bestOf<Rated extends { merit: number }>(options: readonly (Rated | undefined)[]): Rated | undefined {
  return options.reduce((best, option) => (option && (!best || option.merit > best.merit) ? option : best), undefined);
}
