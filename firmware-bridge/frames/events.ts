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
    if (this.events.length >= MAX_WAITING && this.next > 0) this.replace(this.waiting);
    if (this.events.length < MAX_WAITING) this.events.push(event);
  }

  replace(events: readonly WaitingEvent[]): void {
    this.events = [...events];
    this.next = 0;
  }

  /** Takes the events up to `lastMs`, and adds to the frame those that are later than `afterMs`. */
  countInto(frame: Float32Array | Float64Array, afterMs: number, lastMs: number): void {
    const { events } = this;
    for (; this.next < events.length && !(events[this.next][2] > lastMs); this.next++) {
      const [slot, count, timeMs] = events[this.next];
      if (!(timeMs <= afterMs)) frame[slot] += count;
    }
    if (this.next > 0 && this.next === events.length) this.replace([]);
  }
}
