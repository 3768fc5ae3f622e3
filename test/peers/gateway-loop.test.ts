/** The whole loop through the real commands: deploy, run, mark, export, retrain, install. */
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { mean } from "../../core/statistics.ts";
import { forewarn, forewarnHost, scratchFolder } from "../support/programs.ts";
import { ptyPair } from "../support/pty.ts";
import { eventsIn, site } from "../support/running-host.ts";

function succeed(result) {
  expect(result.status, result.stderr).toBe(0);
  return result.stdout;
}

/** Made-up engines that wear out, and their lines as a device would send them: with no failed column. */
function fleet(units, seed) {
  const file = join(scratchFolder(), "fleet.csv");
  succeed(forewarn(["simulate", "--units", `${units}`, "--seed", `${seed}`, "--seizures", "0", "--out", file]));
  const [header, ...rows] = readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.slice(0, line.lastIndexOf(",")));
  const lives = Array.from({ length: units }, (_, unit) => rows.filter((row) => row.startsWith(`${unit + 1},`)));
  return { file, header, lives };
}

function trained(data, lead, ...more) {
  const out = join(scratchFolder(), "engine.fwm");
  succeed(forewarn(["train", data, "--lead", `${lead}`, "--out", out, ...more]));
  return out;
}

/** Each life's lead under a monitor, by replay; 0 for a miss. */
function leadsOf(monitor, { file, lives }) {
  const events = eventsIn(succeed(forewarn(["replay", monitor, file, "--json"])));
  const firstAlarm = (unit) => events.find((event) => event.event === "alarm" && event.unit === `${unit + 1}`);
  return lives.map((life, unit) => (firstAlarm(unit) ? life.length - firstAlarm(unit).frame + 1 : 0));
}

async function deploy(monitor, header) {
  const cable = await ptyPair();
  const place = site(readFileSync(monitor), { sources: [{ serial: cable.gateway }] });
  const host = await place.start();
  appendFileSync(cable.device, `${header}\n`);
  let sent = 0;
  const command = (...args) => succeed(forewarnHost([...args, "--config", place.config]));
  return {
    host,
    command,
    send(rows) {
      appendFileSync(cable.device, `${rows.join("\n")}\n`);
      sent += rows.length;
      return host.took(sent);
    },
    retrain(lead) {
      command("export", "--out", join(place.folder, "lives.csv"));
      return trained(join(place.folder, "lives.csv"), lead, "--from", monitor);
    },
  };
}

test("deploy, run to failure, mark it, export, retrain, install live: the next engine is warned earlier", async () => {
  const late = trained(fleet(20, 1).file, 10);
  const field = fleet(9, 2);
  const gateway = await deploy(late, field.header);
  for (const [unit, life] of field.lives.slice(0, 8).entries()) {
    await gateway.send(life);
    gateway.command("failure", `${unit + 1}`);
  }
  const next = field.lives[8];
  await gateway.send(next.slice(0, 60));
  const better = gateway.retrain(30);
  gateway.command("install", better);
  await gateway.send(next.slice(60));
  await gateway.host.stop("SIGTERM");

  const { frame } = gateway.host.events.find(({ event, unit }) => event === "alarm" && unit === "9");
  const lead = next.length - frame + 1;
  expect(lead).toBeGreaterThan(leadsOf(late, field)[8] + 5);
  // The swap came in mid-life, and made no difference to the verdicts.
  expect(lead).toBe(leadsOf(better, field)[8]);
});

test.each([0, 2])(
  "retraining on engines repaired after a right warning, and %i failures, warns no later",
  async (failures) => {
    const deployed = trained(fleet(40, 3).file, 30);
    const field = fleet(12, 4);
    const leads = leadsOf(deployed, field);
    const gateway = await deploy(deployed, field.header);
    for (const [unit, life] of field.lives.entries()) {
      const heeded = unit >= failures;
      await gateway.send(heeded ? life.slice(0, life.length - leads[unit] + 3) : life);
      await gateway.host.ask({ command: "end", unit: `${unit + 1}`, ending: heeded ? "repaired" : "failure" });
    }
    expect(gateway.host.story().filter((line) => line.startsWith("alarm")).length).toBeGreaterThanOrEqual(12);
    const unseen = fleet(60, 5);
    expect(mean(leadsOf(gateway.retrain(30), unseen))).toBeGreaterThanOrEqual(mean(leadsOf(deployed, unseen)));
  },
);
