// What the registries answered, for manifests and for their parts.

import {
  type Answer,
  type ImageProof,
  isDown,
  type PartFault,
  type PullAttempt,
  type PullRoute,
  payloadInput,
  servedBy,
} from "../../src/cluster/inputs/payload.ts";
import { manual, type Proposal, type Remedy } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { parseImage } from "../../src/platform/release/image-reference.ts";
import type { Gap } from "../../src/report/report.ts";
import { count, listOf, shell } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import {
  effect,
  type Group,
  groupsOf,
  imageEvidence,
  mirrorCommand,
  place,
  repositoryOf,
  repositoryRef,
  type Survey,
  subject,
} from "./survey.ts";

export function isProven(proof: ImageProof): boolean {
  return servedBy(proof) !== undefined && proof.faults.length === 0;
}

/** A node would hear the same. A refusal of other credentials than the cluster's says nothing of that. */
function isFinal({ probe }: Survey, { outcome }: Answer): boolean {
  const askedAsNode = !probe.unreadSettings.some(({ affects }) => affects === "credentials");
  return outcome === "missing" || (outcome === "unauthorized" && askedAsNode);
}

function isUnavailable(survey: Survey, { attempts }: ImageProof): boolean {
  return attempts.length > 0 && attempts.every((attempt) => isFinal(survey, attempt));
}

type PlacedFault = PullAttempt & PartFault;

function faultsOf(proof: ImageProof): PlacedFault[] {
  const served = servedBy(proof);
  return served ? proof.faults.map((fault) => ({ ...served, ...fault })) : [];
}

/** The answers that leave an image undecided. */
function openAnswers(survey: Survey, proof: ImageProof): PullAttempt[] {
  return (servedBy(proof) ? faultsOf(proof) : proof.attempts).filter((answer) => !isFinal(survey, answer));
}

/** A node may get the manifest where this machine got a fault. It then needs every layer there, and none was looked for. */
function skippedAnswers(proof: ImageProof): PullAttempt[] {
  return (servedBy(proof) ? proof.attempts : []).filter(
    (answer) => answer.outcome === "rate-limited" || (answer.outcome === "unreachable" && !isDown(answer)),
  );
}

/** The endpoints that failed, for an image that another has or may have. */
function passedOver(survey: Survey, proof: ImageProof): PullAttempt[] {
  if (isUnavailable(survey, proof)) return [];
  return proof.attempts.filter((tried) => (servedBy(proof) ? tried.outcome !== "served" : isFinal(survey, tried)));
}

function byPlace({ seen }: { seen: PullAttempt }): unknown[] {
  return [repositoryOf(seen.image), seen.outcome];
}

export function pullFindings(survey: Survey): Found[] {
  const unavailables = groupsOf(
    survey,
    (proof) => (isUnavailable(survey, proof) ? [proof.attempts] : []),
    ({ seen }) => seen.map((attempt) => byPlace({ seen: attempt })),
  );
  const incompletes = groupsOf(
    survey,
    (proof) => faultsOf(proof).filter((fault) => isFinal(survey, fault)),
    ({ seen }) => [...byPlace({ seen }), seen.part, seen.part !== "layer" && seen.name],
  );
  const untrusted = groupsOf(
    survey,
    (proof) => openAnswers(survey, proof).filter(({ outcome }) => outcome === "untrusted"),
    ({ seen }) => [parseImage(seen.image)?.host],
  );
  return [
    ...unavailables.map((group) => unavailable(survey, group)),
    ...incompletes.map((group) => incomplete(survey, group)),
    ...untrusted.map(({ seen }) => untrustedCertificate(seen)),
    ...groupsOf(survey, (proof) => passedOver(survey, proof), byPlace).map((group) => fallback(survey, group)),
  ];
}

export function pullGaps(survey: Survey): Gap[] {
  const undecided = (proof: ImageProof): PullAttempt[] => [...skippedAnswers(proof), ...openAnswers(survey, proof)];
  return groupsOf(survey, undecided, byPlace).map(({ seen, proofs }) => {
    const [problem, remedy] = openOutcome(survey, seen);
    const reason = `${place(seen)} ${problem} for ${subject(survey, proofs)}: ${seen.detail}`;
    return { input: payloadInput, reason, remedy, decisive: true };
  });
}

function openOutcome({ probe }: Survey, { outcome, image }: PullAttempt): [problem: string, remedy: string] {
  if (outcome === "rate-limited") return ["is limiting requests", "Run again in a few minutes."];
  if (outcome === "unauthorized")
    return ["refuses access", shell`Give --registry-config an entry for ${repositoryOf(image)}`];
  if (outcome === "untrusted")
    return ["is not trusted, so was not asked", "Add its CA to the cluster's settings, as the warning says."];
  const byNode = probe.node || probe.components ? "" : " --probe-node has a node pull the release image itself.";
  return ["gave this machine no usable answer", `Run from a machine that reaches it as the nodes do.${byNode}`];
}

const sourceRemarks: Record<NonNullable<PullRoute["sourceLeftOut"]>, string> = {
  "never-contact": " The mirror rule forbids the source.",
  blocked: " The source is a blocked registry.",
  "not-shown-reachable": " The source does not count: nothing shows that nodes reach it, even if this machine does.",
};

