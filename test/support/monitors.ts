import { Monitor } from "../../host/runtime/monitor.ts";
import { compile } from "../../trainer/compiler/compile.ts";
import { parsePool } from "../../trainer/logic/syntax/parse.ts";

export const fileOf = (text) => compile(parsePool(text));
export const monitorOf = (text) => Monitor.loadSync(fileOf(text));

/** A pool that makes the compiler write every kind of record. */
export const EVERY_RECORD = `
signal x: stuck after 2
component pump
channel odd = sqrt(x) + log(y) + bit(x, 0) + mod(y, 1.5) + otherwise(clamp(abs(x), 0, 1), 2) + age()
alarm aged for pump: odd > 9
caution low saying "y is low": y < -1
channel mode = regime(x, 1, [-1, 1], y, 2, [0, 3])
channel z = normalise(despike(within(x, -50, 50), 5, -9, 9), mode, [0, 1], [1, 2])
channel drift = smooth(z, 4) - baseline(z, 3)
channel mixed = otherwise(min(x * y, x / y), max(average(y, 3), increase(x, 2)))
channel wear = index(1 + 0.5 * drift - 2 * mixed + y) + x + age()
channel rul = 30 + (if wear > 2 then -5 unknown 0 else (if y > 0 then x else 1))
channel low = curve(rul, [0, 30], [0, 20])
estimate rul between low and rul
alarm soon: rul < 28 || event == "E7"
alarm long: once[0,1000] (x > 1) && count[2,9] (y > 0) >= 3
alarm shape: window[20] ((x > 0) until (y > 0))
alarm late: window[24] always (y > 1 -> eventually[0,18] (y < 0 && eventually (x > 0)))
alarm slow: window[200] always (y > 1 -> eventually[0,18] (y < 0 && eventually (x > 0)))
require answered: always (x > 1 -> eventually[0,3] (y > 0))
alarm many: ${Array.from({ length: 150 }, (_, step) => `y > ${2 + ((step * 67) % 150)}`).join(" || ")} || x > 2
`;

/** Readings around the thresholds above, some of them missing. */
export function noisyFrames(monitor, count, random, missing = 0.1) {
  const length = count * monitor.signals.length;
  return Float32Array.from({ length }, () => (random() < missing ? Number.NaN : Math.round(8 * random() - 4) / 2));
}
