/** Engineering units. A reading is converted or refused, never taken as it comes. */
import { InputError } from "./input-error.ts";

/** `to = from * scale + offset` */
export interface Conversion {
  readonly scale: number;
  readonly offset: number;
}

type Definition = readonly [spellings: string, scale: number, offset?: number];

const PSI_IN_PA = 6894.757293168;
const US_GALLON_IN_L = 3.785411784;
const POUND_IN_KG = 0.45359237;

/** Each quantity's units, with their size in its first. Gauge and absolute pressure differ by the weather. */
const QUANTITIES: Record<string, readonly Definition[]> = {
  pressure: [
    ["Pa", 1],
    ["hPa mbar", 100],
    ["kPa", 1e3],
    ["MPa", 1e6],
    ["bar", 1e5],
    ["psi", PSI_IN_PA],
    ["atm", 101_325],
    ["mmHg", 133.322387415],
    ["inHg", 3386.389],
    ["inH2O", 249.08891],
  ],
  "gauge pressure": [
    ["kPag", 1e3],
    ["barg", 1e5],
    ["psig", PSI_IN_PA],
  ],
  "absolute pressure": [
    ["kPaa", 1e3],
    ["bara", 1e5],
    ["psia", PSI_IN_PA],
  ],
  temperature: [
    ["K kelvin degK", 1],
    ["degC C celsius", 1, 273.15],
    ["degF F fahrenheit", 5 / 9, (459.67 * 5) / 9],
    ["degR rankine", 5 / 9],
  ],
  frequency: [
    ["rpm r/min 1/min U/min rev/min min-1 tr/min", 1],
    ["Hz rps 1/s", 60],
    ["kHz", 60e3],
    ["rad/s", 30 / Math.PI],
  ],
  time: [
    ["ms msec millis millisecond milliseconds", 1],
    ["us μs micros microseconds", 1e-3],
    ["ns nanoseconds", 1e-6],
    ["s sec secs second seconds", 1e3],
    ["min mins minute minutes", 60e3],
    ["h hr hrs hour hours", 3600e3],
    ["d day days", 86_400e3],
    ["wk week weeks", 604_800e3],
  ],
  flow: [
    ["L/h lph L/hr", 1],
    ["L/min lpm", 60],
    ["L/s", 3600],
    ["mL/min", 0.06],
    ["m3/h", 1000],
    ["gal/h gph", US_GALLON_IN_L],
    ["gal/min gpm", US_GALLON_IN_L * 60],
  ],
  "mass flow": [
    ["kg/h", 1],
    ["kg/s", 3600],
    ["g/s", 3.6],
    ["lb/h pph", POUND_IN_KG],
    ["lb/s lbm/s pps", POUND_IN_KG * 3600],
  ],
  speed: [
    ["m/s", 1],
    ["mm/s", 1e-3],
    ["in/s ips", 0.0254],
    ["km/h kph kmh", 1 / 3.6],
    ["mph", 0.44704],
    ["kn knots", 1852 / 3600],
  ],
  acceleration: [
    ["m/s2", 1],
    ["g", 9.80665],
  ],
  length: [
    ["m", 1],
    ["um μm", 1e-6],
    ["mm", 1e-3],
    ["cm", 1e-2],
    ["km", 1e3],
    ["inch", 0.0254],
    ["ft", 0.3048],
    ["mi miles", 1609.344],
  ],
  volume: [
    ["L litre litres liter liters", 1],
    ["mL", 1e-3],
    ["m3", 1e3],
    ["gal", US_GALLON_IN_L],
  ],
  mass: [
    ["kg", 1],
    ["lb lbs", POUND_IN_KG],
  ],
  voltage: [
    ["V volt volts", 1],
    ["mV", 1e-3],
    ["kV", 1e3],
  ],
  current: [
    ["A amp amps", 1],
    ["mA", 1e-3],
  ],
  power: [
    ["W", 1],
    ["mW", 1e-3],
    ["kW", 1e3],
    ["MW", 1e6],
    ["hp", 745.69987158227],
  ],
  energy: [
    ["Wh", 1],
    ["kWh", 1e3],
  ],
  torque: [
    ["Nm N.m N-m", 1],
    ["kNm", 1e3],
    ["lbft lb-ft ft-lb ftlb", 1.3558179483314],
  ],
  angle: [
    ["deg degrees", 1],
    ["rad", 180 / Math.PI],
  ],
  share: [
    ["% percent pct", 1],
    ["ppm", 1e-4],
  ],
  level: [["dB", 1]],
};

