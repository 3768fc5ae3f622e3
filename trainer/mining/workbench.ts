/** All that the miner prepares once for a fleet. */
import type { Fleet } from "../data/fleet.ts";
import type { Goal } from "../learning/learner.ts";
import { type Conditioned, conditionSignals } from "./conditioning.ts";
import { excerptsOf, Sample } from "./sample.ts";
import { Search } from "./search.ts";
import { timeScales, type Vocabulary, vocabularyOf } from "./vocabulary.ts";

const SEARCHED_FRAMES = 200_000;
const JUDGED_FRAMES = 2_000_000;

export interface Workbench {
  readonly goal: Goal;
  readonly channels: readonly Conditioned[];
  readonly vocabulary: Vocabulary;
  /** A small sample to search, and a large one to choose by. */
  readonly searched: Sample;
  readonly judged: Sample;
  readonly search: Search;
}

export function workbenchFor(fleet: Fleet, goal: Goal): Workbench {
  const time = timeScales(fleet, goal.lead);
  const many = excerptsOf(fleet, goal, { frames: JUDGED_FRAMES, lifeFrames: Number.POSITIVE_INFINITY });
  const lifeFrames = Math.max(SEARCHED_FRAMES / 64, 16 * goal.lead);
  const few = excerptsOf(fleet, goal, { frames: SEARCHED_FRAMES, lifeFrames });
  const channels = conditionSignals({ ...fleet, lives: many }, time.spans.slice(1));
  const judged = new Sample(fleet, many, channels);
  const isAll = few.length === many.length && few.every(({ cut }) => cut === 0);
  const searched = isAll ? judged : new Sample(fleet, few, channels);
  const vocabulary = vocabularyOf(searched.fleet, channels, searched.columns, time);
  return { goal, channels, vocabulary, searched, judged, search: new Search(searched.truths, vocabulary) };
}
