/** Lines and SLCAN from a serial device server, on loopback. */
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { named, scratchFile } from "../support/feeds.ts";
import { background, freePort, liveFeed } from "../support/live-feed.ts";
import { TRAINER } from "../support/programs.ts";
import { until } from "../support/pty.ts";

async function deviceServer(onConnection) {
  const sockets = [];
  const server = createServer((socket) =>
    onConnection(
      socket.on("error", () => {}),
      sockets.push(socket),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

test("a connection that stays open but goes dead is told, and is made again", async () => {
  const tcp = await deviceServer((socket, count) => socket.write(`oil,rpm\n${count},1500\n`));
  const { frames, links } = await liveFeed({ tcp, silenceMs: 1000 }, named("oil", "rpm"));
  await until(() => links.length >= 3);
  expect(links.slice(0, 3)).toEqual(["up", "no readings arrive", "up"]);
  expect(frames.slice(0, 2)).toEqual([
    ["1", 1, 1500],
    ["1", 2, 1500],
  ]);
});

test("a feed whose every row is refused is down at once, with the cause, until it is put right", async () => {
  let device = null;
  const tcp = await deviceServer((socket) => {
    device = socket;
    socket.write("1500,3\n1600,4\n");
  });
  const signals = [
    { name: "oil", range: [2, 5] },
    { name: "rpm", range: [1400, 1700] },
  ];
  const { links } = await liveFeed({ tcp, silenceMs: 3_600_000 }, signals, { names: ["oil", "rpm"] });
  await until(() => links.length === 2);
  device.write("rpm,oil\n1500,3\n");
  await until(() => links.length === 3);
  expect(links).toEqual(["up", expect.stringContaining("not in the order of training"), "up"]);
});

test("a line that a lost connection cut short is no frame", async () => {
  const tcp = await deviceServer((socket) => socket.end("oil,rpm\n3,1500\n3,15"));
  const { frames, links } = await liveFeed({ tcp }, named("oil", "rpm"));
  await until(() => frames.length >= 3);
  expect(new Set(frames.map(String))).toEqual(new Set(["1,3,1500"]));
  expect(links[1]).toBe(`${tcp}: the other end closed the connection`);
});

test("an adapter behind a server is opened to listen only, and closed", async () => {
  let commands = "";
  const answers = { "V\r": "V1013\r", "L\r": "\rT0CF004008FFFFFF401FFFFFFF\r" };
  const tcp = await deviceServer((socket) =>
    socket.on("data", (command) => {
      commands += command;
      socket.write(answers[command] ?? "\r");
    }),
  );
  const { feed, readings } = await liveFeed({ tcp, protocol: "slcan", periodMs: 1000 }, named("EngineSpeed"));
  await until(() => readings.length > 0);
  feed.close();
  await until(() => commands.endsWith("L\rC\r"));
  expect([commands, readings]).toEqual(["C\rV\rv\rS5\rL\rC\r", [["0", 0, 1000, "ok"]]]);
});

test("what simulate plays over TCP is read", async () => {
  const tcp = `127.0.0.1:${await freePort()}`;
  const { frames } = await liveFeed({ tcp }, named("oil"));
  await background(process.execPath, TRAINER, "simulate", scratchFile("a.csv", "unit,oil\na,1\na,2\n"), "--tcp", tcp)
    .done;
  await until(() => frames.length === 2);
  expect(frames).toEqual([
    ["a", 1],
    ["a", 2],
  ]);
});

test("an adapter that would acknowledge frames is never opened, and the link is down at once", async () => {
  let commands = "";
  const tcp = await deviceServer((socket) =>
    socket.on("data", (command) => {
      commands += command;
      if (String(command) === "V\r") socket.write("b158aa7 github.com/normaldotcom/canable2.git\r");
    }),
  );
  const source = { tcp, protocol: "slcan", adapter: "canable", periodMs: 1000, silenceMs: 3_600_000 };
  const { links } = await liveFeed(source, named("EngineSpeed"));
  await until(() => links.length === 2);
  expect([commands, links[1]]).toEqual(["C\rV\r", expect.stringContaining("not known to be silent")]);
});
