/** Matches the signals that are wanted to those that a source offers, by name, and their units. */

import { nameFinder, splitHeading } from "../../core/names.ts";
import { type Conversion, conversion } from "../../core/units.ts";
import { list } from "../../core/wording.ts";
import { pickBits } from "../source/bit-field.ts";
import type { Mapping, Offer, Source, WantedSignal } from "../source/source.ts";

/** How one offered signal becomes one value of a frame. */
export interface Route extends Conversion {
  readonly offer: number;
  readonly slot: number;
  readonly signal: WantedSignal;
  /** Whether a number needs only its conversion. */
  readonly plain: boolean;
  readonly invalid: readonly number[] | undefined;
  readonly field: Mapping["field"];
  readonly labels: ReadonlyMap<number, string> | undefined;
}

export interface Routing {
  readonly routes: readonly Route[];
  /** Why a signal that is not optional has no route. */
  readonly problem?: string;
}

export function mappingFinder(source: Source): (name: string) => Mapping {
  const entries = Object.entries(source.signals ?? {});
  const find = nameFinder(entries.map(([name]) => name));
  return (name) => entries[find(name)]?.[1] ?? {};
}

export function findRoutes(offers: readonly Offer[], signals: readonly WantedSignal[], source: Source): Routing {
  const findOffer = nameFinder(offers.map(({ name }) => name));
  const mappingOf = mappingFinder(source);
  const routes: Route[] = [];
  const absent: string[] = [];
  const problems: string[] = [];
  signals.forEach((signal, slot) => {
    const { from = signal.name, unit, invalid, field } = mappingOf(signal.name);
    const heading = findOffer(from) >= 0 ? { name: from } : splitHeading(from);
    const offer = findOffer(heading.name);
    const [sentIn, wantedIn] = [unit ?? offers[offer]?.unit, signal.unit ?? (from === signal.name ? heading.unit : "")];
    const converted = conversion(sentIn, wantedIn);
    if (offer >= 0 && converted) {
      const { scale, offset } = converted;
      const plain = !signal.code && !invalid && !field;
      routes.push({ scale, offset, offer, slot, signal, plain, invalid, field, labels: offers[offer].labels });
    } else if (signal.optional) return;
    else if (offer < 0) absent.push(from);
    else problems.push(`${from} comes in ${sentIn}, which cannot be converted to ${wantedIn}`);
  });
  if (absent.length > 0) {
    const names = list(offers.map(({ name }) => name));
    problems.push(`the source has no single signal named ${list(absent)}; map one from those that it has: ${names}`);
  }
  return problems.length > 0 ? { routes, problem: problems.join("; ") } : { routes };
}

/** A number from the source as a frame's value: in the wanted unit, or as the code of its label. */
export function routeValue(route: Route, sent: number): number {
  if (route.plain) return sent * route.scale + route.offset;
  if (route.invalid?.includes(sent)) return Number.NaN;
  const value = route.field ? pickBits(route.field, sent) : sent;
  const { code } = route.signal;
  if (code === undefined || Number.isNaN(value)) return value * route.scale + route.offset;
  return code(route.labels?.get(value) ?? String(value));
}