interface Unit extends Conversion {
  readonly quantity: string;
}

const UNITS = new Map<string, Unit>(
  Object.entries(QUANTITIES).flatMap(([quantity, definitions]) =>
    definitions.flatMap(([spellings, scale, offset = 0]) =>
      spellings.split(" ").map((spelling) => [spelling, { quantity, scale, offset }] as const),
    ),
  ),
);

/** Letter case counts only where it tells two units apart, as in mW and MW. */
const CASELESS = new Map<string, Unit | undefined>();
for (const [spelling, unit] of UNITS) {
  CASELESS.set(spelling.toLowerCase(), CASELESS.has(spelling.toLowerCase()) ? undefined : unit);
}

function plainSpelling(unit: string): string {
  return unit
    .replace(/Â?[°º]|^o(?=[CF]$)|^deg\./gi, "deg")
    .normalize("NFKC")
    .replace(/°|degrees?(?=\s?[CFK]$)/i, "deg")
    .replace(/[\s^·*]/g, "");
}

function findUnit(unit: string): Unit | undefined {
  const spelling = plainSpelling(unit);
  return UNITS.get(spelling) ?? CASELESS.get(spelling.toLowerCase());
}

export function isUnit(text: string): boolean {
  return findUnit(text) !== undefined;
}

/** How to turn `from` into `to`; undefined if that cannot be done. With either unstated there is nothing to go by. */
export function conversion(from: string | undefined, to: string | undefined): Conversion | undefined {
  if (!from || !to) return { scale: 1, offset: 0 };
  const [source, target] = [findUnit(from), findUnit(to)];
  if (!source || !target) {
    return plainSpelling(from).toLowerCase() === plainSpelling(to).toLowerCase() ? { scale: 1, offset: 0 } : undefined;
  }
  if (source.quantity !== target.quantity) return undefined;
  return { scale: source.scale / target.scale, offset: (source.offset - target.offset) / target.scale };
}

/** The milliseconds in one of a unit of time; undefined for anything else. */
export function timeUnitMs(unit: string): number | undefined {
  const found = findUnit(unit);
  return found?.quantity === "time" ? found.scale : undefined;
}

/** "1s", "48h" or "1.5 days" in milliseconds. `what` names the option in the message. */
export function parseDuration(text: string, what = "a duration"): number {
  const [, amount, unit = ""] = /^(\d+\.?\d*|\.\d+)\s*(\D+)$/.exec(text.trim()) ?? [];
  const unitMs = timeUnitMs(unit === "m" ? "min" : unit === "w" ? "wk" : unit);
  if (unitMs === undefined || Number(amount) === 0) {
    throw new InputError(`${what} must be a length of time such as 500ms, 1s, 10min, 48h or 7d, not "${text}"`);
  }
  return Number((Number(amount) * unitMs).toPrecision(15));
}

/** In the largest unit that keeps it whole, so that `parseDuration` reads it back exactly. */
export function formatDuration(durationMs: number): string {
  for (const unit of ["d", "h", "min", "s"]) {
    const amount = durationMs / (timeUnitMs(unit) as number);
    if (Number.isInteger(amount) && amount > 0) return `${amount}${unit}`;
  }
  return `${durationMs}ms`;
}
