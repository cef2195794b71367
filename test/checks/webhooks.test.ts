import { describe, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report } from "../fixtures/judge.ts";
import { object } from "../fixtures/objects.ts";
import { addDeployment, addService, apiService, outside, rule, webhook } from "../fixtures/platform.ts";

const judge = judgeWith("webhooks");
const dead = ["blocker no-endpoint policy"];
const only = (name) => ({ matchLabels: { "kubernetes.io/metadata.name": name } });

/** The service policy/gate, with a pod on each of `nodes`. */
function served(nodes, { broken, shape } = {}) {
  const cluster = new Cluster({ shape });
  const pods = addDeployment(cluster, "policy/gate", nodes);
  if (broken) for (const pod of pods) cluster.breakPod(pod, broken);
  addService(cluster, "policy/gate", pods);
  return { cluster, pods };
}

const crashed = () => served(["worker-0", "worker-1"], { broken: { waiting: "CrashLoopBackOff" } }).cluster;

describe("a webhook with no ready endpoint", () => {
  it.each(["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"])(
    "blocks as a %s, unlike one that is served",
    async (kind) => {
      const [ill, well] = [crashed(), served(["worker-0", "worker-1"]).cluster];
      for (const cluster of [ill, well]) cluster.add(webhook({}, kind));
      const { found, findings } = await judge(ill);
      expect(found).toEqual(dead);
      expect(findings[0].objects.map((each) => each.kind)).toEqual([kind, "Service", "Pod", "Pod", "Node", "Node"]);
      expect(await judge(well)).toMatchObject({ status: "pass", found: [], gaps: [] });
    },
  );

  it.each([
    [rule("CREATE", "pods/eviction"), dead],
    [rule("DELETE", "pods"), dead],
    [rule("UPDATE", "nodes"), dead],
    [rule("*", "*", "*"), dead],
    [rule("CREATE", "pods/*"), dead],
    [rule("CONNECT", "pods/exec"), []],
    [rule("DELETE", "nodes"), []],
    [{ ...rule("UPDATE", "*"), scope: "Namespaced" }, dead],
    [{ ...rule("UPDATE", "nodes"), scope: "Namespaced" }, []],
    [rule("*", "*", "example.com"), []],
    [rule("CREATE", "configmaps"), dead],
    [rule("DELETE", "configmaps"), []],
    [rule("UPDATE", "deployments", "apps"), dead],
    [rule("UPDATE", "namespaces"), ["warning no-endpoint policy"]],
    [rule("*", "*", "admissionregistration.k8s.io"), []],
  ])("on %j gives %j", async (own, found) => {
    const cluster = crashed();
    cluster.add(webhook({ rules: [own] }));
    expect((await judge(cluster)).found).toEqual(found);
  });

  it.each([
    [{ failurePolicy: "Ignore" }, []],
    [{ clientConfig: { url: "https://gate.invalid/" } }, []],
    [{ namespaceSelector: outside("policy") }, dead],
    [{ namespaceSelector: only("shop") }, ["warning no-endpoint policy"]],
    [{ namespaceSelector: only("bank") }, dead],
    [{ namespaceSelector: { matchLabels: { mesh: "on" } } }, ["warning no-endpoint policy"]],
    [{ namespaceSelector: only("empty") }, []],
    [{ namespaceSelector: only("empty"), rules: [rule("UPDATE", "nodes")] }, dead],
    [{ objectSelector: { matchLabels: { app: "web" } } }, ["warning no-endpoint policy"]],
    [{ objectSelector: { matchLabels: { inject: "yes" } } }, []],
    [{ objectSelector: { matchLabels: { app: "web" } }, rules: [rule("CREATE", "pods/eviction")] }, []],
    [{ matchConditions: [{ name: "some", expression: "false" }] }, ["warning no-endpoint policy"]],
  ])("with %j gives %j", async (fields, found) => {
    const cluster = crashed();
    cluster.add(webhook(fields), object("v1", "Namespace", "shop", { metadata: { labels: { mesh: "on" } } }));
    cluster.addApp("shop/web", ["worker-0"]);
    cluster.addApp("bank/db", ["worker-0", "worker-1"], { budget: { minAvailable: 1 } });
    expect((await judge(cluster)).found).toEqual(found);
  });

  it("on evictions means nothing to a single node", async () => {
    const cluster = new Cluster({ shape: "single-node" });
    cluster.add(webhook({ rules: [rule("CREATE", "pods/eviction")] }));
    expect((await judge(cluster)).found).toEqual([]);
  });

  it("is only a warning while a node's update replaces its pod", async () => {
    const { cluster } = served(["worker-1"], {
      broken: { minutes: 1, phase: "Pending", waiting: "ContainerCreating" },
    });
    cluster.add(webhook());
    expect((await judge(cluster)).found).toEqual(dead);
    cluster.advance("worker-0", "draining");
    expect((await judge(cluster)).found).toEqual(["warning no-endpoint policy"]);
  });

  it("is told to go when its service is gone, and is not judged behind an external name", async () => {
    const cluster = new Cluster();
    cluster.add(webhook());
    expect((await judge(cluster)).findings[0].remedy).toMatch(/oc delete validatingwebhookconfiguration policy$/);
    cluster.add(object("v1", "Service", "policy/gate", { spec: { type: "ExternalName" } }));
    expect((await judge(cluster)).found).toEqual([]);
  });

  it("is followed through an aggregated API", async () => {
    const cluster = crashed();
    const service = { namespace: "default", name: "kubernetes", path: "/apis/admission.example.com/v1/reviews" };
    const api = cluster.set(apiService("admission.example.com", "policy/gate"), "Available", "True");
    cluster.add(webhook({ clientConfig: { service } }), api);
    expect(await judge(cluster)).toMatchObject({ found: dead, findings: [{ evidence: { service: "policy/gate" } }] });
  });

  it("is unknown, and leaves the verdict alone, when endpoints are denied", async () => {
    const cluster = crashed();
    const unread = ["endpointslices"];
    expect((await judge(cluster, { unread })).status).toBe("pass");
    cluster.add(webhook());
    expect(await judge(cluster, { unread })).toMatchObject({ status: "unknown", found: [] });
    expect((await report(cluster, { unread })).verdict).toBe("ready");
  });
});

