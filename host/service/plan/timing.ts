/** The period and the alarm delays that a monitor runs with. */
import { InputError } from "../../../core/input-error.ts";
import { formatDuration } from "../../../core/units.ts";
import type { AlarmSettings, DelaySettings, Span } from "../../config/config.ts";
import type { Delays } from "../../runtime/alarms.ts";
import type { LoadedMonitor } from "../../store/monitor-file.ts";

/** Rules count frames, so a monitor at another period would mean something else. */
export function periodOf({ monitor, file }: LoadedMonitor, askedMs: number | undefined): number | undefined {
  const { periodMs } = monitor.description;
  if (periodMs !== undefined && askedMs !== undefined) checkPeriod(periodMs, askedMs, file);
  return periodMs ?? askedMs;
}

export function checkPeriod(ownMs: number, askedMs: number, file: string): void {
  if (ownMs === askedMs) return;
  const [own, asked] = [ownMs, askedMs].map(formatDuration);
  throw new InputError(`this monitor was made for a period of ${own}, and cannot run at ${asked}`, { file });
}

/** Each rule's delays in frames. */
export function delaysOf(settings: AlarmSettings, periodMs: number | undefined): (rule: string) => Delays {
  const toFrames = (span: Span, key: string) => {
    if (typeof span === "number") return span;
    if (periodMs !== undefined) return Math.ceil(span.ms / periodMs);
    throw new InputError(`${key}: there is no period, so give this delay as a number of frames`);
  };
  const resolve = ({ onDelay = 0, offDelay = 0 }: DelaySettings, key: string) => ({
    onFrames: toFrames(onDelay, `${key}.onDelay`),
    offFrames: toFrames(offDelay, `${key}.offDelay`),
  });
  const usual = resolve(settings, "alarms");
  const rules = Object.entries(settings.rules ?? {});
  const own = new Map(
    rules.map(([rule, delays]) => [rule, resolve({ ...settings, ...delays }, `alarms.rules.${rule}`)]),
  );
  return (rule) => own.get(rule) ?? usual;
}
