import { join } from "node:path";
import { SealedFile } from "./disk/sealed.ts";

const FORMAT = 1;

/** Tells gateways with one hostname apart. It belongs to the state folder, as the events' ids do. */
export interface Identity {
  readonly id: string;
  /** The folder was delivering to a topic without the id before it had one, and its subscribers listen there. */
  readonly plainTopic: boolean;
}

export function identityFile(stateFolder: string): SealedFile<Identity> {
  return new SealedFile(join(stateFolder, "identity"), FORMAT);
}

export function newIdentity(plainTopic: boolean): Identity {
  return { id: Math.random().toString(36).slice(2, 10), plainTopic };
}
