import { describe, expect, test } from "vitest";
import { OTHER_CATEGORY } from "../../../core/signal.ts";
import { poolInEnglish } from "../../../trainer/logic/rendering/english.ts";
import { from, lifeOf, shifted, train } from "./genset.ts";

const HISTORY = lifeOf(1, 6000);
const usual = train([HISTORY]);
const ONSET = 300;
const blamed = ({ evidence }) => evidence.slice(0, 2).map(({ signal }) => signal);

/** The first alarm comes after the fault began, and names the signal. */
function expectCaught(learned, life, signal, onset = ONSET) {
  const [first] = learned.watch(life).alarms;
  expect(first?.frame).toBeGreaterThan(onset);
  expect(blamed(first)).toContain(signal);
}

function expectQuiet(learned, life) {
  expect(learned.watch(life).alarms.map(({ rule, frame }) => `${rule} at ${frame}`)).toEqual([]);
}

describe("a healthy history", () => {
  test("gives one rule for each signal that is not context or a category at rest", () => {
    const judged = usual.pool.rules.map(({ judges }) => judges);
    expect(judged).toEqual(["load", "speed", "fuel", "exhaust", "oil", "coolant", "voltage", "hours"]);
    expect(usual.normal.unjudged).toEqual([{ signal: "mode", reason: "it has no usual value" }]);
  });

  test("finds the relations that made it, in short numbers", () => {
    expect(usual.text).toMatch(
      /fuel_typical = (-?[\d.]+ \+ )?0\.00(099|1|100)\d{0,2} \* \((load \* speed|speed \* load)\)\n/,
    );
    expect(usual.text).toMatch(/voltage_expected = 27\.(6|59\d|60\d) \+ voltage_offset\n/);
  });

  test("is quiet and sound on five times as much of the same", () => {
    expect(usual.watch(lifeOf(2, 30_000))).toEqual({ alarms: [], health: "ok", reasons: [] });
    expect(usual.normal.later).toEqual({ frames: 1800, falseAlarms: 0, signals: [] });
    expect(usual.normal.setAside).toEqual([]);
  });

  test("that is too short is refused with the reason", () => {
    expect(() => train([lifeOf(1, 20)])).toThrow(/too few readings/);
  });

  test("of 100 frames already catches a gross fault", () => {
    expectCaught(train([lifeOf(1, 100)]), lifeOf(2, 400, from(ONSET, shifted("voltage", -3))), "voltage");
  });
});

describe("faults", () => {
  const FAULTS = {
    "a shift within the signal's range": ["exhaust", shifted("exhaust", 12)],
    "a shift in a signal that others rest on": ["speed", shifted("speed", 60)],
    "a drift": ["coolant", (row, frames) => shifted("coolant", frames / 300)(row)],
    "more noise": ["oil", (row, _, noise) => shifted("oil", 9 * noise())(row)],
    "a sensor stuck at its usual value": ["voltage", (row) => Object.assign(row, { voltage: 27.6 })],
    "a broken relation": ["fuel", (row, _, noise) => Object.assign(row, { fuel: 82 + 10 * noise() })],
    "a counter that races": ["hours", (row, frames) => shifted("hours", 2 * frames)(row)],
  };
  test.each(Object.entries(FAULTS))("%s is caught and named", (_, [signal, change]) => {
    expectCaught(usual, lifeOf(3, 900, from(ONSET, change)), signal);
  });

  test("one that is there from the first frame is caught", () => {
    expectCaught(usual, lifeOf(3, 200, shifted("coolant", 5)), "coolant", 0);
  });

  test("lone spikes are none", () => {
    expectQuiet(
      usual,
      lifeOf(3, 2000, (row, frame) => frame % 200 === 99 && shifted("load", 5000)(row)),
    );
  });

  test("a burst in a life's first frames does not become its offset", () => {
    const learned = train([-6, 3, 0].map((offset, unit) => lifeOf(unit, 600, shifted("coolant", offset))));
    const burst = (row, frame) => frame >= 10 && frame < 14 && shifted("coolant", 500)(row);
    expect(learned.lastFiring(lifeOf(9, 600, burst))).toBe(13);
  });

  test("nor does a spike that is no larger than some units' offsets", () => {
    const learned = train([-6, 3, 0].map((offset, unit) => lifeOf(unit, 600, shifted("coolant", offset))));
    for (const at of [0, 1, 2, 10]) {
      const spike = (row, frame) => shifted("coolant", frame === at ? 45 : -5)(row);
      const life = lifeOf(9, 600, spike);
      expectQuiet(learned, life);
      expect(learned.channelAtEnd(life, "coolant_expected")).toBeCloseTo(80, 0);
    }
  });

  test("the smallest that is stated is noticed, and a quarter of it is not", () => {
    for (const { signal, up, down } of usual.normal.smallestFaults.filter(({ signal }) =>
      /coolant|voltage|oil/.test(signal),
    )) {
      for (const amount of [up, -down]) {
        expectCaught(usual, lifeOf(4, 900, from(ONSET, shifted(signal, amount))), signal);
        expectQuiet(usual, lifeOf(4, 900, from(ONSET, shifted(signal, amount / 4))));
      }
    }
  });

  test("a higher sensitivity notices smaller ones", () => {
    const [low, high] = ["low", "high"].map((sensitivity) => train([HISTORY], { sensitivity }).normal.smallestFaults);
    for (const [at, { up }] of usual.normal.smallestFaults.entries()) {
      expect(low[at].up).toBeGreaterThan(up);
      expect(high[at].up).toBeLessThan(up);
    }
  });
});

