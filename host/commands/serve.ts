/** `forewarn-host run`: puts a gateway together from what its config uses, and loads nothing else. */
import { describeDrops } from "../../firmware-bridge/feed/feed.ts";
import { isFile } from "../../firmware-bridge/source/source.ts";
import type { Config } from "../config/config.ts";
import type { Request } from "../control/requests.ts";
import { log } from "../health/log.ts";
import { Gateway } from "../service/gateway.ts";
import { collectOldGarbageEarly } from "../service/v8-flags.ts";
import { admission, type MonitorLoader } from "../store/monitor-file.ts";

export async function runGateway(config: Config): Promise<void> {
  const admit = await admission(config.publicKey);
  const gateway =
    config.state === undefined ? await plainGateway(config, admit) : await lastingGateway(config, config.state, admit);
  for (const signal of ["SIGTERM", "SIGINT"]) process.once(signal, () => gateway.stop());
  if (config.http) {
    const [{ serveHttp }, { statusSourceOf }] = await Promise.all([
      import("../outputs/http.ts"),
      import("../service/series.ts"),
    ]);
    collectOldGarbageEarly();
    await serveHttp(config.http, statusSourceOf(gateway));
  }
  if (process.env.NOTIFY_SOCKET) (await import("../service/watchdog.ts")).startWatchdog();
  await gateway.run();
  for (const { plan, feed, roster } of gateway.pipelines) {
    const drops = describeDrops({ ...feed.status().dropped, ...roster.refused });
    if (drops) log(`${plan.name}: dropped ${drops}`);
  }
}

async function plainGateway(config: Config, admit: MonitorLoader): Promise<Gateway> {
  const gateway = new Gateway(config, admit);
  await gateway.prepare();
  return gateway;
}

/** The folder is locked before anything in it is read. A request that comes early waits until the engines are back. */
async function lastingGateway(config: Config, state: string, admit: MonitorLoader): Promise<Gateway> {
  const [{ serve }, { StateFolder }, { Operator }, { blockOnWrites }] = await Promise.all([
    import("../control/socket.ts"),
    import("../store/state-folder.ts"),
    import("../control/operator.ts"),
    import("../store/disk/files.ts"),
  ]);
  if (config.sources.every(({ link }) => isFile(link))) blockOnWrites();
  const locked = serve(state, async (request: Request): Promise<unknown> => (await started).operator.answer(request));
  const started = locked.then(async (unlock) => {
    process.once("exit", unlock);
    const gateway = new Gateway(config, admit, (writes) => new StateFolder(state, config, writes));
    await gateway.prepare();
    return { gateway, operator: new Operator(gateway) };
  });
  return (await started).gateway;
}
