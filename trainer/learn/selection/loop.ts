/**
 * The warmup loop. Each round shows the proposers where the pool is late or early, and makes the change that most
 * lowers the cost for the false alarms that it spends. Rules that a change makes needless go with it, so that of
 * equally good pools the smallest is left.
 */
import { deviation, mean, sum } from "../../../core/statistics.ts";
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

  /** The lives in which a member's alarm was left out, because its outcome is unknown. */
  get censored(): Set<number> {
    return new Set(this.members.flatMap(({ alarms }) => alarms.censored ?? []));
  }

  /** The members that were not deployed. */
  get added(): Member[] {
    return this.members.filter((member) => !this.isDeployed(member));
  }

  private isDeployed({ candidate }: Pick<Member, "candidate">): boolean {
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

  /**
   * Each group of proposers competes until no change would clearly help. A later group is asked only if the pool is
   * not yet settled. A deployed pool as it came is the first round.
   */
  run(groups: readonly (readonly Proposer[])[], onRound?: (round: Round) => void): Round[] {
    const rounds: Round[] = [];
    const log = () => {
      const leads = [...this.leads.filter((_, life) => this.cost.failed[life])].map((lead) => Math.max(0, lead));
      const formulas = measurePool(this.from).formulas + sum(this.members.map((member) => member.formulas));
      rounds.push({ round: rounds.length + 1, formulas, meanLead: mean(leads), leadDeviation: deviation(leads) });
      onRound?.(rounds[rounds.length - 1]);
    };
    if (this.deployed.length > 0) log();
    for (const proposers of groups) {
      while (this.improve(proposers)) log();
      if (this.cost.isSettled(this.leads)) break;
    }
    for (const member of this.members) this.slacken(member);
    return rounds;
  }

  /** Slack may spend the false alarms that no rule needed, and cost as much as a wait must save. */
  private slacken(member: Member): void {
    const { cost, members, leads } = this;
    const candidate = member.candidate.slacker;
    if (!candidate) return;
    const beside = this.leadsWith(members.filter((other) => other !== member));
    const timing = this.bestTiming(candidate, beside, cost.spareBeside(beside));
    if (!timing) return;
    const slackened = members.with(members.indexOf(member), { ...member, ...timing, candidate });
    const { gain } = cost.changeBetween(leads, this.leadsWith(slackened));
    if (-gain <= cost.settings.worthWaiting * cost.failures) this.members = slackened;
  }

  private improve(proposers: readonly Proposer[]): boolean {
    const { cost, leads } = this;
    const standing = { leads, room: this.roomBeside(this.members), isMined: this.members.every(isMined) };
    const allowed = Math.max(cost.allowed, cost.falseAlarmsOf(leads));
    let best = this.bestMove(this.candidates, allowed);
    for (const propose of proposers) {
      if (best && cost.isSettled(best.leads)) break;
      const fresh = propose(standing).filter((candidate) => !this.timings.has(candidate));
      const rival = this.bestMove(fresh, allowed);
      if (!best || !rival || this.mayDisplace(best, rival)) best = bestOf([best, rival]);
    }
    if (best) this.members = best.members;
    return best !== undefined;
  }

  /** The best of many patterns beats wear a little by chance, so it must do so clearly, or spare false alarms. */
  private mayDisplace({ members, leads }: Move, rival: Move): boolean {
    const { clear, falseAlarms } = this.cost.changeBetween(leads, rival.leads);
    return members.every(isMined) || clear || falseAlarms < 0;
  }

  /** The best that one more round could do, were there no false-alarm budget. */
  unrestrained(): Leads | undefined {
    return this.bestMove(this.candidates, Infinity)?.leads;
  }

  /** All that were ever proposed or deployed. */
  private get candidates(): Candidate[] {
    return [...new Set([...this.deployed.map(({ candidate }) => candidate), ...this.timings.keys()])];
  }

  /** A candidate may join the pool or be timed anew in it, or take the place of all that was chosen so far. */
  private bestMove(candidates: readonly Candidate[], allowed: number): Move | undefined {
    const kept = this.members.filter((member) => this.isDeployed(member));
    const bases = kept.length < this.members.length ? [this.members, kept] : [kept];
    return bestOf(candidates.flatMap((candidate) => bases.map((base) => this.moveBy(candidate, base, allowed))));
  }

  private moveBy(candidate: Candidate, base: readonly Member[], allowed: number): Move | undefined {
    const { cost } = this;
    const known = base.find((member) => member.candidate === candidate);
    const beside = this.leadsWith(base.filter((member) => member !== known));
    const timing = this.bestTiming(candidate, beside, allowed - cost.falseAlarmsOf(beside));
    if (!timing) return undefined;
    const { formulas, indexTerms } = known ?? measurePool(timing.pool);
    const added = { ...timing, candidate, formulas, indexTerms };
    const members = this.withoutNeedless(known ? base.with(base.indexOf(known), added) : [...base, added], added);
    const leads = this.leadsWith(members);
    const change = cost.changeBetween(this.leads, leads);
    const merit = cost.meritOf(change, sizeOf(members) - sizeOf(this.members));
    // Any warning is better than none, however few the failures.
    const helps = this.members.length === 0 ? change.gain > 0 : change.clear && merit > 0;
    const fits = known || this.fits(members, added);
    return helps && fits ? { members, leads, merit } : undefined;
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

  /** A deployed pool may be past its index terms already, which does not keep out a rule that has none. */
  private fits(members: readonly Member[], added: Member): boolean {
    const { formulas, indexTerms } = this.roomBeside(members);
    return formulas >= 0 && (indexTerms >= 0 || added.indexTerms === 0);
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

export function isMined({ pool }: Member): boolean {
  return pool.rules[0].part === "patterns";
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
