// What the lab cannot show of the collect script: it has no Prometheus pod, and no script of an older release.
import { chmodSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { alerts } from "../../src/cluster/inputs/alerts.ts";
import { budgets } from "../../src/cluster/inputs/budgets.ts";
import { keysOf, receiptKind, requestOf } from "../../src/sources/collect/receipt.ts";
import { collectScript } from "../../src/sources/collect/script.ts";
import { savedFiles } from "../../src/sources/saved/files.ts";
import { openSavedSource } from "../../src/sources/saved/saved-source.ts";
import { watchdog } from "../fixtures/monitoring.ts";
import { run, save, scratch } from "../fixtures/plugin.ts";

it("asks the second Prometheus if the first is down, in the context that it was given", async () => {
  const firing = { ...watchdog, annotations: { summary: "GET https://me:hunter2@idp.invalid/x?a=1&token=hunter2" } };
  const reply = JSON.stringify({ status: "success", data: { alerts: [firing] } });
  const standIn = `#!/bin/sh\n[ "$1" = --context=prod ] || exit 1\ncase $* in *k8s-0*) exit 1 ;; *v1/alerts) echo '${reply}' ;; *exec*) exit 1 ;; esac`;
  const oc = save("oc", standIn);
  chmodSync(oc, 0o755);
  const folder = path.join(scratch(), "state");
  const script = save("collect.sh", collectScript("prod").replace(/^save .*\n/gm, ""));
  const { code } = await run("sh", [script, folder], { env: { PATH: `${path.dirname(oc)}:/usr/bin:/bin` } });
  expect(code).toBe(3);
  expect((await run("grep", ["-r", "hunter2", folder])).stdout).toBe("");
  const reading = await (await openSavedSource(savedFiles([folder]))).readFeed(alerts);
  expect(reading).toEqual({ input: "alerts", items: [expect.objectContaining({ labels: watchdog.labels })] });
});

it.each([
  ["whole", [], undefined, undefined],
  ["whole", ["minAvailable"], undefined, ["spec.minAvailable"]],
  ["failed", [], "the collect script could not list poddisruptionbudgets.policy in all namespaces", undefined],
])("reads a receipt that is %s, without the keys %j", async (outcome, dropped, reason, fields) => {
  const keys = keysOf(budgets)
    .filter((key) => !dropped.includes(key))
    .join(" ");
  const file = save("budgets.json", { kind: receiptKind, request: requestOf(budgets), outcome, keys });
  const { shortfall, lacking } = await (await openSavedSource(savedFiles([file]))).read(budgets);
  expect([shortfall?.reason, lacking?.fields]).toEqual([reason, fields]);
});
