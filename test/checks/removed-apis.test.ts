import { expect, it } from "vitest";
import { addRequestCount } from "../fixtures/addons.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { judgeWith, report } from "../fixtures/judge.ts";
import { addPlatformNamespace } from "../fixtures/platform.ts";

const judge = judgeWith("removed-apis");
const minor = { target: { latest: true } };
const api = "flowschemas.v1beta3.flowcontrol.apiserver.k8s.io";
const deployer = ["system:serviceaccount:ci:deployer", "helm/3.9", 40];

function calling(removedIn, callers, unnamed) {
  const cluster = new Cluster();
  addRequestCount(cluster, api, removedIn, callers, unnamed);
  return cluster;
}

it("names the callers of an API that the target removes, and counts the current hour once", async () => {
  const result = await judge(calling("1.32", [deployer, ["system:kube-controller-manager", "kcm", 900]]), minor);
  expect(result).toMatchObject({ status: "warn", found: [`warning still-called ${api}`] });
  expect(result.findings[0].message).toContain("4.19 removes");
  expect(result.findings[0].evidence.callers).toEqual([{ username: deployer[0], userAgent: "helm/3.9", requests: 40 }]);
});

it.each([
  ["removed long ago", "1.26", [deployer]],
  ["removed in the present release", "1.31", [deployer]],
  ["removed only after the target", "1.33", [deployer]],
  ["no longer called", "1.32", []],
  [
    "walked by the garbage collector",
    "1.32",
    [["system:serviceaccount:kube-system:generic-garbage-collector", "kcm", 8]],
  ],
  ["walked by a controller manager as system:admin", "1.32", [["system:admin", "cluster-policy-controller/v0.0.0", 8]]],
  [
    "walked by the storage migrator",
    "1.32",
    [["system:serviceaccount:openshift-kube-storage-version-migrator:kube-storage-version-migrator-sa", "migrator", 8]],
  ],
])("is quiet about an API that is %s", async (_, removedIn, callers) => {
  expect(await judge(calling(removedIn, callers), minor)).toMatchObject({ status: "pass", found: [] });
});

it.each([
  ["flowschemas.v1.flowcontrol.apiserver.k8s.io", "", []],
  [api, "", ["1.32"]],
  ["validatingadmissionpolicies.v1beta1.admissionregistration.k8s.io", "1.34", ["1.33"]],
])("knows when OpenShift removes %s, although its count says %j", async (name, stated, removedIn) => {
  const cluster = new Cluster();
  addRequestCount(cluster, name, stated, [deployer]);
  const { findings } = await judge(cluster, { target: { version: "4.20.5", via: "auto" } });
  expect(findings.map(({ evidence }) => evidence.removedInKubernetes)).toEqual(removedIn);
});

it("does not excuse a person who is system:admin", async () => {
  expect((await judge(calling("1.32", [["system:admin", "oc/4.12", 2]]), minor)).status).toBe("warn");
});

it("only notes the platform's own callers, and those that the counts do not name", async () => {
  const cluster = calling("1.32", [["system:serviceaccount:openshift-ingress:router", "router", 8]]);
  cluster.operator("ingress").status.relatedObjects = [
    { group: "", resource: "namespaces", name: "openshift-ingress" },
  ];
  expect((await judge(cluster, minor)).found).toEqual([`note still-called ${api}`]);
  expect((await judge(calling("1.32", [], 6), minor)).findings).toMatchObject([
    { severity: "note", evidence: { unnamedRequests: 6 } },
  ]);
});

it.each([
  ["warning", "system:serviceaccount:default:deployer", "helm/3.9"],
  ["warning", "system:serviceaccount:kube-system:vendor-agent", "agent/1.0"],
  ["note", "system:serviceaccount:kube-system:disruption-controller", "kube-controller-manager/v1.31.4"],
  ["note", "system:kube-scheduler", "kube-scheduler/v1.31.4"],
  ["note", "system:node:worker-0", "kubelet/v1.31.4"],
])("makes a %s of %s, whichever namespaces the operators list", async (severity, username, userAgent) => {
  const cluster = calling("1.32", [[username, userAgent, 8]]);
  for (const name of ["default", "kube-system"]) addPlatformNamespace(cluster, name, "network");
  expect((await judge(cluster, minor)).found).toEqual([`${severity} still-called ${api}`]);
});

it("has nothing to say of a patch, even without the counts", async () => {
  expect((await judge(calling("1.32", [deployer]), { unread: ["apirequestcounts"] })).status).toBe("pass");
});

it("covers the second hop of --via", async () => {
  const { findings } = await judge(calling("1.33", [deployer]), { target: { version: "4.20.5", via: "auto" } });
  expect(findings).toMatchObject([{ message: expect.stringContaining("4.20 removes"), evidence: { hop: 2 } }]);
});

it("does not apply without the API, and is unknown but leaves the verdict alone when denied", async () => {
  expect(await judge(new Cluster(), minor)).toMatchObject({
    status: "skipped",
    summary: expect.stringContaining("does not apply"),
  });
  const denied = { ...minor, unread: ["apirequestcounts"] };
  expect((await judge(new Cluster(), denied)).status).toBe("unknown");
  expect((await report(new Cluster(), denied)).verdict).toBe("ready");
});
