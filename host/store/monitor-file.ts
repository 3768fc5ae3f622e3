/** A monitor as it is handed to a gateway, and the checks that it must pass there. */
import { existsSync } from "node:fs";
import { InputError } from "../../core/input-error.ts";
import { readWhole } from "../../core/whole-file.ts";
import { Monitor } from "../runtime/monitor.ts";

export interface MonitorFile {
  /** The path that it was read from. */
  readonly file: string;
  readonly bytes: Uint8Array;
  readonly signature?: Uint8Array;
}

export interface LoadedMonitor extends MonitorFile {
  readonly monitor: Monitor;
  /** In eight hex digits. */
  readonly checksum: string;
}

export type MonitorLoader = (candidate: MonitorFile) => LoadedMonitor;

/** Stands for the checksum where a source only records. */
export const NO_MONITOR = "none";

export function noMonitor(): LoadedMonitor {
  return { file: "", bytes: new Uint8Array(), monitor: Monitor.blank(), checksum: NO_MONITOR };
}

export function signaturePath(monitorPath: string): string {
  return `${monitorPath}.sig`;
}

export function readMonitorFile(file: string): MonitorFile {
  const signed = existsSync(signaturePath(file));
  return { file, bytes: readWhole(file), signature: signed ? readWhole(signaturePath(file)) : undefined };
}

/** With a public key, nothing of a monitor is parsed until its signature has been checked. */
export async function admission(publicKeyFile: string | undefined): Promise<MonitorLoader> {
  const check = publicKeyFile === undefined ? undefined : await signatureCheck(publicKeyFile);
  return (candidate) => {
    try {
      check?.(candidate);
      const monitor = Monitor.loadSync(candidate.bytes);
      return { ...candidate, monitor, checksum: monitor.checksum.toString(16).padStart(8, "0") };
    } catch (error) {
      throw error instanceof InputError ? new InputError(error.reason, { file: candidate.file }) : error;
    }
  };
}

async function signatureCheck(publicKeyFile: string): Promise<(candidate: MonitorFile) => void> {
  const { checkSignature, readKey } = await import("../runtime/signature.ts");
  const key = readKey(publicKeyFile, "public");
  return ({ bytes, signature }) => checkSignature(bytes, signature, key);
}