describe("the platform's namespaces", () => {
  function withConsole(cluster, fields) {
    const annotations = { "include.release.openshift.io/self-managed-high-availability": "true" };
    cluster.add(object("v1", "Namespace", "console", { metadata: { annotations } }), webhook(fields));
    addDeployment(cluster, "console/console", ["master-0"]);
    return cluster;
  }

  it.each([
    [rule("UPDATE", "namespaces"), "console", dead],
    [rule("UPDATE", "namespaces"), "shop", []],
    [rule("UPDATE", "roles", "rbac.authorization.k8s.io"), "shop", []],
    [rule("UPDATE", "clusterroles", "rbac.authorization.k8s.io"), "shop", dead],
    [rule("UPDATE", "poddisruptionbudgets", "policy"), "console", dead],
    [rule("UPDATE", "poddisruptionbudgets", "policy"), "shop", []],
    [rule("UPDATE", "apiservices", "apiregistration.k8s.io"), "shop", dead],
  ])("on a minor update, a dead webhook on %j in %s gives %j", async (own, namespace, found) => {
    const cluster = withConsole(crashed(), { rules: [own], namespaceSelector: only(namespace) });
    expect((await judge(cluster, { target: { version: "4.19.3" } })).found).toEqual(found);
  });

  it.each([
    [{}, ["warning reaches-platform policy"]],
    [{ namespaceSelector: outside("console") }, []],
    [{ failurePolicy: "Ignore" }, []],
  ])("under a live webhook with %j give %j", async (fields, found) => {
    expect((await judge(withConsole(served(["worker-0", "worker-1"]).cluster, fields))).found).toEqual(found);
  });
});

