/**
 * Opens an SLCAN adapter to listen only. No command does that on every firmware, and some that accept one still
 * acknowledge frames, so the firmware is asked for its name first. The host never sends an adapter a frame.
 */
import { InputError } from "../../core/input-error.ts";
import { quoted } from "../../core/wording.ts";
import { afterReads, type Connection, DEFAULT_BAUD, pause } from "../links/link.ts";
import type { SlcanSource } from "./options.ts";

interface Firmware {
  /** The command that opens it. */
  readonly open: string;
  readonly silent: boolean;
  /** The kbit/s of `S7`, on which firmwares differ. */
  readonly seventhRate: number;
}

const LAWICEL: Firmware = { open: "L", silent: true, seventhRate: 800 };
const CANABLE_2_5: Firmware = { open: "OS", silent: true, seventhRate: 800 };
/** The stock firmware of CANable 1 and 2 takes `M1` for silence, but resets the mode as it opens. */
const CANABLE: Firmware = { open: "O", silent: false, seventhRate: 750 };
/** The common Arduino sketch answers as a Lawicel does, but its `L` is the same as `O`. */
const LAWICEL_LOOKALIKE: Firmware = { ...LAWICEL, silent: false };

const LAWICEL_VERSION = /^V\w{4}$/;
const CANABLE_2_5_VERSION = /^\+Board: .*\tSlcan: \d+/;
/** A git commit, and the address of its repository. */
const CANABLE_VERSION = /^\S+ \S*canable/i;

const kilobitRates = (seventhRate: number) => [10, 20, 50, 100, 125, 250, 500, seventhRate, 1000];
const BITRATES = [...kilobitRates(750), 800].map((kilo) => kilo * 1000).sort((a, b) => a - b);
/** A CAN232 leaves the factory at this speed. */
const CAN232_BAUD = 57_600;
const BELL = 0x07;
/** Time for an adapter to answer a command. */
const ANSWER_MS = 100;
/** Longer than a port lets bytes pile up. */
const READ_LAG_MS = 20;
const CONSENT = "If it may acknowledge frames on this bus, give --allow-bus-ack";

export class SlcanAdapter {
  private readonly bitrate: number;
  /** Since the last command: the records that were no frames, and whether one was a refusal. */
  private answers: string[] | undefined;
  private refused = false;
  /** Whether frames have come since it was closed, as they do from a sender that needs no opening. */
  private hasFrames = false;
  private connection: Connection | undefined;

  constructor(private readonly source: SlcanSource) {
    this.bitrate = source.bitrate ?? 250_000;
    if (!BITRATES.includes(this.bitrate)) throw new InputError(`bitrate must be one of ${BITRATES.join(", ")}`);
  }

  /** BEL ends a record too, and says that a command was refused. */
  readonly onControl = (byte: number) => {
    this.refused ||= byte === BELL;
    return byte === BELL ? "ends" : "spoils";
  };

  /** Whether a record that is no frame may be the answer to a command. */
  takeAnswer(record: string): boolean {
    return this.answers?.push(record) !== undefined;
  }

  noticeFrame(): void {
    if (!this.hasFrames) this.connection?.suspect(undefined);
    this.hasFrames = true;
  }

  async open(connection: Connection): Promise<void> {
    const { allowBusAck, adapter } = this.source;
    this.connection = connection;
    connection.suspect(undefined);
    connection.sendOnClose?.(Buffer.from("C\r"));
    const [name, known] = await this.identify(connection);
    if (connection.signal.aborted || (this.hasFrames && !known)) return;
    const firmware = known ?? (adapter === "canable" ? CANABLE : LAWICEL_LOOKALIKE);
    const refuse = (reason: string) => connection.suspect(reason, true);
    if (firmware.silent || allowBusAck) {
      const problem = await this.start(firmware, connection);
      if (problem) refuse(problem);
    } else if (name) refuse(`the adapter ${quoted(name)} is not known to be silent, so it stays closed. ${CONSENT}`);
    else connection.suspect(`the adapter does not name itself, so it stays closed. ${CONSENT}`);
  }

  private async identify(connection: Connection): Promise<[name?: string, firmware?: Firmware]> {
    const { setBaud } = connection;
    let answers = await this.askName(connection);
    const versions = [LAWICEL_VERSION, CANABLE_2_5_VERSION, CANABLE_VERSION];
    const findVersion = () => answers.find((answer) => versions.some((version) => version.test(answer)));
    if (!findVersion() && !this.hasFrames && setBaud && this.source.baud === undefined) {
      await setBaud(CAN232_BAUD);
      // The first command only ends the noise that the other speed made.
      await this.ask("C", connection);
      const slowAnswers = await this.askName(connection);
      if (slowAnswers.some((answer) => LAWICEL_VERSION.test(answer))) answers = slowAnswers;
      else await setBaud(DEFAULT_BAUD);
    }
    const name = findVersion();
    if (name === undefined) return [answers.at(-1)];
    if (CANABLE_2_5_VERSION.test(name)) return [name, CANABLE_2_5];
    if (CANABLE_VERSION.test(name)) return [name, CANABLE];
    // The sketch gives itself away by answering `v` as it does `V`.
    return [name, (await this.ask("v", connection)).includes(name) ? LAWICEL_LOOKALIKE : LAWICEL];
  }

  private async askName(connection: Connection): Promise<string[]> {
    // Closing a channel that is closed is refused, which does no harm.
    await this.ask("C", connection);
    this.hasFrames = false;
    return this.ask("V", connection);
  }

  /** Resolves to what went wrong, if anything. */
  private async start({ open, seventhRate }: Firmware, connection: Connection): Promise<string | undefined> {
    const accepts = async (command: string) => {
      await this.ask(command, connection);
      return !this.refused;
    };
    const rate = kilobitRates(seventhRate).indexOf(this.bitrate / 1000);
    if (rate < 0 || !(await accepts(`S${rate}`))) return `the adapter has no bit rate of ${this.bitrate}`;
    if (await accepts(open)) return undefined;
    if (!this.source.allowBusAck) return `the adapter refuses to listen only, so it stays closed. ${CONSENT}`;
    return (await accepts("O")) ? undefined : "the adapter refuses to open";
  }

  private async ask(command: string, { send, signal }: Connection): Promise<string[]> {
    const answers: string[] = [];
    this.refused = false;
    if (signal.aborted) return answers;
    this.answers = answers;
    send(Buffer.from(`${command}\r`));
    await pause(ANSWER_MS, signal);
    // A process that was held up has yet to read the answer.
    await new Promise((resolve) => afterReads(resolve, READ_LAG_MS));
    if (this.answers === answers) this.answers = undefined;
    return answers;
  }
}
