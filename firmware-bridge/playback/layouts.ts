/** Made-up DBC files and register maps, with a place for every signal of some data. */

import { csvCell } from "../../core/cells.ts";
import { InputError } from "../../core/input-error.ts";
import { identifier, PLACEHOLDER_ADDRESS } from "../can/j1939.ts";
import type { PlayedSignal } from "./script.ts";

/** J1939 leaves 256 PGNs from here to makers. */
const FIRST_PROPRIETARY_PGN = 0xff00;
const MAX_SIGNALS = 512;
const EXTENDED_FLAG = 2 ** 31;

const quoted = (text = "") => `"${text.replace(/["\\\r\n]/g, " ")}"`;

/** Two signals a message: numbers as float32, and categories with a value table. */
export function madeUpDbc(signals: readonly PlayedSignal[]): string {
  if (signals.length > MAX_SIGNALS) throw new InputError(`a made-up DBC has room for ${MAX_SIGNALS} signals`);
  const messages: string[] = [];
  const trailer: string[] = [];
  signals.forEach(({ name, unit, categories }, slot) => {
    const key = EXTENDED_FLAG + identifier(FIRST_PROPRIETARY_PGN + (slot >> 1), PLACEHOLDER_ADDRESS);
    const symbol = name
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .replace(/[^\p{L}\p{N}]+/gu, "_");
    const layout = `${(slot & 1) * 32}|${categories ? "16@1+" : "32@1-"}`;
    if (slot % 2 === 0) messages.push("", `BO_ ${key} Simulated${slot >> 1}: 8 Vector__XXX`);
    messages.push(` SG_ ${symbol} : ${layout} (1,0) [0|0] ${quoted(unit)} Vector__XXX`);
    const labels = categories?.map((text, code) => `${code} ${quoted(text)}`).join(" ");
    trailer.push(labels ? `VAL_ ${key} ${symbol} ${labels} ;` : `SIG_VALTYPE_ ${key} ${symbol} : 1;`);
  });
  const attributes = [
    'BA_DEF_ "ProtocolType" STRING ;',
    'BA_DEF_DEF_ "ProtocolType" "";',
    'BA_ "ProtocolType" "J1939";',
  ];
  return ['VERSION ""', "", "NS_ :", "", "BS_:", "", "BU_:", ...messages, "", ...attributes, ...trailer, ""].join("\n");
}

/** One device, with a float32 for each signal. */
export function madeUpRegisterMap(signals: readonly PlayedSignal[]): string {
  const rows = signals.map(({ name, unit = "", categories = [] }, slot) => {
    const labels = categories.map((text, code) => `${code}=${text.replaceAll("|", " ")}`).join("|");
    return [name, String(2 * slot), "float32", unit, labels].map(csvCell).join(",");
  });
  return ["name,address,type,unit,labels", ...rows, ""].join("\n");
}
