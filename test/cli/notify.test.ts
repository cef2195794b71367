import { expect, it } from "vitest";
import { compose } from "../../src/notify/message.ts";
import { plugin, root } from "../fixtures/plugin.ts";
import { startReceiver } from "../fixtures/receiver.ts";

const example = ["--from", `${root}/plugin/example`, "--only", "disk"];

it("shows no part of the URL with -v, since some services put the secret in the host", async () => {
  const { url, texts } = await startReceiver();
  const { code, stderr } = await plugin([...example, "-v", "--notify", url]);
  expect([code, texts]).toEqual([2, [expect.stringContaining("BLOCKED")]]);
  expect(stderr).toMatch(/^POST the --notify receiver 200 in \d+ ms\n$/);
});

it("does not echo a credential when an empty variable has shifted the arguments", async () => {
  const url = "http://127.0.0.1:1/hush-hush";
  for (const args of [
    ["--context", "--notify", url],
    ["--to", `--notify=${url}`],
    ["--context", "--token", "hush-hush"],
  ]) {
    const { code, stderr } = await plugin(args);
    expect([code, stderr]).toEqual([1, expect.stringContaining("REDACTED")]);
    expect(stderr).not.toContain("hush-hush");
  }
});

it("tells of a run that stops at its kubeconfig or its baseline, since silence means that all is well", async () => {
  const { url, texts } = await startReceiver();
  for (const args of [["--all-contexts"], [...example, "--baseline", "/nonexistent"]])
    expect((await plugin([...args, "--notify", url])).code).toBe(1);
  expect(texts).toEqual([
    expect.stringMatching(/could not run.*kubeconfig/),
    expect.stringMatching(/could not run.*--baseline/),
  ]);
});

it("lets no cluster text be a link or a mention where chat is Markdown", () => {
  expect(compose(null, ["[the fix](https://a.invalid) _@all_ me@a.invalid"]).text).toBe(
    "upgrade-preflight: [the fix]\u200b(https://a.invalid) _@\u200ball_ me@a.invalid",
  );
});