describe("what a plant does", () => {
  test("start-up is waited out on its own side only", () => {
    const starts = (count) => Array.from({ length: count }, (_, trip) => 1000 * (trip + 1));
    const cold = (row, frame) => shifted("coolant", -60 * Math.exp(-(frame % 1000) / 30))(row);
    const learned = train([{ ...lifeOf(1, 8000, cold), starts: starts(7) }]);
    expectQuiet(learned, { ...lifeOf(2, 3000, cold), starts: starts(2) });
    const coldAnd = (first, amount) => (row, frame) =>
      [cold, from(first, shifted("coolant", amount))].map((change) => change(row, frame));
    expectCaught(learned, lifeOf(2, 1000, coldAnd(600, -6)), "coolant", 600);
    expect(learned.watch(lifeOf(2, 200, coldAnd(120, 15))).alarms[0].rule).toBe("coolant_abnormal");
  });

  test("a logged stop is not judged, but a speed pickup that reads 0 is", () => {
    const stopping = (row, frame) =>
      frame % 500 >= 420 && Object.assign(row, { speed: 0, load: 0, fuel: 0, oil: 0, exhaust: 60 });
    const learned = train([lifeOf(1, 6000, stopping)]);
    expect(learned.warnings.join()).toMatch(/taken as a stop/);
    expect(learned.watch(lifeOf(2, 2490, stopping))).toMatchObject({ alarms: [], health: "ok" });
    expectCaught(learned, lifeOf(2, 400, from(ONSET, shifted("exhaust", 12))), "exhaust");
    expectCaught(
      learned,
      lifeOf(
        2,
        400,
        from(ONSET, (row) => Object.assign(row, { speed: 0 })),
      ),
      "speed",
    );
  });

  test("a category gives a level for each of its states", () => {
    const boosted = (row, frame) => frame % 200 < 70 && Object.assign(row, { mode: 1, voltage: row.voltage + 2 });
    const learned = train([lifeOf(1, 6000, boosted)]);
    expectQuiet(learned, lifeOf(2, 2000, boosted));
    expectCaught(learned, lifeOf(2, 400, from(ONSET, shifted("voltage", 2))), "voltage");
  });

  test("a weight may differ by state, and a state never seen is no alarm", () => {
    const drooping = (row, frame) =>
      frame % 400 < 150 && Object.assign(row, { mode: 1, voltage: row.voltage - 0.05 * (row.load - 55) });
    const learned = train([lifeOf(1, 4000, drooping)]);
    expect(poolInEnglish(learned.pool)).toMatch(/voltage is normally .* × \(1 if mode is "\w+", else 0\)/);
    expectQuiet(learned, lifeOf(2, 2000, drooping));
    const sagging = (row, frame) => [drooping, from(ONSET, shifted("voltage", -0.3))].map((one) => one(row, frame));
    expectCaught(learned, lifeOf(2, 600, sagging), "voltage");
    const unknown = (row) => Object.assign(row, { mode: 2, voltage: row.voltage + 2 });
    expect(learned.watch(lifeOf(2, 400, from(ONSET, unknown)))).toMatchObject({ alarms: [], health: "degraded" });
  });

  test("a temperature may follow its load slowly", () => {
    const lagging = (fault = 0) => {
      let heat = 55;
      return (row, frame) => {
        heat += (row.load - heat) / 30;
        row.coolant += heat - 55 + (frame >= ONSET ? fault : 0);
      };
    };
    const learned = train([lifeOf(1, 5000, lagging())]);
    expectQuiet(learned, lifeOf(2, 3000, lagging()));
    expectCaught(learned, lifeOf(2, 600, lagging(4)), "coolant");
  });

  test("a signal that wanders is judged by its changes", () => {
    const wandering = (fault = 0) => {
      let level = 0;
      return (row, frame, noise) => {
        level += 0.05 * noise();
        row.voltage += level + (frame >= ONSET ? fault : 0);
      };
    };
    const learned = train([lifeOf(1, 4000, wandering())]);
    expect(poolInEnglish(learned.pool)).toMatch(/voltage is normally [\d.]+ \+ its own recent offset/);
    expectQuiet(learned, lifeOf(2, 4000, wandering()));
    expectCaught(learned, lifeOf(2, 400, wandering(2)), "voltage");
  });

  test("a moment's settling does not leave a signal unjudged in new weather", () => {
    const starts = Array.from({ length: 9 }, (_, trip) => 500 * (trip + 1));
    const surge = (row, frame) => frame % 500 < 10 && shifted("coolant", 5)(row);
    const learned = train([{ ...lifeOf(1, 5000, surge), starts }]);
    const hot = (row, frame) => [surge, from(ONSET, shifted("coolant", 5))].map((change) => change(row, frame));
    expectCaught(
      learned,
      lifeOf(2, 450, hot, () => ({ ambient: 5 })),
      "coolant",
    );
  });

  test("units may differ by an offset that is larger than the fault", () => {
    const learned = train([-6, 3, 0, 7, -2, -4].map((offset, unit) => lifeOf(unit, 1000, shifted("coolant", offset))));
    expectQuiet(learned, lifeOf(9, 2000, shifted("coolant", 9)));
    expectCaught(
      learned,
      lifeOf(9, 600, (row, frame) => shifted("coolant", frame < ONSET ? -5 : -2)(row)),
      "coolant",
    );
    expectCaught(learned, lifeOf(9, 200, shifted("coolant", 60)), "coolant", 0);
  });

  test("a sister of the only machine that was seen may differ a little", () => {
    expectQuiet(usual, lifeOf(9, 3000, shifted("coolant", 1)));
    expectCaught(
      usual,
      lifeOf(9, 600, (row, frame) => shifted("coolant", frame < ONSET ? 1 : 2)(row)),
      "coolant",
    );
  });

  test("a dead sensor degrades the monitor, and the other rules go on", () => {
    const dead = from(100, (row, frames) =>
      Object.assign(row, { load: Number.NaN, coolant: row.coolant + (frames > 200 ? 4 : 0) }),
    );
    expect(usual.watch(lifeOf(2, 250, dead))).toMatchObject({ alarms: [], health: "degraded" });
    expectCaught(usual, lifeOf(2, 400, dead), "coolant");
  });

  test("blank cells and a sensor that comes late raise nothing", () => {
    const patchy = (row, frame, noise) => {
      for (const name of Object.keys(row))
        if (noise() > 1.65 || (name === "oil" && frame < 700)) row[name] = Number.NaN;
    };
    expectQuiet(train([lifeOf(1, 6000, patchy)]), lifeOf(2, 3000, patchy));
  });

  test("weather never seen widens the rules and is reported, and a gross fault still shows", () => {
    const winter = () => ({ ambient: -5 });
    const cooler = shifted("exhaust", -10);
    const { alarms, health, reasons } = usual.watch(lifeOf(2, 600, cooler, winter));
    expect([alarms, health]).toEqual([[], "degraded"]);
    expect(reasons.join()).toMatch(/ambient is outside 9\.\d to 20\.\d/);
    expectCaught(usual, lifeOf(2, 600, from(ONSET, shifted("coolant", 8)), winter), "coolant");
  });

  test("context that never moved in training is reported when it does, and is no alarm", () => {
    const held = (ambient) => (row) => Object.assign(row, { ambient });
    const learned = train([lifeOf(1, 2000, held(15), () => ({ ambient: 15 }))]);
    expect(learned.watch(lifeOf(2, 400, held(15), () => ({ ambient: 15 })))).toMatchObject({
      alarms: [],
      health: "ok",
    });
    const { alarms, reasons } = learned.watch(lifeOf(2, 400, held(25), () => ({ ambient: 25 })));
    expect(alarms).toEqual([]);
    expect(reasons.join()).toMatch(/ambient was always 15/);
  });

  test("a load never seen is reported, though the speed is usual, and is no alarm", () => {
    const { alarms, health, reasons } = usual.watch(lifeOf(2, 600, undefined, () => ({ load: 130 })));
    expect([alarms, health]).toEqual([[], "degraded"]);
    expect(reasons.join()).toMatch(/are all outside their ranges/);
  });
});

