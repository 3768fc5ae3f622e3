/** The MQTT output against Mosquitto on loopback, with TLS and a password. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { createConnection, createServer } from "node:net";
import { hostname, userInfo } from "node:os";
import { join } from "node:path";
import { connect } from "mqtt";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../support/live-feed.ts";
import { forewarnHost, scratchFolder } from "../support/programs.ts";
import { until } from "../support/pty.ts";
import { eventsIn, site } from "../support/running-host.ts";

const HOT = "alarm hot: x > 5";
const PASSWORD = "correct-horse-42";

/** A broker that keeps its sessions over a restart, and a subscriber that stays subscribed while away. */
async function mosquitto({ extra = [], acl = "topic readwrite #" } = {}) {
  const folder = scratchFolder();
  const path = (name) => join(folder, name);
  const port = await freePort();
  const certificate = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=localhost";
  const files = "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem";
  execFileSync("openssl", `${certificate} ${files}`.split(" "), { cwd: folder, stdio: "ignore" });
  execFileSync("mosquitto_passwd", ["-b", "-c", path("users"), "gateway", PASSWORD]);
  writeFileSync(path("password"), `${PASSWORD}\n`);
  const allow = (rules) => writeFileSync(path("acl"), `user gateway\n${rules}\n`);
  allow(acl);
  const settings = [
    ...extra,
    `acl_file ${path("acl")}`,
    `user ${userInfo().username}`,
    `listener ${port} 127.0.0.1`,
    `certfile ${path("cert.pem")}`,
    `keyfile ${path("key.pem")}`,
    `password_file ${path("users")}`,
    "persistence true",
    `persistence_location ${folder}/`,
  ];
  writeFileSync(path("mosquitto.conf"), `${settings.join("\n")}\n`);
  const url = `mqtts://127.0.0.1:${port}`;
  let server = null;
  const broker = {
    settings: { url, topic: "plant", username: "gateway", passwordFile: path("password"), caFile: path("cert.pem") },
    events: [],
    statuses: [],
    topics: new Set(),
    gateways: new Set(),
    allowAll() {
      allow("topic readwrite #");
      server.kill("SIGHUP");
    },
    async up() {
      const env = { PATH: `${process.env.PATH}:/usr/sbin` };
      server = spawn("mosquitto", ["-c", path("mosquitto.conf")], { stdio: "ignore", env });
      await until(() => subscriber.connected);
    },
    async down() {
      // Once this is answered, the broker has the subscriber's earlier receipts, and will repeat none of those events.
      if (subscriber.connected) await subscriber.publishAsync("barrier", "", { qos: 1 });
      if (server.kill()) await once(server, "exit");
      await until(() => !subscriber.connected);
    },
  };
  const credentials = { username: "gateway", password: PASSWORD, ca: readFileSync(path("cert.pem")) };
  const session = { protocolVersion: 5, clean: false, properties: { sessionExpiryInterval: 3600 } };
  const subscriber = connect(url, { ...credentials, ...session, clientId: "control-room", reconnectPeriod: 50 })
    .on("error", () => {})
    .on("message", (topic, payload, { qos, properties }) => {
      broker.topics.add(topic);
      if (topic.endsWith("/events")) broker.gateways.add(properties?.userProperties?.gateway);
      if (topic.endsWith("/status")) broker.statuses.push(String(payload));
      else if (qos === 1) broker.events.push(JSON.parse(String(payload)));
    });
  onTestFinished(async () => {
    await subscriber.endAsync(true);
    await broker.down();
  });
  await broker.up();
  await subscriber.subscribeAsync(["plant/#", "forewarn/#"], { qos: 1 });
  return broker;
}

const hotUnits = (prefix, count) => ["unit,x", ...Array.from({ length: count }, (_, unit) => `${prefix}${unit},9`)];
const delivered = (host) => host.until(async () => (await host.status()).outputs[1].waiting === 0);

test("with the broker down across a restart of the host, every event arrives, once and in order", async () => {
  const broker = await mosquitto();
  const place = site(HOT, { mqtt: broker.settings });
  const first = await place.start();
  first.send(hotUnits("a", 20));
  await until(() => broker.events.length === 21);
  await delivered(first);
  await broker.down();
  first.send(hotUnits("b", 100));
  await first.until(() => first.story().length === 120);
  await first.until(async () => !(await first.status()).healthy);
  expect((await first.status()).problems).toEqual([expect.stringMatching(/^mqtt takes no events/)]);
  await first.stop("SIGKILL");

  const second = await place.start();
  second.send(hotUnits("c", 100));
  await second.took(100);
  await broker.up();
  await delivered(second);
  expect(await second.stop("SIGTERM")).toBe(0);
  const journal = eventsIn(forewarnHost(["events", "--state", place.state]).stdout);
  await until(() => broker.events.length >= journal.length);
  expect(journal.filter(({ event }) => event === "alarm")).toHaveLength(220);
  expect(broker.events).toEqual(journal);
  await until(() => broker.statuses.at(-1) === "offline");
});

test("a broker that restarts in mid-stream misses nothing, and a killed host leaves its will", async () => {
  const broker = await mosquitto();
  const host = await site(HOT, { mqtt: broker.settings }).start();
  host.send(hotUnits("a", 900));
  await until(() => broker.events.length > 20);
  await broker.down();
  host.send("last,9");
  await broker.up();
  await until(() => broker.events.at(-1).unit === "last");
  const ids = [...new Set(broker.events.map(({ id }) => id))];
  expect(ids).toEqual(ids.map((_, index) => index + 1));
  await until(() => broker.statuses.at(-1) === "online");
  await host.stop("SIGKILL");
  await until(() => broker.statuses.at(-1) === "offline");
});

