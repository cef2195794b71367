import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report } from "../fixtures/judge.ts";
import { mco, object } from "../fixtures/objects.ts";
import { healthCheck, machine, machineConfig } from "../fixtures/platform.ts";

const judge = judgeWith("machines");

function withMachines() {
  const cluster = new Cluster();
  cluster.add(...cluster.all("Node").map(({ metadata }) => machine(metadata.name)));
  cluster.add(machineConfig("rendered-master-old"), machineConfig("rendered-worker-old"));
  return cluster;
}

it("is one line for healthy machines, and for a cluster with none", async () => {
  expect(await judge(withMachines())).toMatchObject({
    found: [],
    gaps: [],
    summary: "6 machines, none failed; no CSR pending",
  });
  expect(await judge(new Cluster())).toMatchObject({
    status: "pass",
    gaps: [],
    summary: expect.stringContaining("no Machine API"),
  });
});

it.each(["machines", "machinehealthchecks", "machineconfigs", "certificatesigningrequests"])(
  "is unknown without %s, and leaves the verdict alone",
  async (input) => {
    expect(await judge(withMachines(), { unread: [input] })).toMatchObject({ status: "unknown", found: [] });
    expect((await report(withMachines(), { unread: [input] })).verdict).toBe("ready");
  },
);

describe("a health check", () => {
  const warned = ["warning health-check-may-replace workers"];
  const on = (type, status, timeout) => ({ unhealthyConditions: [{ type, status, timeout }] });

  it.each([
    [{}, warned],
    [{ selector: {} }, warned],
    [{ selector: { matchLabels: { spot: "" } } }, []],
    [on("Ready", "Unknown", "29m30s"), warned],
    [on("Ready", "Unknown", "1h"), []],
    [on("Terminating", "True", "0s"), []],
    [{ maxUnhealthy: "34%" }, warned],
    [{ maxUnhealthy: "33%" }, []],
    [{ maxUnhealthy: 1 }, warned],
    [{ maxUnhealthy: 0 }, []],
  ])("with %j gives %j", async (spec, found) => {
    const cluster = withMachines();
    cluster.add(healthCheck(spec));
    expect((await judge(cluster)).found).toEqual(found);
  });

  it("is harmless when it is paused, or its nodes' pool is", async () => {
    const [paused, waiting] = [withMachines(), withMachines()];
    paused.add(healthCheck({}, { annotations: { "cluster.x-k8s.io/paused": "" } }));
    waiting.add(healthCheck());
    waiting.pool("worker").spec.paused = true;
    for (const cluster of [paused, waiting]) expect((await judge(cluster)).found).toEqual([]);
  });

  it("touches a machine with no owner only through external remediation", async () => {
    const cluster = withMachines();
    for (const { metadata } of cluster.all("Machine")) metadata.ownerReferences = [];
    const check = cluster.add(healthCheck());
    expect((await judge(cluster)).found).toEqual([]);
    check.spec.remediationTemplate = { kind: "Metal3RemediationTemplate" };
    expect((await judge(cluster)).found).toEqual(warned);
  });

  it.each([
    [3, warned],
    [0, []],
  ])("that counts %i machines is believed when they are denied", async (expectedMachines, found) => {
    const cluster = withMachines();
    cluster.add({ ...healthCheck(), status: { expectedMachines } });
    expect((await judge(cluster, { unread: ["machines"] })).found).toEqual(found);
  });
});

it("reports a failed machine, and never advises deleting a master", async () => {
  const cluster = withMachines();
  cluster.add(
    machine("worker-8", { phase: "Provisioning" }),
    machine("worker-9", { phase: "Failed", errorMessage: "quota exceeded" }),
    machine("master-9", { phase: "Failed" }),
  );
  const { found, findings } = await judge(cluster);
  expect(found).toEqual(["warning failed worker-9", "warning failed master-9"]);
  expect(findings[0].message).toContain("quota exceeded");
  expect(findings.map(({ remedy }) => remedy.includes(" delete "))).toEqual([true, false]);
});

describe("a certificate request", () => {
  const pending = ["warning certificate-pending worker-1"];

  it.each([
    [[[20]], pending],
    [[[2]], ["note certificate-pending worker-1"]],
    [[[17], [2]], pending],
    [[[20, "Approved"]], []],
    [[[20, "Denied"]], []],
    [[[40], [20, "Approved"]], []],
    [[[40, "Approved"], [20]], pending],
    [[[20, undefined, "example.com/other"]], []],
  ])("with the history %j gives %j", async (history, found) => {
    const cluster = new Cluster();
    for (const [minutes, type, signerName = "kubernetes.io/kubelet-serving"] of history) {
      cluster.add(
        object("certificates.k8s.io/v1", "CertificateSigningRequest", `csr-${minutes}`, {
          metadata: { creationTimestamp: cluster.ago(minutes) },
          spec: { signerName, username: "system:node:worker-1" },
          status: { conditions: type && [{ type, status: "True" }] },
        }),
      );
    }
    expect((await judge(cluster)).found).toEqual(found);
  });
});

describe("a rendered config", () => {
  it("that is gone blocks, once for all its nodes", async () => {
    const cluster = withMachines();
    cluster.remove(cluster.get("MachineConfig", "rendered-worker-old"));
    expect(await judge(cluster)).toMatchObject({
      found: ["blocker rendered-config-gone rendered-worker-old"],
      findings: [{ evidence: { nodes: 3 } }],
    });
  });

  it("that a node is aimed at is gone only if its pool has moved on", async () => {
    const cluster = withMachines();
    cluster.renderConfigs();
    const node = cluster.advance("worker-0", "draining");
    expect((await judge(cluster)).found).toEqual([]);
    node.metadata.annotations[mco("desiredConfig")] = "rendered-worker-abandoned";
    expect((await judge(cluster)).found).toEqual(["blocker rendered-config-gone rendered-worker-abandoned"]);
  });
});
