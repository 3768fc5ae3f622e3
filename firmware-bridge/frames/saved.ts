/** An object's fields as they survive a restart. Their names are part of the stored format. */
export type Saved = Readonly<Record<string, number | boolean | readonly number[] | null | undefined>>;

/** JSON has turned NaN into null. */
export function takeUp(target: object, saved: Saved): void {
  Object.assign(target, Object.fromEntries(Object.entries(saved).map(([key, value]) => [key, value ?? Number.NaN])));
}