test.each([
  ["a wrong password", { passwordFile: undefined, password: `not-${PASSWORD}` }, "Not authorized"],
  ["a certificate that is not trusted", { caFile: undefined }, "certificate"],
])("%s is reported, and the secret is not, even with DEBUG set", async (_, change, reason) => {
  const broker = await mosquitto();
  const host = await site(HOT, { mqtt: { ...broker.settings, ...change } }).start({ env: { DEBUG: "*" } });
  await host.until(() => new RegExp(`cannot be reached \\(.*${reason}`).test(host.log));
  const status = JSON.stringify(await host.status());
  await host.stop("SIGTERM");
  expect(host.log + status + JSON.stringify(host.events)).not.toContain(PASSWORD);
  expect(broker.events).toEqual([]);
});

test("events that the broker's ACL denies are a fault, and wait until it allows them", async () => {
  const broker = await mosquitto({ acl: "topic read #\ntopic write plant/status" });
  const host = await site(HOT, { mqtt: broker.settings }).start();
  host.send("x", "9");
  await host.until(() =>
    host.events.some(({ reason }) => /refuses events on plant.events .*Not authorized/.test(reason)),
  );
  expect((await host.status()).healthy).toBe(false);
  broker.allowAll();
  await host.until(async () => (await host.status()).healthy);
  await until(() => broker.events.length === host.events.length);
  expect(broker.events).toEqual(host.events);
  expect(broker.events.find(({ event }) => event === "alarm").summary).toContain("x is above 5");
});

test.each(["5", "3.1.1"])(
  "a broker that refuses retained messages is named, and gets the events by MQTT %s",
  async (version) => {
    const broker = await mosquitto({ extra: ["retain_available false"] });
    const host = await site(HOT, { mqtt: { ...broker.settings, version } }).start();
    host.send("x", "9");
    await until(() => broker.events.some(({ event }) => event === "alarm"));
    expect(host.log).toContain("refuses retained messages");
  },
);

test("a broker that has only MQTT 3.1.1 gets a message that says what to set", async () => {
  // MQTT 3.1.1, section 3.2.2.3: CONNACK with return code 1.
  const server = createServer((socket) =>
    socket.on("error", () => {}).once("data", () => socket.end(Buffer.of(0x20, 2, 0, 1))),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const host = await site(HOT, { mqtt: { url: `mqtt://127.0.0.1:${server.address().port}` } }).start();
  await host.until(async () => (await host.status()).problems.join().includes('set "version": "3.1.1"'));
});

function wasDelivering({ state }) {
  cpSync(new URL("../host/state-v1", import.meta.url), state, { recursive: true });
  cpSync(join(state, "stdout.cursor"), join(state, "mqtt.cursor"));
}

test("of two that were delivering to one topic, one moves for good, and says so there", async () => {
  const broker = await mosquitto();
  const places = [1, 2].map(() => site(HOT, { mqtt: { ...broker.settings, topic: undefined } }));
  places.forEach(wasDelivering);
  const hosts = await Promise.all(places.map((place) => place.start()));
  await until(() => broker.events.filter(({ reason }) => /has moved to/.test(reason)).length === 2);
  expect(broker.events.filter(({ time }) => time === undefined)).toEqual([]);
  await until(() => [...broker.topics].filter((topic) => topic.endsWith("/status")).length === 2);
  for (const host of hosts) await host.stop("SIGTERM");
  const topics = places.map(
    ({ config }) => /topic (\S+)\./.exec(forewarnHost(["check", "--config", config]).stdout)[1],
  );
  expect(topics.toSorted()).toEqual([...broker.topics].filter((topic) => topic.endsWith("/events")).sort());
  expect(topics).toContain(`forewarn/${hostname()}/events`);
});

test("a broker that hangs up on a subscription is asked only once, and gets the events", async () => {
  const SUBSCRIBE = 0x82;
  const plainPort = await freePort();
  const broker = await mosquitto({ extra: [`listener ${plainPort} 127.0.0.1`] });
  let hangUps = 0;
  const strict = createServer((client) => {
    const upstream = createConnection(plainPort, "127.0.0.1").on("error", () => {});
    upstream.pipe(client).on("error", () => {});
    client.on("close", () => upstream.destroy());
    client.on("data", (bytes) => {
      if (bytes[0] !== SUBSCRIBE) return upstream.write(bytes);
      hangUps++;
      client.destroy();
    });
  });
  await once(strict.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void strict.close());
  const url = `mqtt://127.0.0.1:${strict.address().port}`;
  const place = site(HOT, { mqtt: { ...broker.settings, url, caFile: undefined, topic: undefined } });
  wasDelivering(place);
  const host = await place.start();
  await host.until(() => host.log.split("connected to the MQTT broker").length > 2);
  host.send("unit,x", "new,9");
  await until(() => broker.events.some(({ unit, event }) => unit === "new" && event === "alarm"));
  expect(hangUps).toBe(1);
});

test("gateways with one hostname have their own topics, and one that was delivering keeps its", async () => {
  const broker = await mosquitto();
  const places = [1, 2, 3].map(() => site(HOT, { mqtt: { ...broker.settings, topic: undefined } }));
  wasDelivering(places[2]);
  const eventTopics = () => [...broker.topics].filter((topic) => topic.endsWith("/events"));
  for (const run of [1, 2]) {
    const hosts = await Promise.all(places.map((place) => place.start()));
    await until(() => broker.events.filter(({ event }) => event === "ready").length >= 3 * run);
    for (const host of hosts) {
      await host.stop("SIGTERM");
      expect(host.log).not.toContain("cannot be reached");
    }
    expect(eventTopics()).toHaveLength(3);
    expect(broker.gateways.size).toBe(3);
  }
  expect(eventTopics()).toContain(`forewarn/${hostname()}/events`);
});
