/** The messages that a CAN source knows, the signals that they offer, and which message a frame is. */
import type { Offer } from "../source/source.ts";
import { readDbc } from "./dbc.ts";
import { ENGINE_MESSAGES } from "./engine-messages.ts";
import { PLACEHOLDER_ADDRESS, pgnOf } from "./j1939.ts";
import type { CanSource } from "./options.ts";
import type { CanSignal, Message } from "./signal.ts";

export class Catalogue {
  readonly messages: readonly Message[];
  readonly offers: Offer[] = [];
  /** For each offer, where it is sent. */
  readonly carriers: { readonly message: Message; readonly signal: CanSignal }[][] = [];
  private readonly byId = new Map<number, Message>();
  private readonly byPgn = new Map<number, Message[]>();

  constructor({ dbc, j1939 }: Pick<CanSource, "dbc" | "j1939">) {
    this.messages = dbc === undefined ? ENGINE_MESSAGES : readDbc(dbc, j1939);
    const uses = new Map<string, number>();
    for (const message of this.messages) {
      const pgn = pgnOf(message.id);
      if (message.family === "plain") this.byId.set(frameKey(message.id, message.extended), message);
      else this.byPgn.set(pgn, [...(this.byPgn.get(pgn) ?? []), message]);
      for (const { name } of message.signals) uses.set(name, (uses.get(name) ?? 0) + 1);
    }
    const positions = new Map<string, number>();
    for (const message of this.messages) {
      for (const signal of message.signals) {
        // In a DBC, two messages may give one name to different things.
        const ambiguous = dbc !== undefined && uses.get(signal.name) !== 1;
        const name = ambiguous ? `${message.name}.${signal.name}` : signal.name;
        if (!positions.has(name)) {
          positions.set(name, this.offers.length);
          this.offers.push({ name, shortName: signal.name, unit: signal.unit, labels: signal.labels });
          this.carriers.push([]);
        }
        this.carriers[positions.get(name) as number].push({ message, signal });
      }
    }
  }

  get hasJ1939(): boolean {
    return this.messages.some(({ family }) => family === "j1939");
  }

  find(id: number, extended: boolean): Message | undefined {
    return this.byId.get(frameKey(id, extended)) ?? (extended ? this.findByPgn(pgnOf(id), id & 0xff) : undefined);
  }

  /** The address counts only where several messages share a PGN, as makers' own ones do. */
  findByPgn(pgn: number, source: number): Message | undefined {
    const candidates = this.byPgn.get(pgn) ?? [];
    if (candidates.length === 1) return candidates[0];
    const from = (address: number) => candidates.find(({ id }) => (id & 0xff) === address);
    return from(source) ?? from(PLACEHOLDER_ADDRESS);
  }
}

/** A standard and an extended id of the same value are different frames. */
export function frameKey(id: number, extended: boolean): number {
  return extended ? id : ~id;
}
