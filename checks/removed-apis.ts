import page from "../docs/checks/removed-apis.md";
import type { RequestCount } from "../src/cluster/inputs/request-counts.ts";
import { nameOf } from "../src/cluster/meta.ts";
import { covers } from "../src/cluster/reading.ts";
import type { Inputs } from "../src/cluster/snapshot.ts";
import { defineCheck, needs, ref, unknown } from "../src/engine/check.ts";
import { code, type Observation } from "../src/engine/codes.ts";
import { manual } from "../src/engine/fixes.ts";
import { oc } from "../src/platform/oc.ts";
import { removedApis } from "../src/platform/release/release-facts.ts";
import { askForImage, type Target, targetName } from "../src/platform/release/target.ts";
import { kubernetesOf, minorName, minorOf } from "../src/platform/release/versions.ts";
import { releaseNamespaces } from "../src/platform/workloads/platform-pods.ts";
import { groupBy } from "../src/util/collections.ts";
import { count, excerpt, listOf } from "../src/util/wording.ts";

type Calls = { removedInKubernetes: string; hop: number; callers: Caller[]; unnamedRequests: number };

export const codes = { "removed-apis/still-called": code<Calls>() };
type Found = Observation<typeof codes>;

export const removedApisCheck = defineCheck({
  id: "removed-apis",
  essential: false,
  unwatched: true,
  page,
  inputs: ["requestCounts", "namespaces", "operators"],
  codes,
  run({ requestCounts, namespaces, operators }, { update, secondHop, version }) {
    if ("upToDate" in update) return { skipped: update.upToDate };
    if ("unknown" in update) return unknown("no target is known", [{ ...update.unknown, decisive: true }]);
    const hops = secondHop ? [update.target, secondHop] : [update.target];
    const last = secondHop ?? update.target;
    if (!version || hops.some((hop) => !hop.version)) {
      const reason = `the version of ${version ? targetName(last) : "the cluster"} is not known`;
      const gap = { input: "release-metadata", reason, remedy: askForImage, decisive: true };
      return unknown("cannot tell which APIs go", [gap]);
    }
    if (kubernetesOf(last.version) <= kubernetesOf(version))
      return { summary: "a patch update removes no API", findings: [], gaps: [] };
    if (covers(requestCounts) && requestCounts.items.length === 0)
      return { skipped: "does not apply: this cluster does not count API requests" };

    const findings = callsRemovedBy(hops, version, { requestCounts, namespaces, operators });
    const called = findings.filter(({ severity }) => severity === "warning").length;
    const removes = `that ${minorName(last.version)} ${secondHop ? "lacks" : "removes"}`;
    const quiet = covers(requestCounts)
      ? `no application called an API ${removes} in the last 24 h`
      : "API requests are not known";
    return {
      summary: called > 0 ? `${count(called, "API")} ${removes} ${called === 1 ? "is" : "are"} still called` : quiet,
      findings,
      gaps: needs(requestCounts),
    };
  },
});

/** Each API once, at the first of the hops that lacks it. */
export function callsRemovedBy(
  hops: readonly Target[],
  version: string,
  inputs: Pick<Inputs, "requestCounts" | "namespaces" | "operators">,
): Found[] {
  const platform = releaseNamespaces(inputs);
  return inputs.requestCounts.items.flatMap((api) => {
    const removedIn = removalOf(api);
    const hop = hops.find((candidate) => removedIn <= kubernetesOf(candidate.version));
    return (hop && removedIn > kubernetesOf(version) && stillCalled(api, hop, hops, platform)) || [];
  });
}

/** The y of the Kubernetes 1.y with which OpenShift stops serving it. */
function removalOf(api: RequestCount): number {
  const known = removedApis.find(({ names }) => names.includes(nameOf(api)));
  const stated = minorOf(api.status.removedInRelease)?.minor;
  return known && (!stated || known.beforeUpstream) ? kubernetesOf(known.in) : (stated ?? 0);
}

interface Caller {
  username: string;
  userAgent: string;
  requests: number;
}

/** These walk every API that is served, whatever it is. Old releases run the controller managers as system:admin. */
const sweepingUsers =
  /^system:(apiserver|kube-controller-manager|cluster-policy-controller|serviceaccount:(kube-system:(generic-garbage-collector|namespace-controller|resourcequota-controller)|openshift-kube-storage-version-migrator:.*))$/;
const sweepingAgents = /^(kube-controller-manager|cluster-policy-controller)\//;

function isSweeper({ username, userAgent }: Caller): boolean {
  return sweepingUsers.test(username) || (username === "system:admin" && sweepingAgents.test(userAgent));
}

/** Anyone installs into kube-system, and the controller manager has an account there for each of its controllers. */
function isOfPlatform({ username, userAgent }: Caller, platform: ReadonlySet<string>): boolean {
  const namespace = /^system:serviceaccount:([^:]+):/.exec(username)?.[1];
  if (!namespace) return /^system:(kube-scheduler$|node:)/.test(username);
  return platform.has(namespace) || (namespace === "kube-system" && sweepingAgents.test(userAgent));
}

function callersOf({ status }: RequestCount): Caller[] {
  const counts = status.last24h.flatMap(({ byNode }) => byNode.flatMap(({ byUser }) => byUser));
  return [...groupBy(counts, ({ username, userAgent }) => `${username} ${userAgent}`).values()]
    .map((own) => ({
      username: own[0].username,
      userAgent: own[0].userAgent,
      requests: own.reduce((sum, { requestCount }) => sum + requestCount, 0),
    }))
    .filter(({ requests }) => requests > 0)
    .sort((a, b) => b.requests - a.requests);
}

function stillCalled(
  api: RequestCount,
  hop: Target,
  hops: readonly Target[],
  platform: ReadonlySet<string>,
): Found | undefined {
  const all = callersOf(api);
  const callers = all.filter((caller) => !isSweeper(caller));
  const own = callers.filter((caller) => !isOfPlatform(caller, platform));
  // Only the busiest callers of each hour are named.
  const counted = api.status.last24h.flatMap(({ byNode }) => byNode).reduce((sum, node) => sum + node.requestCount, 0);
  const unnamed = Math.max(0, counted - all.reduce((sum, { requests }) => sum + requests, 0));
  if (callers.length === 0 && unnamed === 0) return undefined;

  const named = (own.length > 0 ? own : callers).map(
    ({ username, userAgent, requests }) =>
      `${excerpt(username, 100)} (${excerpt(userAgent, 60) || "no user agent"}, ${count(requests, "request")})`,
  );
  if (unnamed > 0) named.push(`callers that are not listed (${count(unnamed, "request")})`);
  const removedInKubernetes = `1.${removalOf(api)}`;
  const ofPlatform = callers.length > 0 ? " The update replaces those of the platform." : "";
  const effect = own.length > 0 ? " They will get 404 once the API servers are updated." : ofPlatform;
  return {
    code: "removed-apis/still-called",
    severity: own.length > 0 ? "warning" : "note",
    objects: [ref("APIRequestCount", api)],
    message: `${minorName(hop.version)} removes ${nameOf(api)}, which in the last 24 h was called by ${listOf(named, 3)}.${effect}`,
    remedy: [
      manual(
        "Move those callers to a newer version of the API, or update them. For the counts by hour",
        oc`get apirequestcount ${nameOf(api)} -o yaml`,
      ),
    ],
    evidence: { removedInKubernetes, hop: hops.indexOf(hop) + 1, callers, unnamedRequests: unnamed },
  };
}
