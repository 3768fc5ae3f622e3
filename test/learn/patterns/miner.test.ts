import { describe, expect, test } from "vitest";
import { burst, persistence, plantedRule, plantFleet, sequence, unanswered } from "../../../bench/support/planted.ts";
import { seeded } from "../../../core/random.ts";
import { Monitor } from "../../../host/runtime/monitor.ts";
import { compile } from "../../../trainer/compiler/compile.ts";
import { learnFleet } from "../../../trainer/learn/warmup.ts";
import { checkPool } from "../../../trainer/logic/checks/checks.ts";
import { parsePool } from "../../../trainer/logic/syntax/parse.ts";
import { printFormula, printPool } from "../../../trainer/logic/syntax/print.ts";
import { formulasOf } from "../../../trainer/logic/syntax/syntax.ts";
import { firstAlarms } from "../../../trainer/scoring/leads.ts";
import { summarise } from "../../../trainer/scoring/summary.ts";
import { parseFormula } from "../../logic/formulas.ts";

const goal = { lead: 10, horizon: 20, falseAlarms: 0.01, maxFormulas: 32, seed: 1 };
const usual = { form: "category", delay: [8, 12], failures: 50, survivors: 0, seed: 1 };

const [run, pause] = ["A", ""].map((event) => (frames) => Array(frames).fill(event));
const afterRun = {
  span: 8,
  hit: (draw) => [...run(5), ...pause(draw(0, 5)), "B"],
  nearMiss: (draw) => [...(draw(0, 1) ? [...run(draw(2, 4)), ...pause(draw(0, 5))] : [...run(5), ...pause(9)]), "B"],
};

/** Only the mined rules are tried, so that neither wear nor the net can stand in for them. */
function learn(fleet, wanted = goal) {
  const learned = learnFleet(fleet, wanted);
  checkPool(parsePool(printPool(learned.pool)));
  const rules = learned.pool.rules.filter(({ part }) => part === "patterns");
  const monitor = Monitor.loadSync(compile({ ...learned.pool, rules, cautions: [] }));
  const texts = rules.flatMap(formulasOf).map(printFormula);
  return {
    monitor,
    texts,
    warnings: learned.warnings,
    scoreOn: (unseen) => summarise(firstAlarms(monitor, unseen), wanted),
  };
}

const withLives = (fleet, change) => ({ ...fleet, lives: fleet.lives.map(change) });

function withBlanks(fleet) {
  const random = seeded(1);
  const blanked = (value) => (random() < 0.03 ? Number.NaN : value);
  return withLives(fleet, (life) => ({ ...life, frames: life.frames.map(blanked) }));
}

