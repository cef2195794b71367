// The registry has no TLS, which containerd allows on loopback and the cluster's settings do not: so the node
// reaches what the plugin cannot.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { clusterOffering, disconnect, startLive } from "../fixtures/live.ts";
import { digestOf, object } from "../fixtures/objects.ts";
import { contents, payloadIn } from "../fixtures/payload.ts";
import { entry } from "../fixtures/plugin.ts";
import { signed } from "../fixtures/release-key.ts";
import { describeLab } from "./lab.ts";
import { busyboxFiles, describeRealKubelet, startRealKubelet } from "./real-kubelet.ts";
import { startRegistry } from "./registry.ts";

const namespace = object("v1", "Namespace", "openshift-cluster-version");
const podsPath = "/api/v1/namespaces/openshift-cluster-version/pods";

describeRealKubelet("--probe-node on a real kubelet", () => {
  let registry;
  let kubelet;
  let release;
  const absent = () => `${registry.host}/ocp/release@${digestOf("absent")}`;
  beforeAll(async () => {
    registry = await startRegistry({ tls: false });
    release = await registry.pushRelease("ocp/release", { ...contents, base: busyboxFiles() });
    kubelet = await startRealKubelet({ registry });
    const cluster = signed(disconnect(new Cluster({ now: Date.now() })), release.image, absent());
    await kubelet.apply([namespace, cluster.version, ...cluster.all("ConfigMap")]);
  });
  afterAll(() => Promise.all([kubelet?.stop(), registry?.stop()]));

  async function probe(image) {
    const args = ["--to-image", image, "--only", "payload,update-path", "--probe-node", "-o", "json"];
    const { stdout, stderr } = await kubelet.run(process.execPath, [entry, ...args]);
    expect(stderr).toMatch(
      /^Creating pod openshift-cluster-version\/upgrade-preflight-\w+ on real-node, to pull .*\n$/,
    );
    await kubelet.waitFor(
      "the pod to go",
      async () => (await kubelet.request("GET", podsPath)).body.items.length === 0,
    );
    return payloadIn(JSON.parse(stdout));
  }

  it("proves the release image, reads its list, and leaves the components unknown", async () => {
    const { found, status, gapText, report } = await probe(release.image);
    expect([status, ...found]).toEqual(["unknown", "note node-pulled real-node"]);
    expect(gapText).toContain("4 of 5 images (cluster-version-operator, etcd");
    expect(report.target.version).toBe("4.18.10");
    expect(report.checks.find(({ id }) => id === "update-path").status).toBe("pass");
  });

  it("blocks on a digest that the node is told is not there", async () => {
    const { found } = await probe(absent());
    expect(found).toEqual(["blocker node-pull-failed real-node"]);
  });
});

describeLab("--probe-node", () => {
  let live;
  let registry;
  beforeAll(async () => {
    [live, registry] = await Promise.all([startLive(), startRegistry()]);
    await live.apply(namespace);
    await live.load(clusterOffering(await registry.pushRelease("ocp/release", contents), [registry]));
  });
  afterAll(() => Promise.all([live?.stop(), registry?.stop()]));

  const livePods = async () =>
    (await live.request("GET", podsPath)).body.items.filter(({ metadata }) => !metadata.deletionTimestamp);
  /** No kubelet runs the pod here, so the plugin waits until the test acts. */
  async function waiting(...args) {
    const child = spawn(process.execPath, [entry, "--only", "payload", "-o", "json", "--probe-node", ...args], {
      env: { KUBECONFIG: live.kubeconfig("preflight") },
    });
    const ended = Promise.all([text(child.stdout), once(child, "close")]).then(([stdout, [code]]) => ({
      code,
      stdout,
    }));
    return { child, ended, pod: await live.waitFor("the pod", async () => (await livePods())[0]) };
  }

  it.each([
    ["SIGINT", 130],
    ["SIGTERM", 143],
    ["SIGHUP", 129],
  ])("deletes its pod on %s", async (signal, code) => {
    const { child, ended, pod } = await waiting();
    expect(pod.spec).toMatchObject({ nodeName: "master-0", automountServiceAccountToken: false });
    child.kill(signal);
    expect(await ended).toEqual({ code, stdout: "" });
    expect(await livePods()).toEqual([]);
  });

  const failing = (message) => ({
    containerStatuses: [
      {
        name: "release",
        image: "",
        imageID: "",
        ready: false,
        restartCount: 0,
        state: { waiting: { reason: "ErrImagePull", message } },
      },
    ],
  });
  it.each([
    [
      "a rejected pod",
      { phase: "Failed", reason: "Evicted", message: "The node had condition: [DiskPressure]" },
      3,
      [],
    ],
    ["a timeout", failing("dial tcp: i/o timeout"), 3, ["warning node-pull-failed worker-1"]],
    [
      "a rejected signature",
      failing("SignatureValidationFailed: no signature"),
      2,
      ["blocker node-pull-failed worker-1"],
    ],
  ])("is not ready after %s, although this machine finds every image", async (_, status, code, found) => {
    const { ended, pod } = await waiting("worker-1");
    const patch = [
      "patch",
      "pod",
      pod.metadata.name,
      "-n",
      pod.metadata.namespace,
      "--subresource=status",
      "--type=merge",
    ];
    expect((await live.kubectl([...patch, "-p", JSON.stringify({ status })])).stderr).toBe("");
    const result = await ended;
    expect([result.code, payloadIn(JSON.parse(result.stdout)).found]).toEqual([code, found]);
    expect(await livePods()).toEqual([]);
  });

  it("writes nothing but that pod, and refuses a node that is not there", async () => {
    expect(await live.preflight(["--probe-node", "nope"])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: .*"nope".*\n$/),
    });
    const writes = live.auditEvents("preflight").filter(({ verb }) => !["get", "list"].includes(verb));
    expect(new Set(writes.map(({ verb, objectRef }) => `${verb} ${objectRef.resource}`))).toEqual(
      new Set(["create pods", "delete pods"]),
    );
  });
});
