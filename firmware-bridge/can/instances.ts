/**
 * The senders that speak for each NMEA 2000 engine instance. Several may share the work, as a fuel meter does with an
 * engine's controller. But two that give the same signal are two engines, both left at the factory's instance 0.
 */

interface Instance {
  /** By offer, the sender that gives it. */
  readonly givers: Map<number, string>;
  readonly apart: Set<string>;
  readonly heard: Set<string>;
}

export class Instances {
  private readonly instances = new Map<number, Instance>();

  /** `isKnown` tells the names from before a restart, by which a sender that was set apart stays so, whoever speaks first. */
  constructor(
    private readonly say: (problem: string) => void,
    private readonly isKnown: (name: string) => boolean,
  ) {}

  /** The name of the engine that a message is about, which holds a reading of each of `offers`. */
  engineOf(number: number, sender: string, offers: readonly number[]): string {
    const instance: Instance = this.instances.get(number) ?? { givers: new Map(), apart: new Set(), heard: new Set() };
    this.instances.set(number, instance);
    const { givers, apart, heard } = instance;
    if (heard.size < heard.add(sender).size && this.isKnown(`engine${number}@${sender}`)) apart.add(sender);
    const rival = offers.map((offer) => givers.get(offer) ?? sender).find((giver) => giver !== sender);
    if (rival !== undefined && !apart.has(sender)) {
      apart.add(sender);
      for (const [offer, giver] of givers) if (giver === sender) givers.delete(offer);
      const advice = "The first to speak gets the plain name, so give each engine its own instance";
      this.say(`the senders ${rival} and ${sender} both say engine ${number}, and are taken as two. ${advice}`);
    }
    if (apart.has(sender)) return `engine${number}@${sender}`;
    for (const offer of offers) givers.set(offer, sender);
    return `engine${number}`;
  }

  /** Whether another sender gives this signal of the engine, so that this one's "not available" means nothing. */
  isAnothers(number: number, sender: string, offer: number): boolean {
    const instance = this.instances.get(number);
    return !instance?.apart.has(sender) && (instance?.givers.get(offer) ?? sender) !== sender;
  }
}
