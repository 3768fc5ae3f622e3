/** Gives each part of a machine its own lives, and its age as a signal. */
import { InputError } from "../../../../core/input-error.ts";
import { nameKey } from "../../../../core/names.ts";
import type { Signal } from "../../../../core/signal.ts";
import { counted, quotedList } from "../../../../core/wording.ts";
import type { PartEnd } from "../../../../firmware-bridge/frames/life-ends.ts";
import type { Life } from "../../fleet.ts";
import type { DataOptions } from "../../read/options.ts";
import type { Span } from "../rows/spans.ts";

/** Each is learned on its own, so a column of free text must not pass for parts. */
const MAX_COMPONENTS = 64;

/** A life of the whole machine, before its parts' lives are cut from it. */
export interface MachineLife {
  readonly life: Life;
  /** In order, each with the number of frames up to and including its last. */
  readonly partEnds: readonly (PartEnd & { readonly frames: number })[];
  /** The age at its first frame of each part that is known to have one; under "", of all the others. */
  readonly ages: ReadonlyMap<string, number>;
}

/** Spelt as a monitor spells them, or else as they first were. */
export function componentsIn(spans: readonly Span[], monitor: DataOptions["monitor"]): string[] {
  const known = [
    ...(monitor?.components?.map(({ name }) => name) ?? []),
    ...(monitor?.signals.flatMap(({ ageOf }) => ageOf ?? []) ?? []),
  ];
  const names = new Map(known.map((name) => [nameKey(name), name]));
  const add = (name: string) => name && !names.has(nameKey(name)) && names.set(nameKey(name), name);
  for (const { partEnds, replacedAt } of spans) {
    for (const ends of partEnds?.values() ?? []) for (const { component } of ends) add(component);
    for (const component of replacedAt?.keys() ?? []) add(component);
  }
  if (names.size > MAX_COMPONENTS) {
    const found = `${counted(names.size, "part")} (${quotedList([...names.values()], 3)})`;
    throw new InputError(`--component names ${found}, but a machine may have at most ${MAX_COMPONENTS}`);
  }
  // Numbers in their own order, without loading a locale's data.
  const sortKey = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(12, "0"));
  return [...names.values()].sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
}

export function ageName(component: string): string {
  return `${component}_age`;
}

/** Also fills in the part's age at `ageSlot`, where the frames have none. The end of the machine's life renews it. */
function livesOfPart({ life, partEnds, ages }: MachineLife, component: string, ageSlot: number): Life[] {
  const key = nameKey(component);
  const width = life.frames.length / life.frameCount;
  const ends = new Map<number, Life["ending"]>();
  for (const { frames, ending } of partEnds.filter((end) => nameKey(end.component) === key && end.frames > 0)) {
    if (ends.get(frames) !== "failed") ends.set(frames, ending);
  }
  if (!ends.has(life.frameCount)) ends.set(life.frameCount, life.ending === "open" ? "open" : "repaired");
  let from = 0;
  let age = [...ages].find(([name]) => name && nameKey(name) === key)?.[1] ?? ages.get("") ?? Number.NaN;
  return [...ends].map(([to, ending]) => {
    for (let at = from * width + ageSlot; ageSlot >= 0 && at < to * width; at += width, age++) {
      if (Number.isNaN(life.frames[at])) life.frames[at] = age;
    }
    const part = { ...partOfLife(life, from, to), component, ending };
    [from, age] = [to, 1];
    return part;
  });
}

function partOfLife(life: Life, from: number, to: number): Life {
  const { frames, frameCount, firstFrame = 0, times, starts, confirmedHealthy } = life;
  const width = frames.length / frameCount;
  const clipped = (frame: number) => Math.min(Math.max(frame, from), to) - from;
  return {
    ...life,
    frames: frames.subarray(from * width, to * width),
    frameCount: to - from,
    firstFrame: firstFrame + from,
    times: times?.subarray(from, to),
    starts: starts?.filter((frame) => frame > from && frame < to).map(clipped),
    confirmedHealthy: confirmedHealthy
      ?.map((stretch) => ({ from: clipped(stretch.from), to: clipped(stretch.to) }))
      .filter((stretch) => stretch.to > stretch.from),
  };
}

/** Unit by unit; each life of a machine is followed by those of its parts. */
export function withParts(
  machines: readonly MachineLife[],
  components: readonly string[],
  signals: readonly Signal[],
): Life[] {
  const ageSlots = components.map((component) => signals.findIndex(({ ageOf }) => ageOf === component));
  const records = new Map<string, { frames: number; readonly lives: Life[][] }>();
  for (const machine of machines) {
    const record = records.get(machine.life.unit) ?? { frames: 0, lives: [] };
    const life = { ...machine.life, firstFrame: record.frames };
    record.lives.push(
      [life],
      ...components.map((component, at) => livesOfPart({ ...machine, life }, component, ageSlots[at])),
    );
    record.frames += life.frameCount;
    records.set(life.unit, record);
  }
  return [...records.values()].flatMap(({ lives }) => lives.flat());
}
