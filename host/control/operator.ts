/** Carries out what an operator asks. The answer goes out only once its events are in the journal. */

import { setTimeout as sleep } from "node:timers/promises";
import { printable } from "../../core/cells.ts";
import { InputError } from "../../core/input-error.ts";
import { list } from "../../core/wording.ts";
import type { Status } from "../health/status.ts";
import type { Gateway } from "../service/gateway.ts";
import type { Pipeline } from "../service/pipeline/pipeline.ts";
import type { TrackedEngine } from "../service/pipeline/tracked-engine.ts";
import { statusOf } from "../service/status.ts";
import { Installer } from "./installer.ts";
import { endLife, markFalseAlarms, stateAge } from "./lives.ts";
import type { Request } from "./requests.ts";

/** An alarm that should be silent for longer wants another monitor. */
const MAX_SHELF_DAYS = 21;
const STATUS_PATIENCE_MS = 250;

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
    if (request.command === "status") {
      const status = statusOf(this.gateway);
      // So that what it tells has also been printed, unless the disk or the reader is slow.
      await Promise.race([this.gateway.published(), sleep(STATUS_PATIENCE_MS, undefined, { ref: false })]);
      return status;
    }
    const lines = await this.#carryOut(request);
    const { outbox, writes } = this.gateway;
    if (await outbox.commit()) {
      await writes.settled();
      return lines;
    }
    return [...lines, "The journal cannot be written, so a restart may undo this."];
  }

  #carryOut(request: Request): string[] | Promise<string[]> {
    switch (request.command) {
      case "ack": {
        const { all, unit, rule, falseAlarm } = request;
        return this.#acknowledge(all ? this.#engines() : [this.#find(unit)], rule, { falseAlarm, all });
      }
      case "shelve":
        return this.#shelve(this.#find(request.unit), request.rule, request.forMs);
      case "unshelve":
        return this.#unshelve(this.#find(request.unit), request.rule);
      case "end": {
        const tracked = this.#find(request.unit);
        return endLife(this.#pipelineOf(tracked.unit), tracked, request.ending, request.component);
      }
      case "age": {
        const { unit = this.#find(undefined).unit, component, age } = request;
        return stateAge(this.#pipelineOf(unit), unit, component, age);
      }
      case "install": {
        const { file, bytes, signature, source } = request;
        const signed = signature === undefined ? undefined : Buffer.from(signature, "base64");
        const next = this.gateway.admit({ file, bytes: Buffer.from(bytes, "base64"), signature: signed });
        return this.#installer.install(next, source);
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

  #acknowledge(
    engines: readonly TrackedEngine[],
    rule: string | undefined,
    { falseAlarm = false, all = false },
  ): string[] {
    if (rule !== undefined) checkRule(engines, rule);
    const marked = falseAlarm ? markFalseAlarms(this.gateway, engines[0], rule) : [];
    const acknowledged = engines.flatMap(({ watch: { alarms, unit } }) =>
      (rule === undefined ? [...alarms.latches.keys()] : [rule])
        .filter((name) => alarms.acknowledge(name))
        .map((name) => `Acknowledged ${name} on engine ${unit}.`),
    );
    const faults = all ? this.gateway.faults.acknowledge().map((reason) => `Acknowledged that ${reason}.`) : [];
    const lines = [...acknowledged, ...marked, ...faults];
    return lines.length > 0 ? lines : ["No alarm was waiting to be acknowledged."];
  }

  #shelve(tracked: TrackedEngine, rule: string | undefined, forMs: number): string[] {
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

  #timeShelf(tracked: TrackedEngine, rule: string, leftMs: number): void {
    const until = tracked.watch.alarms.shelves.get(rule)?.until;
    const expire = () => {
      const { alarms } = tracked.watch;
      if (alarms.shelves.get(rule)?.until === until && this.#engines().includes(tracked)) alarms.unshelve(rule);
    };
    setTimeout(expire, Math.max(leftMs, 0)).unref();
  }

  #unshelve(tracked: TrackedEngine, rule: string | undefined): string[] {
    const { alarms, unit } = tracked.watch;
    if (rule !== undefined) checkRule([tracked], rule);
    const rules = (rule === undefined ? [...alarms.shelves.keys()] : [rule]).filter((name) => alarms.unshelve(name));
    return rules.length > 0 ? rules.map((name) => `Unshelved ${name} on engine ${unit}.`) : ["Nothing was shelved."];
  }

  #find(unit: string | undefined): TrackedEngine {
    const engines = this.#engines();
    const only = unit === undefined && engines.length === 1;
    const found = only
      ? engines[0]
      : engines.find(({ watch }) => watch.unit === unit || printable(watch.unit) === unit);
    if (found) return found;
    const known =
      engines.length > 0 ? `There are: ${list(engines.map(({ watch }) => watch.unit))}` : "None has been heard";
    throw new InputError(`${unit === undefined ? "name an engine" : `there is no engine ${unit}`}. ${known}`);
  }

  #engines(): TrackedEngine[] {
    return this.gateway.pipelines.flatMap(({ roster }) => [...roster.engines.values()]);
  }

  #pipelineOf(unit: string): Pipeline {
    const pipeline = this.gateway.pipelines.find(({ plan }) => plan.owns(unit));
    if (!pipeline) throw new InputError(`no source can have an engine ${unit}. Name it SOURCE/NAME`);
    return pipeline;
  }
}

function checkRule(engines: readonly TrackedEngine[], rule: string): void {
  const rules = new Set(
    engines.flatMap(({ watch: { monitor, alarms } }) => [
      ...monitor.rules,
      ...alarms.latches.keys(),
      ...alarms.shelves.keys(),
    ]),
  );
  if (!rules.has(rule)) throw new InputError(`there is no rule ${rule}. There are: ${list([...rules])}`);
}
