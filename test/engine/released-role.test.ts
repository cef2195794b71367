// Whoever holds the last release's role is denied every input that has been added since.
import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { unread } from "../../src/cluster/reading.ts";
import { permissionFor, resourceName } from "../../src/cluster/resource.ts";
import { resources } from "../../src/cluster/snapshot.ts";
import { allows, readAndWatchRules, readRules } from "../../src/rbac/rules.ts";
import { renderText } from "../../src/render/text/report.ts";
import { ApiError } from "../../src/sources/live/api-client.ts";
import { shortfallOf } from "../../src/sources/live/live-source.ts";
import { watchedInputs } from "../../src/watch/guard/inputs.ts";
import { reportFrom } from "../fixtures/capture.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { guarding, rolling } from "../fixtures/guarded.ts";
import { object } from "../fixtures/objects.ts";
import { addPortworx, addPostgres } from "../fixtures/operators.ts";
import { addPlatformNamespace } from "../fixtures/platform.ts";
import { releasedRules } from "../fixtures/released-role.ts";
import { sourceOf } from "../fixtures/source.ts";
import { troubledCluster } from "../fixtures/troubled.ts";

const addedChecks = ["admission", "images", "target-config"];
const forbidden = new ApiError({ status: 403, headers: {}, body: {} });
const isAllowed = (rules) => rules.every((rule) => releasedRules.some((own) => allows(own, rule)));

function withReleasedRole(cluster, rulesFor = readRules) {
  const source = sourceOf(cluster);
  const read = async (resource) =>
    isAllowed(rulesFor(resource))
      ? source.read(resource)
      : unread(resourceName(resource), shortfallOf(forbidden, permissionFor(resource), ""));
  return { ...source, read };
}

/** It has a use for what was added. */
function busy(cluster = new Cluster()) {
  addPlatformNamespace(cluster, "openshift-console", "console");
  cluster.addApp("openshift-console/console", ["worker-0"]);
  const containers = [{ name: "main", image: "image-registry.openshift-image-registry.svc:5000/shop/web:1" }];
  cluster.addApp("shop/web", ["worker-0", "worker-1"], { spec: { containers }, budget: { maxUnavailable: 1 } });
  const tags = [{ tag: "1", items: [{ image: "sha256:1", dockerImageReference: "apps.invalid/web" }] }];
  cluster.add(object("image.openshift.io/v1", "ImageStream", "shop/web", { status: { tags } }));
  addPortworx(cluster);
  addPostgres(cluster, 2, "NooBaa");
  return cluster;
}

const judge = (source) => reportFrom(source, { target: { latest: true }, skip: ["payload"] });
const statusesIn = (report) =>
  report.checks.filter(({ id }) => !addedChecks.includes(id)).map(({ id, status }) => `${id} ${status}`);

it.each([
  ["healthy", () => new Cluster()],
  ["busy", () => busy()],
  ["troubled", () => troubledCluster(busy())],
  ["updating", () => busy(rolling())],
])("each released check keeps its status on a %s cluster", async (_, make) => {
  const cluster = make();
  const [whole, lacking] = [await judge(sourceOf(cluster)), await judge(withReleasedRole(cluster))];
  expect(statusesIn(whole)).toHaveLength(17);
  expect(statusesIn(lacking)).toEqual(statusesIn(whole));
  expect(lacking.verdict).toBe(whole.verdict);
});

it("the text names each lack once", async () => {
  const report = await judge(withReleasedRole(busy()));
  const text = renderText(report, { colour: false });
  const lacks = new Set(report.checks.flatMap(({ gaps }) => gaps.flatMap(({ denied }) => denied ?? [])));
  expect(lacks.size).toBeGreaterThan(5);
  expect([...lacks].filter((lack) => text.split(lack).length !== 2)).toEqual([]);
});

it("a watch lacks only what refines the rehearsal, and pauses for a stuck drain all the same", async () => {
  const denied = [...watchedInputs(checks)].filter(
    (id) => resources[id] && !isAllowed(readAndWatchRules(resources[id])),
  );
  expect(denied.sort()).toEqual(["clusterQuotas", "edbClusters", "limitRanges", "noobaaDatabases", "portworxClusters"]);

  const guard = async (isStuck) => {
    const cluster = rolling();
    cluster.addApp("shop/db", ["worker-1"], { budget: { minAvailable: isStuck ? 1 : 0 } });
    const watch = guarding(cluster, { unread: denied.map((id) => resources[id].plural) });
    return [await watch.pass(7), watch.codes()];
  };
  expect(await guard(false)).toEqual([[], []]);
  expect((await guard(true))[0]).toEqual(["worker"]);
});
