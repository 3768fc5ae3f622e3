/** How rule text is laid out on the page. */

/** Past this many characters, a sum, call or chain is laid out over several lines. */
const LINE_WIDTH = 100;

/** The shortest text that reads back as exactly this number. */
export function printNumber(value: number): string {
  if (Number.isNaN(value)) return "missing";
  return Object.is(value, -0) ? "-0" : String(value).replace("Infinity", "infinity");
}

export const list = (items: readonly string[]) => `[${items.join(", ")}]`;
export const indented = (text: string) => `  ${text.replaceAll("\n", "\n  ")}`;

export function headed(head: string, body: string): string {
  return body.includes("\n") ? `${head}\n${indented(body)}` : `${head} ${body}`;
}

export function onLines(parts: readonly string[], separator: string): string {
  const oneLine = parts.join(separator);
  const fits = oneLine.length <= LINE_WIDTH && !oneLine.includes("\n");
  return fits ? oneLine : parts.join(`${separator.trim()}\n`);
}

export function parenthesised(text: string): string {
  return text.includes("\n") ? `(\n${indented(text)}\n)` : `(${text})`;
}
