import page from "../../docs/checks/verify-version.md";
import type { Release } from "../../src/cluster/inputs/cluster-version.ts";
import { conditionAt, conditionOf } from "../../src/cluster/meta.ts";
import { needsSome, ref, unknown } from "../../src/engine/check.ts";
import { code, type Observation } from "../../src/engine/codes.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { failureIn } from "../../src/platform/operators/health.ts";
import { isMinor } from "../../src/platform/release/image-reference.ts";
import { isSameRelease, pendingRequest } from "../../src/platform/release/update-state.ts";
import { explanation } from "../../src/util/wording.ts";
import { defineVerifyCheck } from "./define.ts";

type Evidence = { version: string };
const codes = {
  "verify-version/not-completed": code<Evidence>(),
  "verify-version/other-version": code<Evidence>(),
  "verify-version/failing": code<Evidence>({ symptomOf: ["operator-down"] }),
  "verify-version/unchanged": code<Evidence>(),
};
type Found = Observation<typeof codes>;

/** X.Y stands for any release of that minor. */
function isExpected(release: Partial<Release>, applied: Release): boolean {
  if (!release.version && !release.image) return true;
  return isMinor(release.version) ? applied.version.startsWith(`${release.version}.`) : isSameRelease(release, applied);
}

export const versionCheck = defineVerifyCheck({
  id: "verify-version",
  essential: true,
  page,
  inputs: ["clusterVersion", "operators"],
  codes,
  run({ clusterVersion, operators }, { before, release }) {
    const [cluster] = clusterVersion.items;
    if (!cluster) return unknown("the version was not read", needsSome(clusterVersion));
    const [latest] = cluster.status.history;
    const version = latest?.version || latest?.image || cluster.status.desired.version;
    const found = (kind: "not-completed" | "other-version" | "failing", message: string): Found => ({
      code: `verify-version/${kind}`,
      severity: "blocker",
      objects: [ref("ClusterVersion", cluster)],
      message,
      remedy: [manual("See where the update stands", oc`upgrade-preflight status`)],
      evidence: { version },
    });

    const findings: Found[] = [];
    const request = pendingRequest(cluster);
    const isCompleted = latest?.state === "Completed";
    if (!isCompleted) {
      const progress = explanation(conditionOf(cluster, "Progressing") ?? {});
      findings.push(found("not-completed", `The update to ${version} is not Completed: ${progress}.`));
    } else if (request) {
      const wanted = request.version || request.image;
      findings.push(
        found(
          "not-completed",
          `The cluster is at ${version}: the update to ${wanted} is requested, and has not begun.`,
        ),
      );
    } else if (release && !isExpected(release, latest)) {
      findings.push(
        found("other-version", `The cluster is at ${version}, not at ${release.version ?? release.image}.`),
      );
    } else if (before?.version === version && Date.parse(latest.completionTime) < before.observedAt) {
      const message = `The cluster was at ${version} before too.`;
      const remedy = "Nothing, if only nodes were to be updated.";
      findings.push({ ...found("other-version", message), code: "verify-version/unchanged", severity: "note", remedy });
    }
    const failing = conditionAt(cluster, "Failing", "True");
    if (failing) {
      const operand = failureIn(failing, operators.items).blamed.map(({ metadata }) => metadata.name);
      const links = { about: { operand } };
      findings.push({ ...found("failing", `The cluster reports Failing: ${explanation(failing)}.`), links });
    }
    return { summary: `${version} is ${latest?.state || "not applied"}`, findings, gaps: needsSome(clusterVersion) };
  },
});