describe("a category that no signal follows", () => {
  const boosting = (chance) => (row, _, noise) => Object.assign(row, { mode: Number(noise() > chance) });
  const strange = (row) => Object.assign(row, { mode: OTHER_CATEGORY });
  const learned = train([lifeOf(1, 3000, boosting(2))]);

  test("may show its events as often as before, but not far more often", () => {
    expectQuiet(learned, lifeOf(2, 20_000, boosting(2)));
    expectCaught(learned, lifeOf(2, 600, from(ONSET, boosting(0.5))), "mode");
  });

  test("is reported when it shows a new value once, and alarms when that goes on", () => {
    expect(learned.watch(lifeOf(2, ONSET + 1, from(ONSET, strange)))).toMatchObject({ alarms: [], health: "degraded" });
    expectCaught(learned, lifeOf(2, ONSET + 10, from(ONSET, strange)), "mode");
  });

  test("may show longer bursts than the few that were seen, and still alarms when a new value stays", () => {
    const bursting = () => {
      let mode = 0;
      return (row, _, noise) => {
        mode = Number(noise() > (mode ? -0.7 : 2.9));
        row.mode = mode;
      };
    };
    for (const seed of [1, 2, 3]) {
      const own = train([lifeOf(seed, 2000, bursting())]);
      expectQuiet(own, lifeOf(9, 30_000, bursting()));
      expectCaught(own, lifeOf(9, 900, from(ONSET, strange)), "mode");
    }
  });

  test("may show its events three times as often in a sister machine", () => {
    expectQuiet(learned, lifeOf(2, 20_000, boosting(1.5)));
  });

  const ROTAS = {
    "two shifts": (frame) => Math.floor(frame / 200) % 2,
    "a batch that changed early": (frame) => Number(frame > 200),
    "a batch that changed late": (frame) => Number(frame > 1900),
  };
  test.each(Object.entries(ROTAS))("is not judged if it names %s", (_, modeAt) => {
    const { normal } = train([lifeOf(1, 2000, (row, frame) => Object.assign(row, { mode: modeAt(frame) }))]);
    expect(normal.unjudged).toEqual([{ signal: "mode", reason: "it has no usual value" }]);
  });

  test("may stay for long in a state that was rare", () => {
    const testing = (last) => (row, frame) => Object.assign(row, { mode: Number(frame >= 100 && frame < last) });
    expectQuiet(train([lifeOf(1, 2000, testing(120))]), lifeOf(2, 2000, testing(1500)));
  });
});

