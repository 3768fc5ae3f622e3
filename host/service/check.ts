/** `forewarn-host check`: all that `run` would refuse, found without opening a port or writing a file. */

import { accessSync, constants, existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { formatHeading, nameFinder } from "../../core/names.ts";
import { textTable } from "../../core/text-table.ts";
import { formatDuration } from "../../core/units.ts";
import { list } from "../../core/wording.ts";
import { type Feed, openFeed } from "../../firmware-bridge/feed/feed.ts";
import { describeLink, protocolOf } from "../../firmware-bridge/feed/protocols.ts";
import { findRoutes, mappingFinder } from "../../firmware-bridge/frames/routes.ts";
import { clientOptions } from "../../firmware-bridge/mqtt/broker.ts";
import { isFile, type Offer, type Source, type WantedSignal } from "../../firmware-bridge/source/source.ts";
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
  const fixed = plans.flatMap(({ loaded }) => loaded.monitor.description.signals.filter(({ fixed }) => fixed));
  if (!config.register && fixed.length > 0) {
    warn(`there is no "register", so the source itself must send ${list(fixed.map(({ name }) => name))}`);
  }
  if (config.state === undefined) warn("there is no state folder, so a restart forgets every engine and alarm");
  return [...lines, "The config is sound."];
}

async function checkSource(plan: SourcePlan, signed: boolean, warn: (warning: string) => void): Promise<string[]> {
  const { name, link, loaded } = plan;
  const inputs = new Inputs(loaded.monitor.description, { ...plan, recording: false });
  const wanted = inputs.wanted();
  const recorded = plan.record.map((signal) => ({ name: signal, optional: true }));
  const feed: Feed = await openFeed(
    link,
    { ...wanted, signals: [...wanted.signals, ...recorded] },
    { frame: () => feed.close(), problem: warn },
  );
  // A file is read as far as its first frame, since that is where its columns are known.
  if (isFile(link) && wanted.signals.length > 0) await feed.run();
  for (const events of plan.eventSources) await openFeed(events.link, { signals: inputs.eventSignals }, { frame() {} });
  for (const { serial, input } of [link, ...plan.eventSources.map((events) => events.link)]) {
    if (isFile({ input })) accessSync(input as string, constants.R_OK);
    if (serial === undefined || process.platform === "win32") continue;
    const port = statSync(serial, { throwIfNoEntry: false });
    if (!port) warn(`${serial} is not there; run would wait for it`);
    else if (!port.isCharacterDevice()) warn(`${serial} is not a serial port`);
  }
  const offers = feed.offered();
  const findOffer = nameFinder(offers.map((offer) => offer.name));
  const absent = plan.record.filter((signal) => findOffer(link.signals?.[signal]?.from ?? signal) < 0);
  if (offers.length > 0 && absent.length > 0) warn(`${name} has no ${list(absent)} to record`);
  const { routes } = findRoutes(offers, wanted.signals, link);
  const rows = wanted.signals.map((signal, slot) => {
    const offer = offers[routes.find((route) => route.slot === slot)?.offer ?? -1];
    return [`  ${formatHeading(signal)}`, `from ${originOf(signal, offer, link)}`];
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

function originOf({ name, fixed, event, ageOf }: WantedSignal, offer: Offer | undefined, link: Source): string {
  if (!offer && fixed) return 'the config\'s "register"';
  if (event !== undefined && link.eventsElsewhere) return "its events";
  if (ageOf !== undefined) return `repaired --component ${ageOf}`;
  const { from = name, field } = mappingFinder(link)(name);
  const bits = field && [...new Set([field.lowest, field.lowest + field.width - 1])].join("-");
  return (bits ? `bit ${bits} of ` : "") + (offer ? formatHeading(offer) : `${from} (not yet seen)`);
}
