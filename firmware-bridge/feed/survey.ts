/** Reads every signal that a source offers, for people who want to see what is there. */

import { nameFinder } from "../../core/names.ts";
import type { FeedListener, Offer, Position, Quality } from "../source/source.ts";
import { type Feed, openFeed } from "./feed.ts";
import type { AnySource } from "./protocols.ts";

/** Which signals to show. */
export interface Choice {
  /** Whether to include those of a controller's list of faults. */
  readonly faults: boolean;
  /** Only these. */
  readonly names?: readonly string[];
}

export interface Sighting {
  engine: string;
  offer: Offer;
  /** NaN unless the quality is ok, and for a cell of text. */
  value: number;
  text: string | undefined;
  quality: Quality;
  position: Position;
}

export interface SurveyListener extends Pick<FeedListener, "link" | "problem" | "drain"> {
  sighting(sighting: Sighting): void;
}

/** As `openFeed`, for the chosen offers, now and as more turn up. It makes no frames. */
export async function openSurvey(
  source: AnySource,
  { faults, names }: Choice,
  listener: SurveyListener,
): Promise<Feed> {
  const findName = nameFinder(names ?? []);
  const include = ({ name, diagnostic }: Offer) => (names ? findName(name) >= 0 : faults || !diagnostic);
  let offers: readonly Offer[] = [];
  let texts: (string | undefined)[] = [];
  const wantAll = (offered: readonly Offer[]) => {
    offers = offered.filter(include);
    texts = [];
    const keepText = (slot: number) => (text: string) => {
      texts[slot] = text;
      return Number.NaN;
    };
    feed.want({ signals: offers.map(({ name }, slot) => ({ name, optional: true, codeOther: keepText(slot) })) });
  };
  const feed = await openFeed(
    { ...source, periodMs: undefined, running: undefined },
    { signals: names?.map((name) => ({ name })) ?? [] },
    {
      ...listener,
      offered: wantAll,
      reading(engine, slot, value, quality, position) {
        const text = texts[slot];
        texts[slot] = undefined;
        listener.sighting({ engine, offer: offers[slot], value, text, quality: text ? "ok" : quality, position });
      },
    },
  );
  wantAll(feed.offered());
  return feed;
}
