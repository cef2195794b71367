// What `status` asks of the API server, as an account that has only the read grant of `rbac`.
import { afterAll, beforeAll, expect, it } from "vitest";
import { rbac } from "../../src/cli/run/rbac.ts";
import { fleetStatusSchema } from "../../src/report/status.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { startLive } from "../fixtures/live.ts";
import { object } from "../fixtures/objects.ts";
import { cordon, roll } from "../fixtures/stalls.ts";
import { describeLab } from "./lab.ts";

describeLab("the reads of status", () => {
  let live;
  let env;
  beforeAll(async () => {
    live = await startLive();
    const subjects = [{ kind: "ServiceAccount", namespace: "default", name: "reader" }];
    const { items } = JSON.parse(rbac({ extras: [], subjects, format: "json" }));
    const namespaces = new Set(items.flatMap(({ metadata }) => metadata.namespace ?? []));
    await live.apply([...[...namespaces].map((name) => object("v1", "Namespace", name)), ...items]);
    const token = await live.serviceAccountToken("default", "reader");
    env = { KUBECONFIG: live.kubeconfig("user-a", { user: { token } }) };
  });
  afterAll(() => live?.stop());

  async function status(budgetNode, ...flags) {
    const cluster = roll(new Cluster({ now: Date.now() }), "worker", 5);
    cordon(cluster, "worker-0", "draining", 4);
    cluster.addApp("shop/db", [budgetNode], { budget: { minAvailable: 1 } });
    await live.load(cluster);
    const events = () => live.auditEvents("system:serviceaccount:default:reader").filter(({ objectRef }) => objectRef);
    const before = events().length;
    const { code, stdout } = await live.preflight(["status", "-o", "json", ...flags], { env });
    const requests = events().slice(before);
    expect(requests.filter(({ verb }) => verb !== "get" && verb !== "list")).toEqual([]);
    expect(requests.filter(({ responseStatus }) => responseStatus?.code === 403)).toEqual([]);
    const reads = requests.map(({ objectRef, requestURI }) =>
      [objectRef.resource, new URLSearchParams(requestURI.split("?")[1]).get("fieldSelector")].join(" ").trim(),
    );
    return { code, document: JSON.parse(stdout), reads: reads.sort() };
  }

  it("are few while the update moves, in a fleet too", async () => {
    const { code, document, reads } = await status("worker-2", "--all-contexts");
    expect([code, fleetStatusSchema.parse(document).state]).toEqual([0, "progressing"]);
    // A fleet asks for ClusterVersion again, to see that the cluster still answers.
    expect([...new Set(reads)]).toEqual([
      ...["clusteroperators", "clusterversions", "infrastructures", "machineconfigpools", "nodes"],
      ...["poddisruptionbudgets", "pods spec.nodeName=worker-0"],
    ]);
  });

  it("take in every pod to name what refuses a drain", async () => {
    const { code, document, reads } = await status("worker-0");
    expect([code, document.holding[0].id]).toEqual([2, "drains/budget-allows-none:PodDisruptionBudget/shop/db"]);
    expect(reads.filter((read) => read === "pods" || read === "nodes")).toEqual(["nodes", "pods"]);
  });
});
