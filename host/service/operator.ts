/** Carries out what an operator asks. The answer goes out only once its events are in the journal. */

import { InputError } from "../../core/input-error.ts";
import { list } from "../../core/wording.ts";
import type { Ending } from "../runtime/events.ts";
import type { Gateway } from "./gateway.ts";
import { Installer } from "./installer.ts";
import type { Request } from "./requests.ts";
import type { Station, Tracked } from "./station.ts";
import { type Status, statusOf } from "./status.ts";

/** An alarm that should be silent for longer wants another monitor. */
const MAX_SHELF_DAYS = 21;

export class Operator {
  readonly #installer: Installer;

  constructor(private readonly gateway: Gateway) {
    this.#installer = new Installer(gateway);
    for (const tracked of this.#engines()) {
      for (const [rule, shelf] of tracked.watch.alarms.shelves) {
        // The wall clock only carries a shelf over a restart. One that has been set back cannot make it last longer.
        this.#timeShelf(tracked, rule, Math.min(Date.parse(shelf.until) - Date.now(), shelf.seconds * 1000));
      }
    }
  }

  async answer(request: Request): Promise<Status | string[]> {
    if (request.command === "status") return statusOf(this.gateway);
    const lines = await this.#carryOut(request);
    if (this.gateway.outbox.commit()) return lines;
    return [...lines, "The journal cannot be written, so a restart may undo this."];
  }

  #carryOut(request: Request): string[] | Promise<string[]> {
    switch (request.command) {
      case "ack":
        return this.#acknowledge(request.all ? this.#engines() : [this.#find(request.unit)], request.rule);
      case "shelve":
        return this.#shelve(this.#find(request.unit), request.rule, request.forMs);
      case "unshelve":
        return this.#unshelve(this.#find(request.unit), request.rule);
      case "end":
        return this.#end(this.#find(request.unit), request.ending);
      case "install": {
        const { file, bytes, signature, source } = request;
        const signed = signature === undefined ? undefined : Buffer.from(signature, "base64");
        return this.#installer.install({ file, bytes: Buffer.from(bytes, "base64"), signature: signed }, source);
      }
      case "rollback":
        return this.#installer.rollBack(request.source);
      case "flush":
        this.gateway.recorder?.flush();
        return [];
      default:
        throw new InputError("the running host does not know this command");
    }
  }

  #acknowledge(engines: readonly Tracked[], rule: string | undefined): string[] {
    if (rule !== undefined) checkRule(engines, rule);
    const lines = engines.flatMap(({ watch: { alarms, unit } }) =>
      (rule === undefined ? [...alarms.latches.keys()] : [rule])
        .filter((name) => alarms.acknowledge(name))
        .map((name) => `Acknowledged ${name} on engine ${unit}.`),
    );
    return lines.length > 0 ? lines : ["No alarm was waiting to be acknowledged."];
  }

  #shelve(tracked: Tracked, rule: string | undefined, forMs: number): string[] {
    if (!(forMs <= MAX_SHELF_DAYS * 86_400_000)) throw new InputError(`--for is at most ${MAX_SHELF_DAYS}d`);
    const { alarms, unit } = tracked.watch;
    if (rule !== undefined) checkRule([tracked], rule);
    const rules = rule === undefined ? [...alarms.latches.keys()] : [rule];
    if (rules.length === 0) throw new InputError(`engine ${unit} has no alarm. To shelve a rule ahead, name it`);
    const shelf = { until: new Date(Date.now() + forMs).toISOString(), seconds: forMs / 1000 };
    return rules.map((name) => {
      alarms.shelve(name, shelf);
      this.#timeShelf(tracked, name, forMs);
      return `Shelved ${name} on engine ${unit} until ${shelf.until}.`;
    });
  }

  #timeShelf(tracked: Tracked, rule: string, leftMs: number): void {
    const until = tracked.watch.alarms.shelves.get(rule)?.until;
    const expire = () => {
      const { alarms } = tracked.watch;
      if (alarms.shelves.get(rule)?.until === until && this.#stationOf(tracked)) alarms.unshelve(rule);
    };
    setTimeout(expire, Math.max(leftMs, 0)).unref();
  }

  #unshelve(tracked: Tracked, rule: string | undefined): string[] {
    const { alarms, unit } = tracked.watch;
    if (rule !== undefined) checkRule([tracked], rule);
    const rules = (rule === undefined ? [...alarms.shelves.keys()] : [rule]).filter((name) => alarms.unshelve(name));
    return rules.length > 0 ? rules.map((name) => `Unshelved ${name} on engine ${unit}.`) : ["Nothing was shelved."];
  }

  #end(tracked: Tracked, ending: Ending): string[] {
    const station = this.#stationOf(tracked);
    station?.closePeriod(tracked);
    const { watch, lifeEnds } = tracked;
    const { frame } = watch.engine;
    if (frame === 0 && ending !== "retired") {
      throw new InputError(`engine ${watch.unit} has had no frame since its last life ended`);
    }
    watch.end(ending);
    // If the data's own failed column goes on to say the same, that is not a second ending.
    lifeEnds.state = "down";
    if (ending === "retired") station?.forget(tracked);
    return [`Engine ${watch.unit}: ${ending} at frame ${frame}.`];
  }

  #find(unit: string | undefined): Tracked {
    const engines = this.#engines();
    const only = unit === undefined && engines.length === 1;
    const found = only ? engines[0] : engines.find(({ watch }) => watch.unit === unit);
    if (found) return found;
    const known =
      engines.length > 0 ? `There are: ${list(engines.map(({ watch }) => watch.unit))}` : "None has been heard";
    throw new InputError(`${unit === undefined ? "name an engine" : `there is no engine ${unit}`}. ${known}`);
  }

  #engines(): Tracked[] {
    return this.gateway.stations.flatMap(({ engines }) => [...engines.values()]);
  }

  #stationOf(tracked: Tracked): Station | undefined {
    return this.gateway.stations.find(({ engines }) => engines.get(tracked.watch.unit) === tracked);
  }
}

function checkRule(engines: readonly Tracked[], rule: string): void {
  const rules = new Set(
    engines.flatMap(({ watch: { monitor, alarms } }) => [
      ...monitor.rules,
      ...alarms.latches.keys(),
      ...alarms.shelves.keys(),
    ]),
  );
  if (!rules.has(rule)) throw new InputError(`there is no rule ${rule}. There are: ${list([...rules])}`);
}
