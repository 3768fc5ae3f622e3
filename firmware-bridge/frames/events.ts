/** Events that come apart from an engine's readings, and wait for the frame of their time. */

/** Bounds the memory of a gateway whose readings have stopped coming. */
const MAX_WAITING = 1_000_000;

export type WaitingEvent = readonly [slot: number, count: number, timeMs: number];

export class EventQueue {
  private events: WaitingEvent[] = [];
  private next = 0;

  get waiting(): readonly WaitingEvent[] {
    return this.events.slice(this.next);
  }

  /** In time order. An event with NaN for its time belongs to the next frame. */
  add(event: WaitingEvent): void {
    if (this.events.length >= MAX_WAITING && this.next > 0) this.hold([...this.waiting]);
    if (this.events.length < MAX_WAITING) this.events.push(event);
  }

  /** Takes these in place of its own: those of signal i are those of old position `from[i]`. JSON has no NaN. */
  takeUp(events: readonly WaitingEvent[], from: readonly number[]): void {
    const moved = events.map(
      ([slot, count, timeMs]): WaitingEvent => [from.indexOf(slot), count, timeMs ?? Number.NaN],
    );
    this.hold(moved.filter(([slot]) => slot >= 0));
  }

  /** Takes the events up to `lastMs`, and adds to the frame those that are later than `afterMs`. */
  countInto(frame: Float32Array | Float64Array, afterMs: number, lastMs: number): void {
    const { events } = this;
    for (; this.next < events.length && !(events[this.next][2] > lastMs); this.next++) {
      const [slot, count, timeMs] = events[this.next];
      if (!(timeMs <= afterMs)) frame[slot] += count;
    }
    if (this.next > 0 && this.next === events.length) this.hold([]);
  }

  private hold(events: WaitingEvent[]): void {
    this.events = events;
    this.next = 0;
  }
}
