/** Swaps a monitor in while the host runs. Whatever is refused leaves the old one running, untouched. */

import { InputError } from "../../core/input-error.ts";
import { nameFinder } from "../../core/names.ts";
import { list } from "../../core/wording.ts";
import type { Gateway } from "../service/gateway.ts";
import { MonitorSwap } from "../service/pipeline/monitor-swap.ts";
import type { Pipeline } from "../service/pipeline/pipeline.ts";
import { periodOf } from "../service/plan/timing.ts";
import { type LoadedMonitor, NO_MONITOR } from "../store/monitor-file.ts";

export class Installer {
  #busy = false;

  constructor(private readonly gateway: Gateway) {}

  async install(next: LoadedMonitor, source: string | undefined): Promise<string[]> {
    if (this.#busy) throw new InputError("another monitor is being installed");
    this.#busy = true;
    try {
      const pipelines = this.#choose(source).filter(({ loaded }) => loaded.checksum !== next.checksum);
      return pipelines.length > 0
        ? await this.#replace(pipelines, next)
        : [`Monitor ${next.checksum} is already running.`];
    } finally {
      this.#busy = false;
    }
  }

  /** Installs the monitor that ran before. A second rollback therefore undoes the first. */
  rollBack(source: string | undefined): Promise<string[]> {
    const [{ plan }] = this.#choose(source);
    const previous = this.gateway.folder?.installed.previous(plan.name, plan.configured, this.gateway.admit);
    if (!previous) throw new InputError("no monitor has been installed, so there is none to go back to");
    return this.install(previous, source);
  }

  async #replace(pipelines: readonly Pipeline[], next: LoadedMonitor): Promise<string[]> {
    const { gateway } = this;
    for (const { plan } of pipelines) {
      if (periodOf(next, plan.link.periodMs) === plan.link.periodMs) continue;
      throw new InputError("this monitor has a period and the running one has none. Configure it, and restart");
    }
    const replacements = pipelines.map(({ plan: { name, configured, link }, loaded }) => {
      return {
        source: name,
        configured,
        previous: loaded,
        sampling: { periodMs: link.periodMs, running: link.running },
      };
    });
    await gateway.folder?.installed.store([next, ...replacements.map(({ previous }) => previous)]);
    const swaps = pipelines.map((pipeline) => new MonitorSwap(pipeline, next));
    for (const swap of swaps) await swap.prepare();
    // From here to the checkpoint nothing waits, so no frame can come between.
    const lines = pipelines.flatMap((pipeline) => describeChange(pipeline, next));
    try {
      for (const swap of swaps) swap.retarget();
    } catch (error) {
      for (const swap of swaps) swap.undo();
      throw error;
    }
    gateway.folder?.installed.install(next, replacements);
    gateway.folder?.installed.save(gateway.writes);
    const checksum = next.checksum === NO_MONITOR ? undefined : next.checksum;
    for (const { plan } of pipelines) gateway.publish({ event: "install", source: plan.name, checksum });
    for (const swap of swaps) swap.finish();
    await gateway.checkpoint();
    return lines;
  }

  #choose(source: string | undefined): Pipeline[] {
    const { pipelines } = this.gateway;
    const chosen = pipelines.filter(({ plan }) => source === undefined || plan.name === source);
    if (new Set(chosen.map(({ loaded }) => loaded.checksum)).size === 1) return chosen;
    const names = list(pipelines.map(({ plan }) => plan.name));
    const trouble = source === undefined ? "the sources run different monitors" : `there is no source ${source}`;
    throw new InputError(`${trouble}. Give --source with one of: ${names}`);
  }
}

function describeChange({ plan, loaded, roster, inputs }: Pipeline, next: LoadedMonitor): string[] {
  const find = nameFinder(inputs.recorded.map(({ name }) => name));
  const unrecorded = next.monitor.description.signals
    .filter(({ name, of = name, fixed, ageOf }) => !fixed && ageOf === undefined && find(name) < 0 && find(of) < 0)
    .map(({ name }) => name);
  const change = loaded.checksum === NO_MONITOR ? "now runs" : `replaces ${loaded.checksum}`;
  if (next.checksum === NO_MONITOR) return [`${plan.name}: there is no monitor now, so it only records.`];
  return [
    `${plan.name}: monitor ${next.checksum} ${change} on ${roster.engines.size} engine(s).`,
    ...(unrecorded.length > 0
      ? [`These signals were not being recorded, and have no history: ${list(unrecorded)}.`]
      : []),
  ];
}