describe("planted causes", () => {
  test.each([
    ["category", sequence(8)],
    ["flags", persistence(9)],
    ["category", burst(4, 15)],
    ["flags", unanswered(6)],
  ])("the printed rule is the planted one, as %s (%#)", (form, plant) => {
    const planting = { ...usual, form, plants: [plant] };
    const printed = learn(plantFleet(planting)).texts.map((text) => text.replaceAll("_clean", ""));
    const planted = printFormula(parseFormula(plantedRule(planting, 0)));
    const withoutDenials = (text) =>
      text.replace(/!\((\w+) == "/, '($1 != "').replace(/!\((\w+) == 1|\((\w+) != 1/, "($1$2 == 0");
    expect(printed.map(withoutDenials)).toEqual([withoutDenials(planted)]);
  });

  test.each([
    ["peaks of noisy signals, with survivors", { form: "peaks", plants: [sequence(6)], survivors: 40 }],
    ["counters, long before the wanted lead", { form: "counters", plants: [burst(3, 10)], delay: [30, 33] }],
    ["an event just after a run", { plants: [afterRun], survivors: 40 }],
    ["three causes", { plants: [burst(3, 10), unanswered(5), persistence(6)], failures: 75 }],
  ])("unseen failures are warned of on time: %s", (_, change) => {
    const planting = { ...usual, ...change };
    const { texts, scoreOn } = learn(plantFleet(planting));
    const { onTime, falseAlarms } = scoreOn(plantFleet({ ...planting, failures: 100, seed: 2 }));
    expect(texts).toHaveLength(planting.plants.length);
    expect(onTime).toBeGreaterThanOrEqual(95);
    expect(falseAlarms).toBe(0);
  });

  test("a second cause is found where the delay is too loose for most warnings to be on time", () => {
    const planting = { ...usual, plants: [sequence(6), burst(3, 10)], delay: [7, 30], failures: 70, survivors: 40 };
    const { misses, falseAlarms } = learn(plantFleet(planting)).scoreOn(plantFleet({ ...planting, seed: 2 }));
    expect({ misses, falseAlarms }).toEqual({ misses: 0, falseAlarms: 0 });
  });

  test("a usual delay that falls between two frames is rounded", () => {
    const fleet = plantFleet({ ...usual, plants: [persistence(6)], failures: 20, delay: [10, 10] });
    const sooner = (life) => ({
      ...life,
      frames: life.frames.subarray(0, -fleet.signals.length),
      frameCount: life.frameCount - 1,
    });
    const uneven = withLives(fleet, (life, at) => (at % 2 ? life : sooner(life)));
    expect(learn(uneven).scoreOn(uneven)).toMatchObject({ onTime: 20, meanLead: 9.5 });
  });

  test("failures with no cause give no rule", () => {
    const fleet = plantFleet({ ...usual, plants: [sequence(8)], failures: 0, survivors: 30 });
    expect(learn(withLives(fleet, (life) => ({ ...life, ending: "failed" }))).texts).toEqual([]);
  });

  test.each([
    ["flags", persistence(8)],
    ["peaks", burst(4, 15)],
    ["counters", persistence(8)],
  ])("blank cells neither hide a cause nor make one, as %s", (form, plant) => {
    const planting = { ...usual, form, plants: [plant], survivors: 30 };
    const { scoreOn } = learn(withBlanks(plantFleet(planting)));
    const unseen = plantFleet({ ...planting, seed: 2 });
    expect(scoreOn(unseen).onTime).toBeGreaterThanOrEqual(48);
    expect(scoreOn(withBlanks(unseen)).falseAlarms).toBe(0);
  });

  test.each([
    ["repeats no event", burst(4, 15)],
    ["is not taken for a missing answer", unanswered(6)],
  ])("a blank in the feed %s, though the histories had none", (_, plant) => {
    const planting = { ...usual, form: "peaks", plants: [plant], failures: 20 };
    const survivors = withBlanks(plantFleet({ ...planting, failures: 0, survivors: 60 }));
    const { texts, scoreOn } = learn(plantFleet(planting));
    expect([texts.length, scoreOn(survivors).falseAlarms]).toEqual([1, 0]);
  });

  test("a long lead finds the cause that a short one does", () => {
    const stretch = 40;
    const slowed = (seed) => {
      const { signals, lives } = plantFleet({ ...usual, plants: [sequence(8)], failures: 20, seed });
      const slow = lives.map((life) => {
        const frameCount = stretch * life.frameCount;
        const eventAt = (_, frame) => (frame % stretch ? 0 : life.frames[(frame / stretch) * signals.length]);
        return { ...life, frameCount, frames: Float32Array.from({ length: frameCount }, eventAt) };
      });
      return { signals: signals.slice(0, 1), columns: { names: [] }, lives: slow };
    };
    const { texts, scoreOn } = learn(slowed(1), {
      ...goal,
      lead: stretch * goal.lead,
      horizon: stretch * goal.horizon,
    });
    expect(texts).toEqual([expect.stringMatching(/^event0 == "B" && .*"C"\) since.*"A"/)]);
    expect(scoreOn(slowed(2)).onTime).toBe(20);
  });

  test("six failures show a cause, with a warning of how few they are", () => {
    const { texts, warnings } = learn(plantFleet({ ...usual, plants: [burst(4, 15)], failures: 6, delay: [10, 10] }));
    expect(texts).toEqual([expect.stringMatching(/^count\[0,1[2-4]\] \(event0 == "A"\) >= 4$/)]);
    expect(warnings).toEqual([expect.stringContaining("only 6 failures")]);
  });

  test("a rule that the false-alarm budget forbids is left out, and the user is told what would admit it", () => {
    const whole = plantFleet({ ...usual, plants: [persistence(6)], failures: 26, survivors: 20 });
    const spared = whole.lives.filter(({ ending }) => ending === "failed").slice(0, 6);
    const fleet = withLives(whole, (life) => (spared.includes(life) ? { ...life, ending: "open" } : life));
    const { scoreOn, warnings } = learn(fleet);
    expect(scoreOn(fleet).falseAlarms).toBe(0);
    const [, share] = warnings.join().match(/With --false-alarms ([\d.]+) it would be 20\./);
    expect(learn(fleet, { ...goal, falseAlarms: Number(share) }).scoreOn(fleet).onTime).toBe(20);
  });

  test("records that end between the cause and the failure do not hide the rule, and are named", () => {
    const whole = plantFleet({ ...usual, plants: [persistence(6)], failures: 24, survivors: 10 });
    const cut = whole.lives.filter(({ ending }) => ending === "failed").slice(0, 3);
    const width = whole.signals.length;
    const running = ({ frames, frameCount }) => ({
      frames: frames.subarray(0, -5 * width),
      frameCount: frameCount - 5,
    });
    const fleet = withLives(whole, (life) =>
      cut.includes(life) ? { ...life, ...running(life), ending: "open" } : life,
    );
    const { texts, warnings } = learn(fleet);
    expect(texts).toEqual(['historically[0,5] (event0 == "A")']);
    expect(warnings).toEqual([expect.stringContaining(`may soon fail: ${cut.map(({ unit }) => unit).join(", ")}.`)]);
  });

  test("a warning that was heeded is not taken for a false one", () => {
    const fleet = plantFleet({ ...usual, plants: [persistence(6)] });
    const mostRepaired = withLives(fleet, (life, at) => (at % 3 ? { ...life, ending: "repaired" } : life));
    expect(learn(mostRepaired).scoreOn(fleet).onTime).toBe(usual.failures);
  });

  test.each([
    ["hides no cause", persistence(6), -9999, (peaks) => peaks.length - 13],
    ["adds no event to a near miss", burst(3, 10), 500, (peaks) => peaks.indexOf("100") + 2],
    ["does not repeat the event before it", burst(3, 10), -9999, (peaks) => peaks.indexOf("100") + 1],
  ])("one wild reading %s", (_, plant, wild, placeAmong) => {
    const fleet = plantFleet({ ...usual, form: "peaks", plants: [plant], delay: [10, 10] });
    const width = fleet.signals.length;
    const dirty = withLives(fleet, (life) => {
      const peaks = Array.from({ length: life.frameCount }, (_, frame) => +(life.frames[frame * width] > 4)).join("");
      return { ...life, frames: life.frames.with(placeAmong(peaks) * width, wild) };
    });
    const { scoreOn } = learn(fleet);
    expect(scoreOn(dirty)).toMatchObject({ onTime: usual.failures, leadError: 0 });
  });
});

/** Counters of errors, which start to rise in some failures and, more rarely, in survivors. */
function errorFleet(seed) {
  const random = seeded(seed);
  const kinds = [
    { name: "bad_sectors", failing: 0.6, sound: 0.002 },
    { name: "retries", failing: 0.3, sound: 0.002 },
    { name: "timeouts", failing: 0.5, sound: 0.05 },
  ];
  const lives = Array.from({ length: 2400 }, (_, unit) => {
    const failed = unit % 6 === 0;
    const starts = kinds.map(({ failing, sound }) => (random() < (failed ? failing : sound) ? 8 + 20 * random() : 99));
    const frames = Float32Array.from({ length: 90 }, (_, at) =>
      Math.max(0, Math.ceil(((at / 3) | 0) - starts[at % 3])),
    );
    return { unit: `${unit}`, frames, frameCount: 30, ending: failed ? "failed" : "open" };
  });
  return { signals: kinds.map(({ name }) => ({ name })), columns: { names: [] }, lives };
}

describe("a fleet with survivors", () => {
  const [fleet, unseen] = [errorFleet(1), errorFleet(2)];

  test("the false-alarm budget holds on unseen units, and a larger one buys more warnings", () => {
    const [tight, loose] = [0.01, 0.08].map((falseAlarms) => {
      const { pool } = learnFleet(fleet, { ...goal, falseAlarms });
      return summarise(firstAlarms(Monitor.loadSync(compile(pool)), unseen), goal);
    });
    // The two trusty counters flag 1 - 0.4 * 0.7 = 72% of failures, and all three 86%.
    expect(tight.falseAlarmShare).toBeLessThanOrEqual(0.012);
    expect(tight.recall).toBeGreaterThan(0.66);
    expect(loose.falseAlarmShare).toBeLessThanOrEqual(0.08);
    expect(loose.recall).toBeGreaterThan(0.8);
  });
});

/** A pump fails 10 frames after a light that comes at its daily test. Two other lights mean nothing. */
function scheduledFleet(period) {
  const random = seeded(period);
  const signals = [
    ...["light", "door", "alarm"].map((name) => ({ name, event: name })),
    { name: "age", ageOf: "pump" },
  ];
  const lives = Array.from({ length: 60 }, (_, unit) => {
    const failed = unit % 2 === 0;
    const frameCount = period * (3 + Math.floor(12 * random())) + 16;
    const frames = Array.from({ length: frameCount }, (_, age) => {
      const light = age % period === 5 ? failed && age === frameCount - 11 : random() < 0.03;
      return [+light, +(random() < 0.03), +(random() < 0.03), age];
    });
    return {
      unit: `${unit}`,
      frames: Float32Array.from(frames.flat()),
      frameCount,
      ending: failed ? "failed" : "open",
    };
  });
  return { signals, columns: { names: [] }, lives };
}

test.each([24, 168])("the search alone, with no budget to narrow for, finds a place in a schedule of %i", (period) => {
  expect(learn(scheduledFleet(period)).texts).toEqual(["light > 0 && age_phase == 5"]);
});

describe("a dead signal", () => {
  const plants = [burst(3, 10), persistence(6)];
  const statusAfter = ({ monitor }, name, reading) => {
    const engine = monitor.engine();
    const frame = Float32Array.from(monitor.signals, (signal) => (signal === name ? reading : 0));
    for (let frames = 0; frames < 30; frames++) engine.step(frames < 10 ? new Float32Array(frame.length) : frame);
    return [engine.status, engine.degraded];
  };

  test("blinds the monitor if the chief rule needs it, and otherwise degrades it", () => {
    const learned = learn(plantFleet({ ...usual, plants }));
    const [chief, lesser] = learned.texts.map((text) => text.match(/event\d/)[0]);
    expect(statusAfter(learned, chief, Number.NaN)).toEqual(["unknown", true]);
    expect(statusAfter(learned, lesser, Number.NaN)).toEqual(["ok", true]);
  });

  test("that is stuck at an absurd value raises no alarm, and does not look healthy", () => {
    const learned = learn(plantFleet({ ...usual, form: "peaks", plants: plants.slice(1), failures: 20 }));
    expect(statusAfter(learned, "A0", 9999)[0]).toBe("unknown");
  });
});