describe("little history", () => {
  const SEEDS = [1, 2, 3, 4];

  test("of a few lives allows for gains that differ more than theirs", () => {
    const geared = (gain) => (row) => Object.assign(row, { exhaust: 250 + gain * (row.exhaust - 250) });
    for (const seed of SEEDS) {
      const learned = train([0.99, 1, 1.01].map((gain, unit) => lifeOf(10 * seed + unit, 150, geared(gain))));
      for (const gain of [0.96, 1.04]) expectQuiet(learned, lifeOf(9, 1000, geared(gain)));
      expectCaught(learned, lifeOf(9, 400, from(ONSET, shifted("exhaust", 40))), "exhaust");
    }
  });

  test("of lives that differ in one signal allows an offset in one where they chanced to agree", () => {
    const learned = train([-2, 0, 2].map((offset, unit) => lifeOf(unit, 400, shifted("coolant", offset))));
    const sister = (fault) => (row, frame) => shifted("oil", frame < ONSET ? 25 : 25 + fault)(row);
    expectQuiet(learned, lifeOf(9, 1000, sister(0)));
    expectCaught(learned, lifeOf(9, 400, sister(-20)), "oil");
  });

  test("of an analyser that reports every fifth frame is not taken to show how noisy it can be", () => {
    const sampled = () => {
      let held = 0;
      return (row, frame) => {
        if (frame % 5 === 0) held = row.voltage;
        row.voltage = held;
      };
    };
    for (const seed of SEEDS) expectQuiet(train([lifeOf(seed, 220, sampled())]), lifeOf(9, 2000, sampled()));
  });
});

