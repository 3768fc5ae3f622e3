/** `forewarn-host probe` */
import { formatFloat32, printable } from "../../core/cells.ts";
import { Failure } from "../../core/failure.ts";
import { textTable } from "../../core/text-table.ts";
import { describeDrops, type Feed } from "../../firmware-bridge/feed/feed.ts";
import { openSurvey, type Sighting } from "../../firmware-bridge/feed/survey.ts";
import { listPorts } from "../../firmware-bridge/links/port.ts";
import { isFile, type Source } from "../../firmware-bridge/source/source.ts";
import { log } from "../health/log.ts";

const PIPE_DURATION_MS = 5000;
const REDRAW_MS = 500;
const MAX_ROWS = 10_000;
const HEADER = ["Engine", "Signal", "Value", "Unit", "Readings", "Per second"];
const CLEAR_SCREEN = "\x1b[H\x1b[J";

export async function probePorts(): Promise<void> {
  const ports = await listPorts();
  if (ports.length === 0) log("there are no serial ports");
  for (const { path, manufacturer, serialNumber } of ports) {
    console.log(printable([path, manufacturer, serialNumber].filter(Boolean).join("  ")));
  }
}

interface Row {
  readonly engine: string;
  readonly signal: string;
  readonly unit: string;
  readonly firstMs: number;
  lastMs: number;
  count: number;
  shown: number | string;
}

/** The latest reading of each signal of each engine. */
class Board {
  private readonly rows = new Map<string, Row>();

  get isEmpty(): boolean {
    return this.rows.size === 0;
  }

  note({ engine, offer: { name, unit = "", labels }, value, text, quality }: Sighting, atMs: number): void {
    const key = `${engine}\n${name}`;
    const row = this.rows.get(key) ?? { engine, signal: name, unit, firstMs: atMs, lastMs: atMs, count: 0, shown: "" };
    if (this.rows.size < MAX_ROWS) this.rows.set(key, row);
    row.count++;
    row.lastMs = atMs;
    row.shown = quality === "ok" ? (text ?? labels?.get(value) ?? value) : quality;
  }

  draw(): string {
    const cells = [...this.rows.values()].map(({ engine, signal, unit, firstMs, lastMs, count, shown }) => [
      engine,
      signal,
      // A status word needs every digit.
      typeof shown === "string" || Number.isSafeInteger(shown) ? String(shown) : formatFloat32(shown),
      unit,
      String(count),
      lastMs > firstMs ? String(Number((((count - 1) * 1000) / (lastMs - firstMs)).toPrecision(3))) : "-",
    ]);
    return textTable([HEADER, ...cells.map((row) => row.map(printable))]);
  }
}

function report(board: Board, feed: Feed): string {
  const { bytes, dropped } = feed.status();
  return `${board.draw()}\n\n${bytes} bytes; dropped: ${describeDrops(dropped) || "none"}`;
}

export async function probeSource(source: Source, statedMs: number | undefined): Promise<void> {
  const board = new Board();
  const fromFile = isFile(source);
  let trouble: string | undefined;
  const feed = await openSurvey(
    source,
    { faults: true },
    {
      sighting: (sighting) => board.note(sighting, fromFile ? sighting.position.timeMs : performance.now()),
      problem: log,
      link(_up, reason) {
        trouble = reason;
        if (reason) log(reason);
      },
    },
  );
  const isLive = process.stdout.isTTY && !fromFile;
  const durationMs = statedMs ?? (isLive || fromFile ? undefined : PIPE_DURATION_MS);
  const stop = () => feed.close();
  const deadline = durationMs === undefined ? undefined : setTimeout(stop, durationMs);
  const redraw = () => console.log(`${CLEAR_SCREEN}${report(board, feed)}\n${printable(trouble ?? "")}`);
  const redrawing = isLive ? setInterval(redraw, REDRAW_MS) : undefined;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, stop);
  await feed.run().finally(() => {
    clearTimeout(deadline);
    clearInterval(redrawing);
  });
  const explanation = feed.status().bytes > 0 ? feed.explain() : (trouble ?? feed.explain());
  if (board.isEmpty) throw new Failure(printable(`no signal was read: ${explanation}`));
  console.log(`${isLive ? CLEAR_SCREEN : ""}${report(board, feed)}`);
}
