/**
 * The settings of a source, each declared once. Its type, its check, its flag and its key in a config file all follow
 * from that: `timeoutMs` is `--timeout` and "timeout", and `stopBits` is `--stop-bits` and "stopBits".
 */
import { InputError } from "../../core/input-error.ts";

/** The value of each type of option. */
interface Values {
  text: string;
  /** In a config file, it starts from that file's folder. */
  path: string;
  names: readonly string[];
  flag: boolean;
  whole: number;
  /** Milliseconds, which people write as "10s". */
  duration: number;
  choice: string | number;
  broker: Broker;
}

export interface Option {
  readonly type: keyof Values;
  readonly describe: string;
  readonly range?: readonly [least: number, most: number];
  readonly choices?: readonly (string | number)[];
  /** It says where the readings come from. A source has exactly one such setting. */
  readonly link?: true;
}

export type Options = Readonly<Record<string, Option>>;

export type Settings<Table extends Options> = {
  readonly [Key in keyof Table]?: Table[Key] extends { choices: readonly (infer Choice)[] }
    ? Choice
    : Values[Table[Key]["type"]];
};

/** How to reach an MQTT broker. */
export interface Broker {
  readonly url: string;
  readonly topic?: string;
  readonly version?: "5" | "3.1.1";
  readonly clientId?: string;
  readonly username?: string;
  readonly password?: string;
  readonly passwordFile?: string;
  readonly caFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
}

/** Throws if its settings do not go together. No message repeats the URL, which may hold a password. */
export function checkBroker(broker: Broker): Broker {
  const { url, username, password, passwordFile, caFile, certFile, keyFile } = broker;
  if (!/^(mqtts?|wss?):\/\/[^@]+$/.test(url) || !URL.canParse(url)) {
    throw new InputError("a broker's URL is like mqtts://broker:8883. Give credentials as username and passwordFile");
  }
  if (!certFile !== !keyFile) throw new InputError("a broker needs certFile and keyFile together");
  if ((password ?? passwordFile) && !username) throw new InputError("a broker needs a username with a password");
  if ((caFile ?? certFile) && !/^(mqtts|wss):/.test(url)) {
    throw new InputError("a broker with certificates needs a URL of mqtts:// or wss://");
  }
  return broker;
}

const FOR_EVER = Number.MAX_SAFE_INTEGER;

/** Of every source. */
export const FRAME_OPTIONS = {
  engine: { type: "text", describe: "The engine's name, where the data gives none" },
  periodMs: {
    type: "duration",
    range: [0.001, FOR_EVER],
    describe: "Gather readings into a frame a period, such as 1s",
  },
  clock: {
    type: "choice",
    choices: ["arrival", "data"],
    describe: "What times the periods: arrival on a port, data in a file",
  },
  running: { type: "text", describe: 'Make frames only while this holds, such as "EngineSpeed > 400"' },
  silenceMs: {
    type: "duration",
    range: [1, FOR_EVER],
    describe: "Time without a reading after which the source is lost",
  },
} as const satisfies Options;

/** Of protocols that go both ways. */
export const PORT_OPTIONS = {
  serial: { type: "text", link: true, describe: "Serial port" },
  tcp: { type: "text", link: true, describe: "HOST:PORT of a serial device server or a Modbus TCP device" },
  baud: { type: "whole", range: [50, 12_000_000], describe: "115200 by default" },
  parity: { type: "choice", choices: ["none", "even", "odd"], describe: "none by default" },
  stopBits: { type: "choice", choices: [1, 2], describe: "1 by default" },
} as const satisfies Options;

/** Of protocols that can also be saved in a file. */
export const STREAM_OPTIONS = {
  ...PORT_OPTIONS,
  input: { type: "path", link: true, describe: "File, or - for standard input" },
  encoding: { type: "text", describe: "A file's encoding, such as windows-1252, if it is not UTF-8 or UTF-16" },
} as const satisfies Options;

/** Of protocols that send rows of named cells. */
export const ROW_OPTIONS = {
  checksum: { type: "flag", describe: "Require a checksum of every line from the start" },
  columns: { type: "names", describe: "The columns of lines that come with no header" },
  tagPattern: { type: "text", describe: 'How a tag or heading names the engine too, such as "{unit}.{signal}"' },
  decimal: { type: "choice", choices: [".", ","], describe: "The decimal mark, where 1.234 leaves it open" },
  timeUnit: { type: "text", describe: "The unit of a time column of plain numbers, such as s" },
  dateOrder: { type: "choice", choices: ["dmy", "mdy"], describe: "Whether 01/02/2024 has the day or month first" },
  dateFormat: { type: "text", describe: "How dates are written, where that cannot be told" },
  timeZone: { type: "text", describe: "The zone of times that state none, such as Europe/Berlin" },
} as const satisfies Options;
