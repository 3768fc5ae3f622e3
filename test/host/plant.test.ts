/** A plant's records through the gateway: open periods, a second source of events, parts, and `replay`'s alarms. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { fileOf } from "../support/monitors.ts";
import { forewarn, forewarnHost } from "../support/programs.ts";
import { eventsIn, site } from "../support/running-host.ts";

const installing = (rules) => ({ command: "install", file: "", bytes: Buffer.from(fileOf(rules)).toString("base64") });

test.each(["SIGTERM", "SIGKILL"])("the open period outlasts %s", async (signal) => {
  const place = site("period 1h\nchannel rul = x\nestimate rul\nalarm hot: x > 50");
  for (const [minute, x] of [
    [0, 1],
    [20, 2],
    [40, 6],
  ]) {
    const host = await place.start();
    host.send("time [min],x", `${minute},${x}`);
    await host.until(async () => (await host.status()).sources[0].bytes > 0);
    const saved = () => readFileSync(join(place.state, "periods"), { encoding: "utf8", flag: "a+" });
    const before = saved();
    if (signal === "SIGKILL") await host.until(() => saved() !== before);
    await host.stop(signal);
  }
  const host = await place.start();
  host.send("time [min],x", "60,0");
  await host.took(1);
  expect((await host.status()).engines).toMatchObject([{ frame: 1, rul: 3 }]);
});

test("an open period that has made its frame since it was saved does not make a second", async () => {
  const place = site("period 1s\nalarm hot: x > 5");
  const first = await place.start();
  first.send("time [s],x", "0,9");
  await first.until(async () => (await first.status()).sources[0].bytes > 0);
  await first.stop("SIGTERM");
  const second = await place.start();
  second.send("time [s],x", "1,0");
  await second.took(1);
  await second.stop("SIGKILL");
  const third = await place.start();
  third.send("time [s],x", "2,0", "3,0");
  await third.took(1);
  expect((await third.status()).engines).toMatchObject([{ frame: 2 }]);
});

test("the monitor's own running condition and pace hold on the gateway", async () => {
  const host = await site('spacing 1h\nrunning "rpm > 400"\nalarm dry: oil < 100').start();
  const row = (hour, rpm, oil) => `${new Date(hour * 3_600_000).toISOString()},${rpm},${oil}`;
  host.send("time,rpm,oil", row(0, 900, 300), row(1, 0, 0), row(2, 900, 300), row(3, 900, 300));
  await host.took(2);
  expect(await host.status()).toMatchObject({ healthy: true, engines: [{ alarms: [] }] });
  host.send(Array.from({ length: 30 }, (_, day) => row(24 * (day + 1), 900, 300)));
  await host.until(async () => !(await host.status()).healthy);
  expect((await host.status()).problems).toEqual([expect.stringContaining("1h")]);
});

test("a stuck sensor makes the gateway unhealthy, even where the rules work round it", async () => {
  const host = await site("signal x: stuck after 3\nchannel c = otherwise(x, y)\nalarm hot: c > 50").start();
  host.send(
    "x,y",
    Array.from({ length: 12 }, (_, y) => `1,${y}`),
  );
  await host.took(12);
  expect(await host.status()).toMatchObject({
    engines: [{ health: "degraded" }],
    problems: [expect.stringContaining("stuck")],
  });
});

const EVENTS = { name: "errors", input: "errors.csv", eventsFor: "main" };

test("with no monitor, a second source's events are counted into the export, and reach the first monitor", async () => {
  const place = site("alarm none: x > 5", {
    monitor: undefined,
    sources: [{ name: "main", input: "-", period: "1h" }, EVENTS],
  });
  place.write("errors.csv", "time [h],code\n1,jam\n1.5,jam\n4,jam\n");
  const host = await place.start();
  host.send("time [h],x", "0,0", "1,0", "2,0", "3,0");
  await host.took(6);
  expect(forewarnHost(["export", "--state", place.state]).stdout).toMatch(/jam,x,.*\n1,1,0,0,.*\n1,2,2,0,.*\n1,3,0,0,/);
  await host.ask(installing("alarm jammed: jam > 0"));
  host.send("4,0", "5,0");
  await host.stop();
  expect(host.story()).toEqual(["alarm 1@5 jammed", "clear 1@6 jammed"]);
});

test.each([
  ["as exported", '"machineID","model","power"\n1,"big",2.5\n2,"small",2.5\n3,"big",'],
  ["from a spreadsheet", "Assets\r\n\r\nPOWER;Model;Unit\r\n2,5;big;1\r\n;;\r\n2,5;small;2\r\n;big;3\r\n"],
  ["with three decimals", "unit;model;power\n1;big;2,500\n2;small;2,5\n3;big;"],
])("the register may be a table, %s", async (_, table) => {
  const rules =
    'signal model: fixed\nsignal power: fixed\nchannel spare = power - x\nalarm hot: spare < 0 && model == "big"';
  const place = site(rules, { register: "assets.csv" });
  place.write("assets.csv", table);
  const host = await place.start();
  host.send("unit,x", "1,2.4", "1,2.6", "2,2.6", "3,2.6");
  await host.stop();
  expect(host.story()).toEqual(["alarm 1@2 hot", "blind 3@1"]);
});

test("a register's categories stay text, though they look like numbers", () => {
  const models = ["1.10", "400 V", "12E4", "2,5", "007", "1.250"];
  const rules = `signal model: fixed\nalarm hot: x > 5 && (${models.map((model) => `model == "${model}"`).join(" || ")})`;
  const place = site(rules, { register: "assets.csv" });
  place.write("assets.csv", `unit;model;kw\n${models.map((model, unit) => `${unit};${model};5\n`).join("")}`);
  const input = `unit,x\n${models.map((_, unit) => `${unit},9\n`).join("")}`;
  const { stdout } = forewarnHost(["run", "--config", place.config], { input });
  expect(eventsIn(stdout).filter(({ event }) => event === "alarm")).toHaveLength(models.length);
});

test("a register's number that may be either of two is refused only if the monitor reads it", () => {
  const check = (signal) => {
    const place = site(`signal ${signal}: fixed\nalarm big: ${signal} > 5`, { register: "a.csv" });
    place.write("a.csv", "unit;price;power\n1;1.250;7\n");
    return forewarnHost(["check", "--config", place.config]);
  };
  expect(check("price").stderr).toContain('a.csv:2: "1.250" may have decimals or thousands');
  expect(check("power").status).toBe(0);
});

test("on a feed of events, a unit of a register's table is watched only once an operator names it", async () => {
  const rules = 'period 100ms\nsignal jam: of code, event "jam"\ncomponent pump\nalarm j for pump: jam > 0';
  const place = site(rules, { register: "assets.csv", sources: [{ input: "-", clock: "arrival" }] });
  place.write("assets.csv", "unit,size\na,1\nb,2\n");
  const host = await place.start();
  await host.ask({ command: "age", unit: "a", component: "pump", age: 5 });
  await host.took(2);
  expect((await host.status()).engines).toMatchObject([{ unit: "a", state: "running" }]);
});

test("parts that are replaced together end at one frame, across a restart too", async () => {
  const place = site("period 1h\ncomponent pump\ncomponent fan\nalarm hot for pump: x > 5\nalarm hum for fan: x > 6");
  const frames = [];
  for (const components of [["pump", "fan"], ["pump"]]) {
    const host = await place.start();
    if (frames.length === 0) {
      host.send("time [h],x", "0,0", "1,0", "2,0");
      await host.took(2);
    }
    for (const component of components) await host.ask({ command: "end", ending: "repaired", component });
    await host.stop("SIGTERM");
    frames.push(...host.story());
  }
  expect(frames).toEqual(Array(3).fill("repaired 1@3"));
});

test("a monitor that knows made signals only as an export's columns gets them, across a restart too", async () => {
  const made = "signal vib_peak: of vib, gather peak\nsignal size: fixed\nsignal pump_age: age of pump";
  const rule = (least) => `period 1h\nalarm hum: vib_peak > ${least} && size > 1 && pump_age > 1`;
  const place = site(`${made}\n${rule(99)}`, { register: { 1: { size: 2 } } });
  const first = await place.start();
  await first.ask({ command: "age", unit: "1", component: "pump", age: 5 });
  first.send("time [h],vib", "0,1", "1,1");
  await first.took(1);
  await first.ask(installing(rule(5)));
  await first.stop("SIGTERM");
  const second = await place.start();
  second.send("time [h],vib", "2,-7", "2.5,7");
  await second.stop();
  expect(second.story()).toEqual(["alarm 1@3 hum"]);
});

const RULES = `period 1h
signal jam: of code, event "jam"
signal model: fixed
signal pump_age: age of pump
component pump
component fan
alarm worn for pump: pump_age > 12 && count[0,40] (x > 7) >= 3
alarm choked for fan: count[0,40] (jam > 0) >= 2 && model == "big" || count[0,40] (jam > 0) >= 4`;
const UNITS = { a: "big", b: "small" };
const HOURS = 120;

test("feeds and commands give replay's alarms, across a restart and an install", async () => {
  const random = seeded(5);
  const time = (hour) => new Date(Date.UTC(2024, 0, 1, hour)).toISOString();
  const slots = Array.from({ length: HOURS }, (_, hour) => Object.keys(UNITS).map((unit) => ({ hour, unit }))).flat();
  const readings = slots.map((slot) => ({ ...slot, cell: Math.floor(random() * 10) }));
  const errors = slots.filter(() => random() < 0.25).map((slot) => ({ ...slot, cell: random() < 0.7 ? "jam" : "hum" }));
  const work = slots
    .filter(({ hour }) => hour % 15 === 4)
    .map((slot) => ({
      ...slot,
      cell: slot.hour % 2 ? "fan" : "pump",
      ending: random() < 0.5 ? "failure" : "repaired",
    }));
  const lines = (rows) => rows.map(({ hour, unit, cell }) => `${time(hour)},${unit},${cell}`);
  const table = (column, rows) => `time,unit,${column}\n${lines(rows).join("\n")}\n`;
  const register = Object.fromEntries(Object.entries(UNITS).map(([unit, model]) => [unit, { model }]));
  const place = site(RULES, { register, sources: [{ name: "main", input: "-" }, EVENTS] });

  const events = [];
  for (const [from, to] of [
    [0, 57],
    [57, HOURS],
  ]) {
    place.write(
      "errors.csv",
      table(
        "code",
        errors.filter(({ hour }) => hour >= from && hour < to),
      ),
    );
    const host = await place.start();
    host.send("time,unit,x");
    let sent = "time,unit,x\n".length;
    for (let hour = from; hour < to; hour++) {
      const rows = lines(readings.filter((row) => row.hour === hour));
      host.send(rows);
      sent += rows.join("\n").length + 1;
      const jobs = work.filter((job) => job.hour === hour);
      if (jobs.length > 0 || hour === 85 || hour === to - 1)
        await host.until(async () => (await host.status()).sources[0].bytes === sent);
      for (const { unit, cell, ending } of jobs) await host.ask({ command: "end", unit, ending, component: cell });
      if (hour === 85) await host.ask(installing(`${RULES}\nalarm never: x > 99`));
    }
    await host.stop(to < HOURS ? "SIGTERM" : undefined);
    events.push(...host.events);
  }

  const log = (name) =>
    place.write(
      `${name}.csv`,
      table(
        "part",
        work.filter(({ ending }) => ending === name),
      ),
    );
  const { stdout, stderr } = forewarn([
    ...["replay", place.monitor, place.write("readings.csv", table("x", readings)), "--json"],
    ...[
      place.write("register.csv", "unit,model\na,big\nb,small\n"),
      "--events",
      place.write("log.csv", table("code", errors)),
    ],
    ...["--failures", log("failure"), "--repairs", log("repaired"), "--component", "part"],
  ]);
  const alarms = (told) =>
    told
      .filter(({ event }) => event === "alarm")
      .map(({ unit, frame, rule, component, at }) => [unit, frame, rule, component, at].join(" "))
      .sort();
  expect(alarms(eventsIn(stdout)).length, stderr).toBeGreaterThan(10);
  expect(alarms(events)).toEqual(alarms(eventsIn(stdout)));
});
