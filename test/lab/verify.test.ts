// One upgrade as an administrator goes through it: capture, watch, status and verify.
import path from "node:path";
import { expect, it } from "vitest";
import { object } from "../fixtures/objects.ts";
import { beforeUpgrade, budgetFor, gate, startStandIns, workload } from "../fixtures/upgrade.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { describeLab } from "./lab.ts";
import { kubeletAnnotation } from "./pod-runner.ts";

/** Pods have no addresses here, so the test keeps the endpoints. */
function endpointsOf(name, ready) {
  return object("discovery.k8s.io/v1", "EndpointSlice", `shop/${name}`, {
    metadata: { labels: { "kubernetes.io/service-name": name } },
    addressType: "IPv4",
    endpoints: [{ addresses: ["192.0.2.200"], conditions: { ready } }],
  });
}

const alarmsIn = (findings) =>
  findings.filter(({ severity }) => severity !== "note").map(({ id, causedBy }) => [id, ...causedBy]);

describeLab("an upgrade that breaks one application", () => {
  const labWith = sharedLabs(1, { controllers: true });

  it("is seen to stick and move on, and only that application is named afterwards", async (context) => {
    const cluster = beforeUpgrade({ workers: 2 });
    const cart = workload("Deployment", "shop/cart", { replicas: 1, strategy: { type: "Recreate" } });
    cluster.add(cart, workload("Deployment", "shop/web", { replicas: 2 }), workload("DaemonSet", "shop/agent"));
    cluster.add(workload("StatefulSet", "shop/db", { replicas: 1 }));
    for (const app of ["cart", "web"]) {
      const spec = { selector: { app }, ports: [{ port: 80 }] };
      cluster.add(object("v1", "Service", `shop/${app}`, { spec }), endpointsOf(app, true));
    }
    const lab = await labWith(context, cluster);
    const [nodesMayRoll, nodesMayReturn] = [gate(), gate()];
    let holdsNodes = false;
    const upgrade = await startStandIns(lab, {
      onStage: (stage) => stage === "network" && nodesMayRoll.opened,
      onNodeBack: () => (holdsNodes ? nodesMayReturn.opened : undefined),
    });
    async function ask(...args) {
      const { code, stdout, stderr } = await lab.preflight([...args, "-o", "json"]);
      expect(stderr).toBe("");
      return { code, ...JSON.parse(stdout) };
    }
    const statusOnce = (state) =>
      lab.waitFor(`status to be ${state}`, () => ask("status").then((now) => now.state === state && now), 120_000);

    const before = path.join(lab.dir, "before.gz");
    const watcher = lab.watch(["--verify", "--grace", "3s"]);
    expect((await lab.preflight(["capture", before, "--skip", "payload"])).code).toBe(0);
    await watcher.sees("started");
    await upgrade.request();
    expect(await statusOnce("progressing")).toMatchObject({ code: 0, holding: [] });

    const budget = budgetFor("shop/db", { maxUnavailable: 0 });
    await lab.apply([budget, endpointsOf("cart", false)]);
    await lab.patch(cart, { spec: { template: { metadata: { annotations: { [kubeletAnnotation]: "unready" } } } } });
    nodesMayRoll.open();
    const stuck = await statusOnce("stuck");
    expect(stuck.code).toBe(2);
    expect(stuck.holding[0].objects).toContainEqual({ kind: "PodDisruptionBudget", namespace: "shop", name: "db" });

    holdsNodes = true;
    await lab.remove([budget]);
    expect(await statusOnce("progressing")).toMatchObject({ code: 0, holding: [] });
    nodesMayReturn.open();

    const cartAlone = [
      ["verify-workloads/unavailable:Deployment/shop/cart"],
      ["verify-services/no-endpoints:Service/shop/cart", "verify-workloads/unavailable:Deployment/shop/cart"],
    ];
    const end = await watcher.ends();
    expect(end).toMatchObject({
      code: 2,
      result: "unhealthy",
      message: expect.stringContaining("Deployment shop/cart"),
    });
    expect(alarmsIn(end.verified.findings)).toEqual(cartAlone);

    const report = await ask("verify", "--before", before);
    expect(report).toMatchObject({ code: 2, verdict: "blocked", cluster: { version: "4.18.10" } });
    expect(report.verification.before.version).toBe("4.18.9");
    expect(alarmsIn(report.checks.flatMap(({ findings }) => findings))).toEqual(cartAlone);
    expect(report.checks.filter(({ status }) => status === "unknown").map(({ id }) => id)).toEqual(["verify-alerts"]);
  }, 300_000);
});
