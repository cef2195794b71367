import { afterEach, expect, it, vi } from "vitest";
import { isWindowEnd, windowEndOf } from "../../src/util/window-end.ts";

afterEach(() => vi.unstubAllEnvs());

function endOf(zone, now, text) {
  vi.stubEnv("TZ", zone);
  const end = windowEndOf(text, Date.parse(now));
  return "fault" in end ? end : `${new Date(end.until).toISOString().slice(0, 19)}Z is ${end.label}`;
}

const evening = "2027-01-30T21:00:00Z";

it.each([
  ["UTC", evening, "4h", "2027-01-31T01:00:00Z is 2027-01-31 01:00 UTC"],
  ["UTC", evening, " 23:30:15 ", "2027-01-30T23:30:15Z is 2027-01-30 23:30:15 UTC"],
  ["Europe/Berlin", evening, "5:00", "2027-01-31T04:00:00Z is 2027-01-31 05:00 Europe/Berlin (UTC+01:00)"],
  ["Europe/Berlin", evening, "05:00 utc", "2027-01-31T05:00:00Z is 2027-01-31 06:00 Europe/Berlin (UTC+01:00)"],
  ["Asia/Tokyo", evening, "07:00", "2027-01-30T22:00:00Z is 2027-01-31 07:00 Asia/Tokyo (UTC+09:00)"],
  ["UTC", evening, "03:00+0530", "2027-01-30T21:30:00Z is 2027-01-30 21:30 UTC"],
  ["UTC", evening, "2027-02-01T05:00:00.250-03:30", "2027-02-01T08:30:00Z is 2027-02-01 08:30 UTC"],
  [
    "America/Chicago",
    evening,
    "2027-02-01 05:00",
    "2027-02-01T11:00:00Z is 2027-02-01 05:00 America/Chicago (UTC-06:00)",
  ],
  // The nights of 23 and of 25 hours.
  ["Europe/Berlin", "2027-03-27T21:00Z", "05:00", "2027-03-28T03:00:00Z is 2027-03-28 05:00 Europe/Berlin (UTC+02:00)"],
  ["Europe/Berlin", "2027-10-30T21:00Z", "02:30", "2027-10-31T00:30:00Z is 2027-10-31 02:30 Europe/Berlin (UTC+02:00)"],
])("in %s at %s, %j ends at %s", (zone, now, text, expected) => {
  expect(endOf(zone, now, text)).toBe(expected);
  expect(isWindowEnd(text)).toBe(true);
});

it.each([
  [evening, "21:55", { fault: "just-passed", tomorrow: "2027-01-31T21:55" }],
  ["2027-01-30T23:10Z", "23:30", { fault: "just-passed", tomorrow: "2027-01-31T23:30" }],
  [evening, "2027-01-30T20:00Z", { fault: "past", label: "2027-01-30 21:00 Europe/Berlin (UTC+01:00)" }],
  [evening, "2027-02-30T05:00", { fault: "no-such-time" }],
  [evening, "2027-13-01T05:00", { fault: "no-such-time" }],
  ["2027-03-27T21:00Z", "02:30", { fault: "no-such-time" }],
  ...["", "5", "0s", "-1h", "24:00", "5pm", "2027-02-01", "05:00 CET", "99999999999h"].map((text) => [
    evening,
    text,
    { fault: "unreadable" },
  ]),
])("in Berlin at %s, %j is refused", (now, text, expected) => {
  expect(endOf("Europe/Berlin", now, text)).toEqual(expected);
});
