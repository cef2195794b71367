// The update that ClusterVersion's spec asks for, until the cluster accepts it.

import type { ClusterVersion } from "../../src/cluster/inputs/cluster-version.ts";
import { conditionOf, minutesSince } from "../../src/cluster/meta.ts";
import type { Context } from "../../src/engine/check.ts";
import { manual } from "../../src/platform/proposals.ts";
import { targetName } from "../../src/platform/release/target.ts";
import {
  pendingRequest,
  requestOf,
  type UpdateRequest,
  updateUnderWay,
  versionOfImage,
} from "../../src/platform/release/update-state.ts";
import { explanation } from "../../src/util/wording.ts";
import { about, type Found } from "./codes.ts";

const backupMinutes = 10;
const startsByItself = "The request stays pending, so fixing what holds it back starts the update by itself.";
export const clearRequest = ["oc", "adm", "upgrade", "--clear"];
const withdraw = [manual("Unless it should start then, withdraw it first", clearRequest)];

export function request(version: ClusterVersion, { update, now }: Context): Found | undefined {
  const asked = requestOf(version);
  if (!asked) return undefined;
  if (asked.state === "ignored") return ignored(version, asked);
  const condition = asked.state === "pending" ? undefined : asked.condition;
  // It has a finding of its own.
  if (condition?.type === "Invalid") return undefined;
  const name = targetName(asked.release);
  // Asking for another target replaces the request.
  const severity = update.target?.stage === "planned" ? "warning" : "blocker";
  const refused = { code: "cluster-version/request-refused", severity, ...about(version, condition) } as const;

  const isBackingUp =
    asked.state === "awaiting-backup" && minutesSince(asked.condition.lastTransitionTime, now) < backupMinutes;
  if (condition && !isBackingUp) {
    const message = `The cluster has refused the update to ${name}: ${explanation(condition)}. ${startsByItself}`;
    return { ...refused, message, remedy: withdraw };
  }
  const actual = versionOfImage(version, asked.release.image);
  if (actual && actual !== asked.release.version) {
    const message = `The request names version ${name} beside the image of ${actual}. The cluster refuses it once it has loaded the image.`;
    return {
      ...refused,
      message,
      remedy: [manual("Request the one that you mean", ["oc", "adm", "upgrade", "--to", name])],
    };
  }
  return {
    code: "cluster-version/request-pending",
    severity: "note",
    ...about(version, conditionOf(version, "ReleaseAccepted")),
    message: `An update to ${name} is requested and not yet accepted${isBackingUp ? "; the cluster first takes an etcd backup" : ""}. ${startsByItself}`,
    remedy: withdraw,
  };
}

function ignored(version: ClusterVersion, { release, why }: Extract<UpdateRequest, { state: "ignored" }>): Found {
  const cause = {
    "current-image": `beside the image of ${version.status.desired.version}, and the cluster goes by the image`,
    "not-offered": "with no image, and the cluster looks for one only among its recommended updates",
  }[why];
  return {
    code: "cluster-version/request-ignored",
    severity: "warning",
    objects: about(version).objects,
    message: `No update to ${release.version} will start: spec.desiredUpdate names it ${cause}.`,
    remedy: [
      manual("Correct spec.desiredUpdate in whatever writes it, such as a GitOps repository"),
      manual("Withdraw it", clearRequest),
    ],
    evidence: { version: release.version, why },
  };
}

export function forced(version: ClusterVersion): Found | undefined {
  const wanted = version.spec.desiredUpdate;
  const pending = pendingRequest(version);
  if (!wanted?.force || !(pending || updateUnderWay(version))) return undefined;
  return {
    code: "cluster-version/request-forced",
    severity: "warning",
    ...about(version),
    message: `The update to ${targetName(wanted)} was requested with --force, so the cluster checks neither its signature nor its preconditions.`,
    remedy: pending
      ? [manual("Withdraw it, and then request it again without forcing", clearRequest)]
      : "It has begun and cannot be withdrawn. Make sure that the image came from where you think.",
  };
}
