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

describe("the forecast, against recorded rollouts", () => {
  it("has recordings to replay", () => {
    expect(files).not.toHaveLength(0);
  });

  it.each(files.map((file) => [basename(file), file]))("%s", async (_name, file) => {
    const recording = readRecording(file);
    const { unknown, blocked, mayStall } = await forecastFrom(recording.state);
    expect(unknown).toBeUndefined();
    if (stalled(recording)) expect(blocked || mayStall, show(recording)).toBe(true);
    else expect(blocked, show(recording)).toBe(false);
  });
});