describe("a history that is not wholly healthy", () => {
  const spell = (row, frame) => frame >= 2000 && frame < 2600 && shifted("exhaust", 25)(row);
  const history = lifeOf(1, 6000, spell);

  test("has its faulty stretch set aside, so that the same fault is caught", () => {
    const learned = train([history]);
    expect(learned.normal.setAside).toMatchObject([{ unit: "unit 1", signal: "exhaust" }]);
    const [{ from: first, to }] = learned.normal.setAside;
    expect([first > 1850 && first <= 2000, to >= 2600 && to < 2800]).toEqual([true, true]);
    expectCaught(learned, lifeOf(2, 600, from(ONSET, shifted("exhaust", 12))), "exhaust");
  });

  test("keeps a stretch that a rare mode explains", () => {
    const once = (row, frame) =>
      frame >= 2000 && frame < 2600 && Object.assign(row, { mode: 1, voltage: row.voltage + 3 });
    expect(train([lifeOf(1, 4000, once)]).normal.setAside).toEqual([]);
  });

  test("keeps what an operator called healthy, and --from then stays quiet there", () => {
    const confirmed = { ...history, confirmedHealthy: [{ from: 2000, to: 2700 }] };
    expect(usual.watch(history).alarms).not.toEqual([]);
    const learned = train([confirmed], { from: usual.pool, sensitivity: "high" });
    expect(learned.normal.setAside.filter(({ from: first, to }) => first < 2700 && to > 2000)).toEqual([]);
    expect(learned.watch(history).alarms.filter(({ frame }) => frame > 2000 && frame < 2700)).toEqual([]);
    expectCaught(learned, lifeOf(2, 600, from(ONSET, shifted("coolant", 4))), "coolant");
  });

  test("widens a rule to clear a false alarm, and little further", () => {
    const warmer = (amount) => from(3000, shifted("coolant", amount));
    const life = { ...lifeOf(1, 4500, warmer(4)), confirmedHealthy: [{ from: 3010, to: 4500 }] };
    const learned = train([life], { from: usual.pool });
    expectQuiet(learned, lifeOf(2, 6000, warmer(4)));
    for (const amount of [-2, 7]) expectCaught(learned, lifeOf(2, 3300, warmer(amount)), "coolant", 3000);
  });

  test("does not make a slow fault normal through --from", () => {
    const creeping = (row, frame) => shifted("coolant", frame / 1500)(row);
    const life = lifeOf(1, 6000, (row, frame) => [creeping, spell].map((change) => change(row, frame)));
    for (const confirmedHealthy of [undefined, [{ from: 2000, to: 2700 }]]) {
      const learned = train([{ ...life, confirmedHealthy }], { from: usual.pool });
      expectCaught(learned, lifeOf(2, 900, from(ONSET, shifted("coolant", 4))), "coolant");
    }
  });
});
