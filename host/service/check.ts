/** `forewarn-host check`: all that `run` would refuse, found without opening a port or writing a file. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { formatHeading, nameFinder } from "../../core/names.ts";
import { textTable } from "../../core/text-table.ts";
import { formatDuration } from "../../core/units.ts";
import { list } from "../../core/wording.ts";
import { type Feed, openFeed } from "../../firmware-bridge/feed/feed.ts";
import { describeLink, protocolOf } from "../../firmware-bridge/feed/protocols.ts";
import { findRoutes } from "../../firmware-bridge/frames/routes.ts";
import { clientOptions } from "../../firmware-bridge/mqtt/broker.ts";
import { isFile } from "../../firmware-bridge/source/source.ts";
import type { Config } from "../config/config.ts";
import { topicOf } from "../outputs/mqtt.ts";
import { identityFile } from "../store/identity.ts";
import { Installed } from "../store/installed.ts";
import { admission, NO_MONITOR } from "../store/monitor-file.ts";
import { Inputs } from "./pipeline/inputs.ts";
import { checkRuleNames, planSources, type SourcePlan } from "./plan/plan.ts";

/** Lines that say what would run. Throws if it would not. */
export async function checkConfig(config: Config): Promise<string[]> {
  const lines: string[] = [];
  const warn = (warning: string) => void lines.push(`Warning: ${warning}`);
  const installed = config.state === undefined ? undefined : new Installed(config.state, warn, { readOnly: true });
  const plans = planSources(config, await admission(config.publicKey), installed);
  checkRuleNames(config, plans);
  for (const plan of plans) lines.push(...(await checkSource(plan, config.publicKey !== undefined, warn)));
  if (config.mqtt && config.state !== undefined) {
    clientOptions(config.mqtt);
    const identity = identityFile(config.state).read(warn) ?? {
      id: "ID",
      plainTopic: existsSync(join(config.state, "mqtt.cursor")),
    };
    lines.push(`Events go to the MQTT topic ${topicOf(config.mqtt, identity)}/events.`);
  }
  if (config.state === undefined) warn("there is no state folder, so a restart forgets every engine and alarm");
  return [...lines, "The config is sound."];
}

async function checkSource(plan: SourcePlan, signed: boolean, warn: (warning: string) => void): Promise<string[]> {
  const { name, link, loaded } = plan;
  const wanted = new Inputs(loaded.monitor.description, { ...plan, recording: false }).wanted();
  const recorded = plan.record.map((signal) => ({ name: signal, optional: true }));
  const feed: Feed = await openFeed(
    link,
    { ...wanted, signals: [...wanted.signals, ...recorded] },
    { frame: () => feed.close(), problem: warn },
  );
  // A file is read as far as its first frame, since that is where its columns are known.
  if (isFile(link) && wanted.signals.length > 0) await feed.run();
  if (link.serial !== undefined && !existsSync(link.serial)) warn(`${link.serial} is not there; run would wait for it`);
  const offers = feed.offered();
  const findOffer = nameFinder(offers.map((offer) => offer.name));
  const absent = plan.record.filter((signal) => findOffer(link.signals?.[signal]?.from ?? signal) < 0);
  if (offers.length > 0 && absent.length > 0) warn(`${name} has no ${list(absent)} to record`);
  const { routes } = findRoutes(offers, wanted.signals, link);
  const rows = wanted.signals.map((signal, slot) => {
    const offer = offers[routes.find((route) => route.slot === slot)?.offer ?? -1];
    if (!offer && signal.fixed) return [`  ${formatHeading(signal)}`, 'from the config\'s "register"'];
    if (signal.event !== undefined && link.eventsElsewhere) return [`  ${signal.name}`, "from its events"];
    if (signal.ageOf !== undefined) return [`  ${formatHeading(signal)}`, `from repaired --component ${signal.ageOf}`];
    const from = offer ? formatHeading(offer) : `${link.signals?.[signal.name]?.from ?? signal.name} (not yet seen)`;
    return [`  ${formatHeading(signal)}`, `from ${from}`];
  });
  const { rules } = loaded.monitor;
  const period = link.periodMs === undefined ? "for each row" : `every ${formatDuration(link.periodMs)}`;
  return [
    `${name}: ${protocolOf(link)} from ${describeLink(link)}, a frame ${period}`,
    loaded.checksum === NO_MONITOR
      ? "  no monitor: it only records"
      : `  ${loaded.file}: ${signed ? "signed " : ""}monitor ${loaded.checksum}, ${rules.length} rule(s)`,
    textTable(rows),
    ...plan.eventSources.map((events) => `${events.name}: its events, from ${describeLink(events.link)}`),
  ];
}
