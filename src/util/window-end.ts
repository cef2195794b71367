// When a maintenance window ends, from what a person typed.
import { parseDuration } from "./duration.ts";

export interface WindowEnd {
  until: number;
  /** In this machine's zone, which it names. */
  label: string;
  /** It was counted from now, so it does not depend on whose clock is right. */
  isDuration: boolean;
}

export type WindowEndFault =
  | { fault: "unreadable" | "no-such-time" }
  | { fault: "past"; label: string }
  /** `tomorrow` is that time on the next day, as a timestamp. */
  | { fault: "just-passed"; tomorrow: string };

export const windowEndForms = "a time such as 05:00 or 2027-01-31T05:00Z, or a duration such as 4h";

const timePattern =
  /^(?:(\d{4}-\d\d-\d\d)[T ])?([01]?\d|2[0-3]):([0-5]\d)(:[0-5]\d(?:\.\d+)?)? ?(Z|UTC|[+-](?:0\d|1[0-4])(?::?[0-5]\d)?)?$/i;

const hour = 3_600_000;
/** A guard that is started again just after its window must not take the next day's for it, and resume the pools. */
const justPassedMs = 6 * hour;

export function isWindowEnd(text: string): boolean {
  return timePattern.test(text.trim()) || Boolean(parseDuration(text.trim()));
}

function offsetOf(zone: string): string {
  const [, sign = "+", hours = "00", minutes = "00"] = /^([+-])(\d\d):?(\d\d)?$/.exec(zone) ?? [];
  return `${sign}${hours}:${minutes}`;
}

/** Minutes east of UTC, in `offset` or else on this machine. */
function minutesEast(time: number, offset: string | undefined): number {
  return offset ? -Date.parse(`1970-01-01T00:00${offset}`) / 60_000 : -new Date(time).getTimezoneOffset();
}

/** What a clock there shows, as `2027-01-31T05:00:00`. */
function shownAt(time: number, offset?: string): string {
  return new Date(time + minutesEast(time, offset) * 60_000).toISOString().slice(0, 19);
}

function labelOf(time: number): string {
  const east = minutesEast(time, undefined);
  const offset =
    east === 0 ? "" : `${east < 0 ? "-" : "+"}${new Date(Math.abs(east) * 60_000).toISOString().slice(11, 16)}`;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const where = zone && !/UTC|Unknown/.test(zone) ? `${zone} (UTC${offset})` : `UTC${offset}`;
  return `${shownAt(time).replace("T", " ").replace(/:00$/, "")} ${where}`;
}

/** A time with no zone is in this machine's. One with no date is the next, and of two that DST makes, the first. */
export function windowEndOf(text: string, now: number): WindowEnd | WindowEndFault {
  const endAt = (until: number, isDuration = false): WindowEnd => ({ until, label: labelOf(until), isDuration });
  const length = parseDuration(text.trim());
  if (length && length < 366 * 24 * hour) return endAt(Math.ceil((now + length) / 1000) * 1000, true);
  const [, date, hours, minutes, seconds = ":00", zone] = timePattern.exec(text.trim()) ?? [];
  if (!hours) return { fault: "unreadable" };
  const offset = zone && offsetOf(zone);
  const clock = `${hours.padStart(2, "0")}:${minutes}${seconds.slice(0, 3)}`;
  const on = (day: string): number => Date.parse(`${day}T${clock}${offset ?? ""}`);

  const today = Date.parse(shownAt(now, offset).slice(0, 10));
  const days = date ? [date] : [-1, 0, 1].map((step) => new Date(today + step * 24 * hour).toISOString().slice(0, 10));
  const day = days.find((candidate) => !(on(candidate) <= now));
  if (!day) return { fault: "past", label: labelOf(Math.max(...days.map(on))) };
  // Dates roll over from 30 February, and from the hour that DST skips.
  if (Number.isNaN(on(day)) || shownAt(on(day), offset) !== `${day}T${clock}`) return { fault: "no-such-time" };
  if (days.some((other) => on(other) <= now && now - on(other) < justPassedMs))
    return { fault: "just-passed", tomorrow: `${day}T${clock.replace(/:00$/, "")}${offset ?? ""}` };
  return endAt(on(day));
}
