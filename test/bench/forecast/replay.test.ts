import { existsSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it } from "vitest";
import { forecastFrom } from "./forecast.ts";
import { readRecording, recordingFiles } from "./recording.ts";
import { stalled } from "./score.ts";
import { show } from "./show.ts";

const folder = fileURLToPath(new URL("recordings", import.meta.url));
const files = existsSync(folder) ? recordingFiles(folder) : [];

/** A Pending pod of higher priority was in its back-off when the node returned, and lost the room to a lesser one. */
const knownWrong = ["seed-1066.json.gz"];

describe("the forecast, against recorded rollouts", () => {
  it("has recordings to replay", () => {
    expect(files).not.toHaveLength(0);
  });

  const isKnownWrong = (file) => knownWrong.includes(basename(file));
  it.each(files.filter((file) => !isKnownWrong(file)).map((file) => [basename(file), file]))("%s", agrees);
  it.fails.each(files.filter(isKnownWrong).map((file) => [basename(file), file]))(
    "%s is still forecast wrongly",
    agrees,
  );

  async function agrees(_name, file) {
    const recording = readRecording(file);
    const { unknown, blocked, mayStall } = await forecastFrom(recording.state);
    expect(unknown).toBeUndefined();
    if (stalled(recording)) expect(blocked || mayStall, show(recording)).toBe(true);
    else expect(blocked, show(recording)).toBe(false);
  }
});
