import { existsSync } from "node:fs";
import { printable } from "../../core/cells.ts";
import { Failure } from "../../core/failure.ts";
import type { Request } from "../control/requests.ts";
import { type HostArguments, stateFolderFrom } from "./options.ts";

/** The running host's answer. */
export async function askHost(argv: HostArguments, request: Request): Promise<unknown> {
  const [folder, { ask }] = await Promise.all([stateFolderFrom(argv), import("../control/socket.ts")]);
  const reply = existsSync(folder) ? await ask(folder, request) : undefined;
  if (!reply) throw new Failure(`no host is running with the state folder ${folder}. Give --state or --config`);
  return reply.result;
}

/** Has the host do something, and tells the user what it did. */
export async function tellHost(argv: HostArguments, request: Request): Promise<void> {
  for (const line of (await askHost(argv, request)) as string[]) console.error(printable(line));
}
