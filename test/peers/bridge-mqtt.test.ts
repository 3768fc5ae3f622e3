/** MQTT as a source, against Mosquitto. */
import { connectAsync } from "mqtt";
import { expect, onTestFinished, test } from "vitest";
import { named, scratchFile } from "../support/feeds.ts";
import { background, freePort, liveFeed } from "../support/live-feed.ts";
import { HOST, TRAINER } from "../support/programs.ts";
import { until } from "../support/pty.ts";

async function mosquitto(port = undefined) {
  const listener = port ?? (await freePort());
  const config = scratchFile("mosquitto.conf", `listener ${listener} 127.0.0.1\nallow_anonymous true\nlog_type all\n`);
  const broker = background("sh", "-c", 'PATH=$PATH:/usr/sbin exec mosquitto -c "$0"', config);
  await until(() => broker.log.includes("running"));
  const url = `mqtt://127.0.0.1:${listener}`;
  const client = await connectAsync(url, { reconnectPeriod: 0 });
  onTestFinished(() => client.endAsync(true));
  const publish = (topic, text, retain = false) => client.publishAsync(topic, text, { qos: 1, retain });
  return { broker, url, port: listener, publish };
}

test("each object is a frame of its topic's unit, and a retained one is not", async () => {
  const { url, publish } = await mosquitto();
  await publish("plant/old/data", '{"oil": 9, "rpm": 9}', true);
  const { feed, frames, links } = await liveFeed({ mqtt: { url, topic: "plant/+/data" } }, named("oil", "rpm"));
  await until(() => links.length > 0);
  await publish("plant/a/data", '{\n  "oil": 3,\n  "rpm": 1500\n}', true);
  await publish("plant/b/data", "{torn");
  await publish("plant/b/data", '{"rpm": 600, "oil": null}');
  await until(() => frames.length === 2);
  expect(frames).toEqual([
    ["a", 3, 1500],
    ["b", Number.NaN, 600],
  ]);
  expect(feed.status().dropped).toEqual({ retained: 1, garbled: 1 });
});

test("a topic for each signal gives one frame a period, in the wanted unit", async () => {
  const { url, publish } = await mosquitto();
  const source = { mqtt: { url, topic: "plant/#" }, periodMs: 1e12 };
  const mode = { name: "mode", code: (text) => (text === "RUN" ? 7 : Number.NaN) };
  const { feed, frames, links, readings, problems } = await liveFeed(
    source,
    named("rpm", { name: "oil", unit: "kPa" }, mode),
  );
  await until(() => links.length > 0);
  await publish("plant/a/rpm", "1000");
  await publish("plant/a/oil", '{"value": 4, "unit": "bar"}');
  await publish("plant/a/rpm", "2000");
  await publish("plant/a/mode", "RUN");
  await until(() => readings.some(([, , value]) => value === 7));
  feed.flush("a");
  expect([frames, problems]).toEqual([[["a", 1500, 400, 7]], []]);
});

test("a broker that goes away, or stops without a word, is told and taken up again", async () => {
  const first = await mosquitto();
  const { frames, links } = await liveFeed(
    { mqtt: { url: first.url, topic: "a" }, silenceMs: 3_600_000 },
    named("oil"),
  );
  await until(() => links.length === 1);
  first.broker.child.kill("SIGSTOP");
  await until(() => links.length === 2);
  first.broker.child.kill("SIGKILL");
  await first.broker.done;
  const { publish } = await mosquitto(first.port);
  await until(() => links.length === 3);
  await publish("a", '{"oil": 3}');
  await until(() => frames.length > 0);
  expect(links).toEqual(["up", `${first.url}: Keepalive timeout`, "up"]);
});

test.each(["plant/{unit}", "plant/{unit}/{signal}"])("probe shows what simulate publishes to %s", async (topic) => {
  const { url, broker } = await mosquitto();
  const flags = ["--mqtt", url, "--topic", topic];
  const probe = background(process.execPath, HOST, "probe", ...flags, "--for", "1h");
  await until(() => broker.log.includes("SUBACK"));
  const data = scratchFile("data.csv", "unit,oil (bar),mode\na,2.5,idle\na,3.5,run\n");
  expect(await background(process.execPath, TRAINER, "simulate", data, ...flags).done).toBe(0);
  probe.child.kill("SIGINT");
  await probe.done;
  expect(probe.output).toMatch(/^a +oil +3\.5 +bar +2 .*\na +mode +run +2 /m);
});

test("two engines that share a site's topic stay two", async () => {
  const { url, publish } = await mosquitto();
  const { frames, links } = await liveFeed({ mqtt: { url, topic: "site/+" } }, named("oil"));
  await until(() => links.length > 0);
  for (const [unit, oil] of [
    ["a", 1],
    ["b", 2],
    ["north", 3],
  ])
    await publish("site/north", JSON.stringify({ unit, oil }));
  await until(() => frames.length === 3);
  expect(frames).toEqual([
    ["north/a", 1],
    ["north/b", 2],
    ["north", 3],
  ]);
});
