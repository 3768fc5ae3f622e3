/**
 * The controllers of a J1939 or NMEA 2000 bus. An address is only lent: a controller claims one with its NAME, and may
 * lose it and claim another. It keeps the label that it first spoke under, so that its engine keeps its life.
 */

export const ADDRESS_CLAIM_PGN = 0xee00;
/** A claim from here says that the controller has found no address. */
const NO_ADDRESS = 0xfe;
/** Noise invents NAMEs; a real bus has room for 254. */
const MAX_NAMES = 1024;

export class Controller {
  /** The address at which it first sent data, and that as a label which no other has. */
  home: number | undefined;
  label: string | undefined;
  /** Undefined once another has taken it. */
  address: number | undefined;
}

export class Controllers {
  private readonly byAddress: (Controller | undefined)[] = Array(256).fill(undefined);
  private readonly byName = new Map<string, Controller>();
  private readonly byLabel = new Map<string, Controller>();

  /** With a `pinned` address, only the controller that is first heard there is wanted, wherever it moves. */
  constructor(private readonly pinned: number | undefined) {}

  /** Who is speaking at this address; undefined if it is not wanted. */
  at(address: number): Controller | undefined {
    const controller = this.byAddress[address] ?? this.seat(new Controller(), address);
    if (controller.label === undefined && (this.pinned ?? address) === address) this.giveLabel(controller, address);
    return this.pinned === undefined || controller.label === String(this.pinned) ? controller : undefined;
  }

  /** The address that the controller which is here had at first. */
  homeOf(address: number): number {
    return this.byAddress[address]?.home ?? address;
  }

  claim(address: number, data: Uint8Array): void {
    const name = data.subarray(0, 8).join();
    if (this.byName.size >= MAX_NAMES) this.byName.clear();
    const controller = this.byName.get(name) ?? new Controller();
    this.byName.set(name, controller);
    if (controller.address !== undefined) this.byAddress[controller.address] = undefined;
    controller.address = undefined;
    if (address < NO_ADDRESS) this.seat(controller, address);
  }

  private seat(controller: Controller, address: number): Controller {
    const ousted = this.byAddress[address];
    if (ousted) ousted.address = undefined;
    controller.address = address;
    this.byAddress[address] = controller;
    return controller;
  }

  /** One that has left the bus hands its label on, as when an engine's controller is replaced. */
  private giveLabel(controller: Controller, address: number): void {
    let label = String(address);
    for (let count = 2; this.byLabel.get(label)?.address !== undefined; count++) label = `${address}-${count}`;
    const former = this.byLabel.get(label);
    if (former) former.label = undefined;
    this.byLabel.set(label, controller);
    controller.label = label;
    controller.home = address;
  }
}
