import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { InputError } from "../../core/input-error.ts";
import { refuseFolder } from "../../core/whole-file.ts";
import { openTexts } from "../data/read/files/files.ts";
import { checkPool } from "../logic/checks/checks.ts";
import { parsePool } from "../logic/syntax/parse.ts";
import type { Pool } from "../logic/syntax/syntax.ts";

/** A user's rule file, parsed and checked. */
export async function readRules(file: string): Promise<{ pool: Pool; warnings: string[] }> {
  refuseFolder(file);
  const [{ chunks }] = await openTexts(file, {});
  const pool = parsePool(await text(Readable.from(chunks)), file);
  if (pool.rules.length === 0 && !pool.estimate) {
    throw new InputError('there is no rule in this file. One looks like "alarm hot: coolant > 105"', { file });
  }
  return { pool, warnings: checkPool(pool) };
}
