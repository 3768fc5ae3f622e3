/** From a file's bytes to UTF-8 text, for the trainer and the gateway alike. */
import { pipeline } from "node:stream";
import { InputError } from "../core/input-error.ts";

const CHUNK_BYTES = 1 << 18;
/** What a file is, by its first bytes in hex. */
const SIGNATURES = {
  gzip: /^1f8b/,
  zip: /^504b0304/,
  parquet: /^5041523115/,
  "utf-16le": /^fffe/,
  "utf-16be": /^feff/,
};
const UNREAD_FORMS: readonly [signature: RegExp, advice: string][] = [
  [/^d0cf11e0/, "save this workbook as .xlsx with no password, or as CSV"],
  [/^4c4f4747..00/, "this is a Vector BLF log. Convert it with python-can: python3 -m can.logconvert IN.blf OUT.log"],
  [
    /^(4d44462020202020|556e46696e4d4620)/,
    "this is an MF4 log. Convert it with python-can[mf4] (python3 -m can.logconvert IN.mf4 OUT.log), or a CANedge log with its maker's CSV converter",
  ],
  [
    /^(d4c3b2a1|a1b2c3d4|4d3cb2a1|a1b23c4d|0a0d0d0a....0000)/,
    "this is a pcap capture. Convert it with Wireshark: " +
      "tshark -r IN.pcap -T fields -E header=y -e frame.time_epoch -e can.id -e can.flags.xtd -e data.data > OUT.csv",
  ],
];

type Form = keyof typeof SIGNATURES;
type Chunks = AsyncIterable<Buffer>;

/** A file's content, which is UTF-8 unless it is of a binary `form`. */
interface Content {
  readonly form?: "zip" | "parquet";
  readonly chunks: Chunks;
}

/** Undoes gzip and UTF-16, or a stated `encoding`. The source may reuse one buffer for its chunks. */
export async function unpack(raw: Chunks, file: string, encoding?: string): Promise<Content> {
  let { form, chunks } = await peek(raw, file);
  if (form === "gzip") ({ form, chunks } = await peek(gunzip(chunks, file), file));
  if (form === "zip" || form === "parquet") return { form, chunks };
  const label = form?.startsWith("utf") ? form : encoding;
  return { chunks: label ? recode(chunks, label) : chunks };
}

/** As `unpack`, for a reader of text alone. */
export async function* textChunks(raw: Chunks, file: string, encoding?: string): AsyncGenerator<Buffer> {
  const { form, chunks } = await unpack(raw, file, encoding);
  for await (const chunk of chunks) {
    const what = form === "parquet" ? "a Parquet file" : "a workbook or a zip file";
    if (form) throw new InputError(`this is ${what}. Save it as CSV, or use forewarn replay`, { file });
    yield chunk;
  }
}

/** The stream is opened once, so that a pipe can be read too. */
async function peek(source: Chunks, file: string): Promise<{ form?: Form; chunks: Chunks }> {
  const rest = source[Symbol.asyncIterator]();
  const first = await rest.next();
  async function* chunks() {
    try {
      for (let next = first; !next.done; next = await rest.next()) yield next.value;
    } finally {
      await rest.return?.();
    }
  }
  const start = first.done ? "" : first.value.toString("hex", 0, 8);
  const [, advice] = UNREAD_FORMS.find(([signature]) => signature.test(start)) ?? [];
  if (advice) {
    await rest.return?.();
    throw new InputError(advice, { file });
  }
  const form = (Object.keys(SIGNATURES) as Form[]).find((each) => SIGNATURES[each].test(start));
  return { form, chunks: chunks() };
}

async function* gunzip(chunks: Chunks, file: string): AsyncGenerator<Buffer> {
  const { createGunzip } = await import("node:zlib");
  // zlib keeps a chunk for longer than its source does.
  async function* copies() {
    for await (const chunk of chunks) yield Buffer.from(chunk);
  }
  try {
    yield* pipeline(copies(), createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("Z_")) throw error;
    throw new InputError(`the gzip data is damaged or cut short (${message})`, { file });
  }
}

async function* recode(chunks: Chunks, encoding: string): AsyncGenerator<Buffer> {
  let decoder: TextDecoder;
  try {
    decoder = new TextDecoder(encoding);
  } catch {
    throw new InputError(`there is no encoding "${encoding}"`);
  }
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
}
