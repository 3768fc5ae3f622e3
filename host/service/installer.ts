/** Swaps a monitor in while the host runs. Whatever is refused leaves the old one running, untouched. */

import { InputError } from "../../core/input-error.ts";
import { nameFinder } from "../../core/names.ts";
import { list } from "../../core/wording.ts";
import type { Gateway } from "./gateway.ts";
import type { MonitorFile, Release } from "./release.ts";
import type { Changeover, Station } from "./station.ts";
import { periodOf } from "./timing.ts";

export class Installer {
  #busy = false;

  constructor(private readonly gateway: Gateway) {}

  async install(candidate: MonitorFile, source: string | undefined): Promise<string[]> {
    if (this.#busy) throw new InputError("another monitor is being installed");
    this.#busy = true;
    try {
      const next = this.gateway.admit(candidate);
      const stations = this.#choose(source).filter(({ release }) => release.checksum !== next.checksum);
      return stations.length > 0
        ? await this.#replace(stations, next)
        : [`Monitor ${next.checksum} is already running.`];
    } finally {
      this.#busy = false;
    }
  }

  /** Installs the monitor that ran before. A second rollback therefore undoes the first. */
  rollBack(source: string | undefined): Promise<string[]> {
    const [{ plan }] = this.#choose(source);
    const previous = this.gateway.folder?.installed.previous(plan.name, plan.configured);
    if (!previous) throw new InputError("no monitor has been installed, so there is none to go back to");
    return this.install(previous, source);
  }

  async #replace(stations: readonly Station[], next: Release): Promise<string[]> {
    const { gateway } = this;
    for (const { plan } of stations) {
      if (periodOf(next, plan.link.periodMs) === plan.link.periodMs) continue;
      throw new InputError("this monitor has a period and the running one has none. Configure it, and restart");
    }
    const changes: Changeover[] = [];
    for (const station of stations) changes.push(await station.prepare(next));
    // From here on nothing waits, so no frame can come between.
    const lines = stations.flatMap((station) => describeChange(station, next));
    const replacements = stations.map(({ plan, release }) => {
      return { source: plan.name, configured: plan.configured, previous: release };
    });
    try {
      for (const change of changes) change.retarget();
      gateway.folder?.installed.install(next, replacements);
    } catch (error) {
      for (const change of changes) change.undo();
      throw error;
    }
    for (const { plan } of stations) gateway.publish({ event: "install", source: plan.name, checksum: next.checksum });
    for (const change of changes) change.swap();
    gateway.checkpoint();
    return lines;
  }

  #choose(source: string | undefined): Station[] {
    const { stations } = this.gateway;
    const chosen = stations.filter(({ plan }) => source === undefined || plan.name === source);
    if (new Set(chosen.map(({ release }) => release.checksum)).size === 1) return chosen;
    const names = list(stations.map(({ plan }) => plan.name));
    const trouble = source === undefined ? "the sources run different monitors" : `there is no source ${source}`;
    throw new InputError(`${trouble}. Give --source with one of: ${names}`);
  }
}

function describeChange({ plan, release, engines, recordedSignals }: Station, next: Release): string[] {
  const find = nameFinder(recordedSignals);
  const unrecorded = next.monitor.signals.filter((name) => find(name) < 0);
  return [
    `${plan.name}: monitor ${next.checksum} replaces ${release.checksum} on ${engines.size} engine(s).`,
    ...(unrecorded.length > 0
      ? [`These signals were not being recorded, and have no history: ${list(unrecorded)}.`]
      : []),
  ];
}
