/** Reads every signal that a source offers, for people who want to see what is there. */
import { openFeed } from "./feed.ts";
import type { Feed, FeedListener, Offer, Position, Quality, Source } from "./source.ts";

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

/** As `openFeed`, for the offers that `include` accepts, now and as more turn up. It makes no frames. */
export async function openSurvey(
  source: Source,
  include: (offer: Offer) => boolean,
  listener: SurveyListener,
): Promise<Feed> {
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
    { signals: [] },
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
