/** The forest as it stands, written out as channels: to be tried on the lives, or finished as a pool. */
import { claimName } from "../learning/names.ts";
import { measurePool } from "../logic/measure.ts";
import type { Channel, Pool, Quantity } from "../logic/syntax.ts";
import { calibrate } from "./estimate.ts";
import type { Forest } from "./forest.ts";
import type { Indices } from "./indices.ts";
import type { Lessons } from "./lessons.ts";
import { type Choice, chooseLevel, leadsOf, type Trigger, withLevel } from "./level.ts";
import { needed, weightedSum } from "./writing.ts";

/** The frames at the start of a life in which no alarm is raised, as a share of the time scale. */
const SETTLING = 0.2;
/** A round is only logged, so it is tried on no more lives than this. */
const REHEARSED_LIVES = 100;

export interface Wear extends Omit<Choice, "level"> {
  /** With the estimate, and one alarm. `firstAlarms` are of the fleet's lives. */
  readonly pool: Pool;
}

export class Draft {
  /** With the one of the alarm, and those beneath any view that a later tree may test. */
  readonly formulas: number;
  private readonly channels: Channel[];
  private readonly sum: string;

  constructor(
    private readonly lessons: Lessons,
    private readonly indices: Indices,
    forest: Forest,
    private readonly taken: Set<string>,
  ) {
    const { line, trees } = forest.write();
    const straight = this.channel("rul_line", line);
    // In one sum, the trees are looked up four at a time.
    const terms = trees.map((tree) => [1, { kind: "tree", tree }] as const);
    const sum = trees.length > 0 ? [this.channel("rul_sum", weightedSum(0, [[1, straight.name], ...terms]))] : [];
    this.sum = (sum[0] ?? straight).name;
    const channels = [...indices.channels, straight, ...sum];
    this.channels = needed(channels, [indices.age, this.sum]);
    this.formulas = 1 + measurePool({ signals: [], channels, bands: [], rules: [] }).formulas;
  }

  /** With an alarm on the sum itself, at its best level. */
  rehearse(): { leads: number[]; precise: boolean } {
    const { fleet, goal } = this.lessons;
    const whole = this.lessons.runs.filter(({ start }) => start === 0);
    const runs = whole.filter((_, at) => at % Math.ceil(whole.length / REHEARSED_LIVES) === 0);
    const { firstAlarms, precise } = chooseLevel(fleet, runs, this.channels, this.triggerOn(this.sum), goal);
    return {
      leads: leadsOf(
        runs.map(({ life }) => life),
        firstAlarms,
      ),
      precise,
    };
  }

  finish(): Wear {
    const { lessons } = this;
    const { lives, signals } = lessons.fleet;
    const calibration = calibrate(lessons, lessons.trace(this.channels, [this.sum])[0], this.indices.terms);
    const rul = this.channel("rul", calibration.estimate(this.sum));
    const ends = calibration.interval(rul.name);
    const [low, high] = [this.channel("rul_low", ends[0]), this.channel("rul_high", ends[1])];
    const channels = [...this.channels, rul, low, high];
    const whole = lives.map((life) => ({ life, start: 0, weight: 1 }));
    const runs = [...whole, ...lessons.runs.filter(({ start }) => start > 0)];
    const trigger = this.triggerOn(rul.name);
    const { level, firstAlarms, precise } = chooseLevel(lessons.fleet, runs, channels, trigger, lessons.goal);
    const pool: Pool = {
      signals,
      channels,
      bands: [],
      rules: [{ kind: "alarm", name: "wear", learned: true, formula: withLevel(trigger, level) }],
      estimate: { channel: rul.name, interval: [low.name, high.name] },
    };
    return { pool, firstAlarms: firstAlarms.subarray(0, lives.length), precise };
  }

  private triggerOn(estimate: string): Trigger {
    return { estimate, age: this.indices.age, settling: this.lessons.frames(SETTLING) };
  }

  private channel(name: string, value: Quantity): Channel {
    return { name: claimName(name, this.taken), value };
  }
}