function fixCredentials({ image }: PullAttempt): Proposal[] {
  return [
    manual(
      `Give the pull secret a working entry for ${repositoryOf(image)}, and check that the repository exists`,
      oc`-n openshift-config set data secret/pull-secret --from-file=.dockerconfigjson=FILE`,
    ),
  ];
}

function unavailable(survey: Survey, { proof, seen: attempts, proofs }: Group<PullAttempt[]>): Found {
  const { rule, sourceLeftOut } = proof.route;
  const refusal = attempts.find(({ outcome }) => outcome === "unauthorized");
  const mirror = attempts.find(({ role }) => role === "mirror");
  const lacks = `does not have ${proofs.length === 1 ? "it" : "them"}`;
  const answers = attempts.map(
    (attempt) => `${place(attempt)} ${attempt.outcome === "missing" ? lacks : "refuses access"} (${attempt.detail})`,
  );
  let remedy = [
    manual(
      "Check the digest, and that the release was published there",
      oc`adm release info ${survey.probe.image} --verify`,
    ),
  ];
  if (refusal) remedy = fixCredentials(refusal);
  else if (mirror)
    remedy = [manual("Mirror the release with oc-mirror, or with", mirrorCommand(survey, proof, mirror.image))];
  return {
    code: refusal ? "payload/unauthorized" : "payload/missing",
    severity: "blocker",
    objects: [repositoryRef((refusal ?? mirror ?? proof).image), ...(rule ? [rule] : [])],
    message: `Nodes cannot pull ${subject(survey, proofs)}: ${listOf(answers)}.${sourceLeftOut ? sourceRemarks[sourceLeftOut] : ""} ${effect(survey, proofs)}`,
    remedy,
    evidence: { ...imageEvidence(survey, proofs), attempts, sourceLeftOut: sourceLeftOut ?? null },
  };
}

/** How to get the parts that an endpoint lacks into it. */
function refill(survey: Survey, proof: ImageProof, fault: PlacedFault): Remedy {
  if (fault.role === "source") return `Push the whole image to ${repositoryOf(fault.image)} again.`;
  if (fault.part !== "layer")
    return [manual("Mirror the release again, with oc-mirror or with", mirrorCommand(survey, proof, fault.image))];
  return [
    manual(
      "Mirroring the release again skips the layers of a manifest that is already there. Copy each image like this",
      ["skopeo", "copy", "--all", "--preserve-digests", `docker://${proof.image}`, `docker://${fault.image}`],
    ),
  ];
}

function incomplete(survey: Survey, { proof, seen, all, proofs }: Group<PlacedFault>): Found {
  const what = subject(survey, proofs);
  const names = [...new Set(all.map(({ name }) => name))];
  const isLayer = seen.part === "layer";
  const refused = seen.outcome === "unauthorized";
  const parts = isLayer ? `${count(names.length, "layer")} (${listOf(names, 1)})` : `the ${seen.name} manifest`;
  const finding: Found = {
    code: refused ? "payload/unauthorized" : isLayer ? "payload/missing-layer" : "payload/missing-architecture",
    qualifier: isLayer ? undefined : seen.name,
    severity: "blocker",
    objects: [repositoryRef(seen.image)],
    message: `${place(seen)} ${refused ? "refuses" : "lacks"} ${parts} of ${what}: ${seen.detail}. Nodes try no other endpoint once one has served the image's manifest. ${effect(survey, proofs)}`,
    remedy: refused ? fixCredentials(seen) : refill(survey, proof, seen),
    evidence: { ...imageEvidence(survey, proofs), ...(isLayer ? { layers: names } : { architectures: names }) },
  };
  if (seen.part !== "listing") return finding;
  return {
    ...finding,
    message: `The cluster has ${seen.name} nodes, which cannot run ${what}: ${seen.detail} only.`,
    remedy: `Choose the release that is built for ${seen.name}, or the multi-architecture one.`,
  };
}

function fallback(survey: Survey, { seen, proofs }: Group<PullAttempt>): Found {
  return {
    code: "payload/endpoint-failed",
    qualifier: seen.outcome,
    severity: "note",
    objects: [repositoryRef(seen.image)],
    message: `${place(seen)} did not serve ${subject(survey, proofs)}: ${seen.detail}. Nodes depend on another endpoint.`,
    remedy:
      seen.outcome === "missing"
        ? "Mirror the release there too, or drop it from the mirror rule."
        : "If nodes fail there too, fix it or drop it from the mirror rule: each pull tries it first.",
    evidence: { ...imageEvidence(survey, proofs), attempt: seen },
  };
}

function untrustedCertificate(attempt: PullAttempt): Found {
  const key = parseImage(attempt.image)?.host.replace(":", "..") ?? "";
  return {
    code: "payload/untrusted-certificate",
    severity: "warning",
    objects: [repositoryRef(attempt.image)],
    message: `No CA that the cluster lists vouches for ${place(attempt)} (${attempt.detail}). Nodes fail too, unless they got its CA another way.`,
    remedy: [
      manual(
        `Put its CA under the key ${key} in the ConfigMap that spec.additionalTrustedCA names`,
        oc`edit image.config.openshift.io cluster`,
      ),
    ],
    evidence: { ...attempt },
  };
}
