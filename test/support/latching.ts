import { expect } from "vitest";

/** Goes through a journal by the definition of latching. Gives the alarms and shelves that stand at its end. */
export function standingIn(journal) {
  const [latches, shelves] = [new Map(), new Set()];
  for (const { event, unit, rule, id } of journal.filter(({ unit }) => unit)) {
    const key = `${unit} ${rule}`;
    const latch = latches.get(key);
    if (event === "alarm") {
      expect(latches.has(key) || shelves.has(key), `${key} is raised twice, with id ${id}`).toBe(false);
      latches.set(key, { acknowledged: false, cleared: false });
    } else if (event === "ack") {
      expect(latch?.acknowledged, `${key} has no alarm for the ack with id ${id}`).toBe(false);
      latch.acknowledged = true;
    } else if (event === "clear" || event === "recur") latch.cleared = event === "clear";
    else if (event === "shelve") shelves.add(key);
    else if (event === "unshelve") shelves.delete(key);
    if (event === "shelve" || (latch?.acknowledged && latch.cleared)) latches.delete(key);
    const isOwn = (other) => other.startsWith(`${unit} `);
    if (/failure|repaired|retired/.test(event))
      for (const own of [...latches.keys()].filter(isOwn)) latches.delete(own);
    if (event === "retired") for (const own of [...shelves].filter(isOwn)) shelves.delete(own);
  }
  const latched = [...latches].map(([key, { acknowledged }]) => `${key} ${acknowledged}`);
  return [...latched, ...[...shelves].map((key) => `${key} shelved`)].sort();
}

/** The same, as a host's status has them. */
export const standingOf = ({ engines }) =>
  engines
    .flatMap(({ unit, alarms, shelved }) => [
      ...alarms.map(({ rule, acknowledged }) => `${unit} ${rule} ${acknowledged}`),
      ...shelved.map(({ rule }) => `${unit} ${rule} shelved`),
    ])
    .sort();

/** Standard output has each event of the journal once, in order. One that a kill left in doubt is there as `resent`. */
export function expectPrintedOnce(printed, journal) {
  const isEcho = ({ original }, at) => original && original.id === (printed[at - 1]?.original ?? printed[at - 1])?.id;
  const events = printed.filter((event, at) => !isEcho(event, at)).map((event) => event.original ?? event);
  expect(events.map(({ id }) => id)).toEqual(journal.map(({ id }) => id));
  expect(JSON.stringify(events)).toBe(JSON.stringify(journal));
}
