import { mkdirSync } from "node:fs";
import { expect, test } from "vitest";
import { loadConfig } from "../../host/config/config.ts";
import { Gateway } from "../../host/service/gateway.ts";
import { admission } from "../../host/service/release.ts";
import { StateFolder } from "../../host/store/state-folder.ts";
import { site } from "../support/running-host.ts";

const ALARM = { event: "alarm", unit: "a", frame: 1, rule: "hot" };

test("a kill between an event and its commit skips no id, though a life began meanwhile", async () => {
  const place = site("alarm hot: x > 5");
  mkdirSync(place.state);
  const config = await loadConfig({ config: place.config, link: {} });
  const admit = await admission(undefined);
  const open = () => new Gateway(config, admit, (faults) => new StateFolder(place.state, config, faults));
  const killed = open();
  killed.publish(ALARM);
  killed.outbox.commit();
  killed.publish(ALARM);
  killed.record("b", 1, Float32Array.of(9), { signals: [{ name: "x" }] });
  killed.recorder.flush();

  // The commit waits for this turn to end, so the folder is now as a kill would leave it.
  const restarted = open();
  expect(restarted.recorder.units).toEqual(["b"]);
  expect(restarted.folder.journal.lastId).toBe(1);
  expect(restarted.outbox.add(ALARM)).toBe(2);
});
