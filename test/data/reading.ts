import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeReading } from "../../trainer/data/lives/notes.ts";
import { readFleet } from "../../trainer/data/lives/read.ts";
import { scratchFolder } from "../support/programs.ts";

/** Writes files, given by name, into a new folder. Returns their paths. */
export function saved(files) {
  const folder = scratchFolder();
  return Object.entries(files).map(([name, content]) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  });
}

/** Lives in a form that is easy to write down, such as "A failed: 1,on 2,off; B open: 3,on". */
function spelt({ signals, lives }) {
  const spell = (value, slot) => signals[slot].categories?.[value] ?? Number(value.toPrecision(6));
  const spellLife = ({ unit, ending, frames, frameCount }) => {
    const rows = Array.from({ length: frameCount }, (_, frame) =>
      [...frames.subarray(frame * signals.length, (frame + 1) * signals.length)].map(spell),
    );
    return `${unit} ${ending}: ${rows.join(" ")}`;
  };
  return lives.map(spellLife).join("; ");
}

export async function readPaths(paths, options = {}) {
  const { fleet, notes } = await readFleet(paths, options);
  const names = fleet.signals.map(({ name }) => name);
  return { fleet, notes, names, lives: spelt(fleet), account: describeReading(notes).join("\n") };
}

export const read = (content, options = {}) => readPaths(saved({ "data.csv": content }), options);

/** Lines written on one line, with " / " between them. */
export const table = (text) => `${text.replaceAll(" / ", "\n")}\n`;
