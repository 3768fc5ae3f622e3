import { log } from "../../health/log.ts";
import type { SourceStatus } from "../../health/status.ts";
import type { GatewayEvent } from "../../runtime/events.ts";

/** Whether a source gives readings, and the events that say so. */
export class LinkState {
  /** Why it gives none; undefined while it does. */
  trouble: string | undefined = "not yet open";
  #wasUp = false;

  constructor(
    private readonly source: string,
    private readonly publish: (event: GatewayEvent) => void,
  ) {}

  get status(): Pick<SourceStatus, "name" | "up" | "trouble"> {
    return { name: this.source, up: this.trouble === undefined, trouble: this.trouble };
  }

  up(checksum?: string): void {
    const { source } = this;
    this.trouble = undefined;
    this.publish(this.#wasUp ? { event: "restored", source } : { event: "ready", source, checksum });
    this.#wasUp = true;
  }

  down(reason = "the link is lost"): void {
    const { source } = this;
    this.trouble = reason;
    log(`${source}: blind: ${reason}`);
    this.publish({ event: "blind", source, reason });
  }
}