describe("a drain", () => {
  const exempt = { namespaceSelector: outside("policy") };

  it.each([
    [["worker-0"], exempt, ["warning lost-in-drain policy"]],
    [["worker-0", "worker-0"], exempt, ["warning lost-in-drain policy"]],
    [["worker-0", "worker-1"], exempt, []],
    [["worker-0"], { rules: [rule("UPDATE", "nodes")] }, ["warning lost-in-drain policy"]],
  ])("of endpoints on %j, with %j, gives %j", async (nodes, fields, found) => {
    const { cluster } = served(nodes);
    cluster.add(webhook(fields));
    expect((await judge(cluster)).found).toEqual(found);
  });

  it.each([
    [{ minAvailable: 1 }, []],
    [{ maxUnavailable: 2 }, ["warning lost-in-drain policy"]],
  ])("under a budget of %j gives %j", async (budget, found) => {
    const { cluster, pods } = served(["worker-0", "worker-0"]);
    cluster.add(webhook());
    cluster.addBudget("policy/gate", { name: "gate" }, budget, pods);
    expect((await judge(cluster)).found).toEqual(found);
  });

  it("can lock out a webhook that is asked about its own pods", async () => {
    const [open, locked] = [exempt, {}].map((fields) => {
      const { cluster } = served(["worker-0"]);
      cluster.add(webhook(fields));
      return cluster;
    });
    expect((await judge(open)).findings[0].message).not.toContain("its own replacement");
    expect((await judge(locked)).findings[0].message).toContain("its own replacement");
  });

  it("does not come to a single node, or to a paused pool", async () => {
    const single = served(["master-0"], { shape: "single-node" }).cluster;
    const paused = served(["worker-0"]).cluster;
    paused.pool("worker").spec.paused = true;
    for (const cluster of [single, paused]) {
      cluster.add(webhook());
      expect((await judge(cluster)).found).toEqual([]);
    }
  });
});

it.each([
  ["gate.example.com", ["warning unreachable policy"]],
  ["other.gate.example.com", []],
])("the operator's failure to reach %s gives %j", async (name, found) => {
  const { cluster } = served(["worker-0", "worker-1"]);
  cluster.add(webhook());
  cluster.set(cluster.get("KubeAPIServer", "cluster"), "ValidatingAdmissionWebhookConfigurationError", "True", {
    message: `${name}: x509: certificate signed by unknown authority`,
  });
  expect((await judge(cluster)).found).toEqual(found);
});

describe("an API service", () => {
  const add = (cluster, group, status, minutes) =>
    cluster.add(
      cluster.set(apiService(group, "policy/gate"), "Available", status, { minutes, reason: "MissingEndpoints" }),
    );

  it("that is unavailable shares a finding with the others of its service", async () => {
    const cluster = crashed();
    add(cluster, "up.example.com", "True");
    cluster.add(apiService("local.example.com"));
    expect((await judge(cluster)).found).toEqual([]);
    add(cluster, "a.example.com", "False");
    add(cluster, "b.example.com", "False");
    expect(await judge(cluster)).toMatchObject({
      found: ["warning api-unavailable v1.a.example.com"],
      summary: expect.stringContaining("2 API services unavailable"),
    });
  });

  it.each([
    [2, true, "note"],
    [11, true, "warning"],
    [2, false, "warning"],
  ])("down for %i minutes, in a rollout: %s, is a %s", async (minutes, rolling, severity) => {
    const { cluster, pods } = served(["worker-0"]);
    if (rolling) pods[0].metadata.deletionTimestamp = cluster.ago(-1);
    add(cluster, "a.example.com", "False", minutes);
    expect((await judge(cluster)).found).toEqual([`${severity} api-unavailable v1.a.example.com`]);
  });
});
