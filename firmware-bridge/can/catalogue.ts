/** The messages that a CAN source knows, the signals that they offer, and which message a frame is. */
import type { Offer } from "../source/source.ts";
import { readDbc } from "./dbc.ts";
import { ENGINE_MESSAGES } from "./engine-messages.ts";
import { isProprietary, PLACEHOLDER_ADDRESS, pgnOf } from "./j1939.ts";
import type { CanSource } from "./options.ts";
import type { CanSignal, Message } from "./signal.ts";

/** Some DBCs describe the frames of a fast packet, and not its content. */
const FRAMING = /^fastPacket/;

export class Catalogue {
  readonly messages: readonly Message[];
  readonly offers: Offer[] = [];
  /** For each offer, where it is sent. */
  readonly carriers: { readonly message: Message; readonly signal: CanSignal }[][] = [];
  private readonly byId = new Map<number, Message>();
  private readonly byPgn = new Map<number, Message[]>();

  private readonly isPinned: boolean;

  constructor({ dbc, j1939, address }: Pick<CanSource, "dbc" | "j1939" | "address">) {
    this.isPinned = address !== undefined;
    this.messages = dbc === undefined ? ENGINE_MESSAGES : readDbc(dbc, j1939);
    const uses = new Map<string, number>();
    for (const message of this.messages) {
      const pgn = pgnOf(message.id);
      if (message.family === "plain") this.byId.set(frameKey(message.id, message.extended), message);
      else if (!message.signals[0]?.flaw || message.signals.some(({ flaw }) => !flaw))
        this.byPgn.set(pgn, [...(this.byPgn.get(pgn) ?? []), message]);
      for (const { name } of message.signals) uses.set(name, (uses.get(name) ?? 0) + 1);
    }
    const positions = new Map<string, number>();
    for (const message of this.messages) {
      for (const signal of message.signals.filter(({ name }) => !FRAMING.test(name))) {
        // In a DBC, two messages may give one name to different things.
        const ambiguous = dbc !== undefined && uses.get(signal.name) !== 1;
        const name = ambiguous ? `${message.name}.${signal.name}` : signal.name;
        if (!positions.has(name)) {
          positions.set(name, this.offers.length);
          const { unit, labels, gather } = signal;
          this.offers.push({ name, shortName: signal.name, unit, labels, gather });
          this.carriers.push([]);
        }
        this.carriers[positions.get(name) as number].push({ message, signal });
      }
    }
  }

  get hasJ1939(): boolean {
    return this.messages.some(({ family }) => family === "j1939");
  }

  /** A message that is matched by its whole id. */
  findExact(id: number, extended: boolean): Message | undefined {
    return this.byId.get(frameKey(id, extended));
  }

  /** The address counts only for a maker's own PGN, or where several messages share one. */
  findByPgn(pgn: number, source: number): Message | undefined {
    const candidates = this.byPgn.get(pgn) ?? [];
    if (candidates.length === 1 && (this.isPinned || !isProprietary(pgn))) return candidates[0];
    const addressOf = ({ id }: Message) => id & 0xff;
    return (
      candidates.find((message) => addressOf(message) === source) ??
      candidates.find((message) => addressOf(message) >= PLACEHOLDER_ADDRESS)
    );
  }
}

/** A standard and an extended id of the same value are different frames. */
export function frameKey(id: number, extended: boolean): number {
  return extended ? id : ~id;
}
