import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { forewarn } from "../support/programs.ts";
import { ptyPair } from "../support/pty.ts";
import { site } from "../support/running-host.ts";

test("the bundle runs on its own, has ARM and x64 bindings and no trainer, and its unit verifies", async () => {
  const cable = await ptyPair();
  const place = site("alarm hot: x > 5", { sources: [{ serial: cable.gateway }], http: { port: 0 } });
  const bundle = join(place.folder, "bundle");
  expect(forewarn(["bundle", "--out", bundle]).status).toBe(0);

  const files = readdirSync(bundle, { recursive: true });
  expect(files.filter((file) => /trainer|^node_modules\/(assemblyscript|typescript|@observablehq)/.test(file))).toEqual(
    [],
  );
  for (const system of ["linux-arm", "linux-arm64", "linux-x64"]) {
    expect(existsSync(join(bundle, "node_modules/@serialport/bindings-cpp/prebuilds", system))).toBe(true);
  }

  const host = await place.start({ program: join(bundle, "forewarn-host") });
  appendFileSync(cable.device, "x\n9\n");
  await host.until(() => host.story().includes("alarm 1@1 hot"));
  expect(spawnSync(join(bundle, "forewarn-host"), ["ack", "--state", place.state]).status).toBe(0);
  const [url] = await host.until(() => /http:\S+/.exec(host.log));
  for (const page of ["", "metrics"]) expect(await (await fetch(url + page)).text()).toContain("hot");
  const lazy = spawnSync(process.execPath, ["-e", 'require("mqtt")'], {
    cwd: bundle,
    encoding: "utf8",
  });
  expect(lazy).toMatchObject({ status: 0, stderr: "" });

  const verify = spawnSync("systemd-analyze", ["verify", join(bundle, "forewarn-host.service")], { encoding: "utf8" });
  expect(verify).toMatchObject({ status: 0, stdout: "", stderr: "" });
});
