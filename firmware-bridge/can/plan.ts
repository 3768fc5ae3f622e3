/** Which signals to read from which CAN messages, for one set of wanted signals. */
import type { Route } from "../frames/routes.ts";
import type { Offer } from "../source/source.ts";
import type { Catalogue } from "./catalogue.ts";
import { faultSignal } from "./faults.ts";
import { pgnOf } from "./j1939.ts";
import { hasEngineInstance, subjectFields } from "./nmea2000.ts";
import { FieldReader, type Message, SignalReader } from "./signal.ts";

export interface MessagePlan {
  readonly message: Message;
  readonly reads: { readonly reader: SignalReader; readonly route: Route }[];
  /** Whether it names its engine, and else the fields that say which of its sender's things it is about. */
  readonly namesEngine: boolean;
  readonly subject: readonly FieldReader[];
  /** Whether its sender is thereby an engine. A gearbox that sends only optional signals or faults is not. */
  makesEngine: boolean;
}

function emptyPlan(message: Message): MessagePlan {
  const pgn = message.family === "plain" ? -1 : pgnOf(message.id);
  const subject = subjectFields(pgn, message).map((field) => new FieldReader(field));
  return { message, reads: [], namesEngine: hasEngineInstance(pgn), subject, makesEngine: false };
}

export class Plan {
  readonly messages = new Map<Message, MessagePlan>();
  readonly faults: { readonly read: ReturnType<typeof faultSignal>; readonly route: Route }[] = [];
  readonly faultsMakeEngine: boolean;
  readonly warnings: string[] = [];

  /** Throws the flaw of a signal that is needed. That of an optional one is a warning. */
  constructor(catalogue: Catalogue, offers: readonly Offer[], routes: readonly Route[]) {
    const measured = routes.filter(({ offer }) => !offers[offer].diagnostic);
    const allOptional = routes.every(({ signal }) => signal.optional);
    this.faultsMakeEngine = measured.length === 0 || (!allOptional && measured.every(({ signal }) => signal.optional));
    for (const route of routes) {
      const { name, diagnostic } = offers[route.offer];
      if (diagnostic) this.faults.push({ read: faultSignal(name), route });
    }
    for (const route of measured) {
      for (const { message, signal } of catalogue.carriers[route.offer]) {
        const doubt = signal.flaw ?? signal.overlap;
        if (doubt && !route.signal.optional) throw doubt;
        if (doubt) this.warnings.push(doubt.message);
        if (signal.flaw) continue;
        const plan = this.messages.get(message) ?? emptyPlan(message);
        plan.reads.push({ reader: new SignalReader(signal, message.family), route });
        plan.makesEngine ||= allOptional || !route.signal.optional;
        this.messages.set(message, plan);
      }
    }
  }
}
