/** Small pieces of messages. */

const MOST_LISTED = 24;
const MOST_QUOTED = 12;

/** "1,200". `toLocaleString` would first load the locale data, which takes as long as reading a small fleet. */
export function grouped(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** "1 unit", "1,200 units". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : many}`;
}

/** A user's text in quotes, cut short and with control characters escaped, so that it cannot steer a terminal. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 57)}...` : text);
}

/** "2024-03-01 10:00:00", in UTC. */
export function spellDate(timeMs: number): string {
  return new Date(timeMs).toISOString().slice(0, 19).replace("T", " ");
}

/** "a, b, c and 7 more" */
export function list(items: readonly string[], most = MOST_LISTED): string {
  const rest = items.length - most;
  return items.slice(0, most).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

export function quotedList(texts: readonly string[], most = MOST_QUOTED): string {
  return list(texts.map(quoted), most);
}

/** "a", "a and b", "a, b and c". */
export function series(items: readonly string[], conjunction: "and" | "or"): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${conjunction} ${items.at(-1)}`;
}
