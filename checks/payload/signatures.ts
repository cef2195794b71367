// The release's GPG signature, which the cluster-version operator checks, and the sigstore ones, which nodes check.

import {
  payloadInput,
  type SignatureFault,
  type SignatureVerdict,
  type SigstoreVerdict,
  servedBy,
} from "../../src/cluster/inputs/payload.ts";
import { managedNamespace, signatureLabel } from "../../src/cluster/inputs/signatures.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { parseImage } from "../../src/platform/release/image-reference.ts";
import { askForImage, targetName } from "../../src/platform/release/target.ts";
import type { Gap } from "../../src/report/report.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { type Group, groupsOf, imageEvidence, repositoryOf, repositoryRef, type Survey, subject } from "./survey.ts";

function isFault<T extends SignatureVerdict>(verdict: T): verdict is T & { outcome: SignatureFault } {
  return verdict.outcome !== "verified" && verdict.outcome !== "unknown";
}

function sigstoreGroups<T extends SigstoreVerdict>(survey: Survey, pick: (all: SigstoreVerdict[]) => T[]): Group<T>[] {
  return groupsOf(
    survey,
    ({ sigstore }) => pick(sigstore),
    ({ proof, seen }) => [repositoryOf(servedBy(proof)?.image ?? ""), seen.policy, seen.outcome],
  );
}

export function signatureFindings(survey: Survey): Found[] {
  const groups = sigstoreGroups(survey, (verdicts) => verdicts.filter(isFault));
  return [gpgFinding(survey) ?? [], groups.map((group) => sigstoreFinding(survey, group))].flat();
}

export function signatureGaps(survey: Survey): Gap[] {
  const { gpg, image } = survey.probe;
  const groups = sigstoreGroups(survey, (verdicts) => verdicts.filter(({ outcome }) => outcome === "unknown"));
  const gaps = groups.map(({ seen, proofs }) => ({
    input: payloadInput,
    reason: `cannot tell whether ClusterImagePolicy ${seen.policy} accepts ${subject(survey, proofs)}: ${seen.detail}`,
    remedy: "Run again if the registry failed. Otherwise verify them with cosign, or pull one on a node.",
    decisive: true,
  }));
  if (gpg?.outcome !== "unknown" || survey.probe.offline) return gaps;
  const remedy = parseImage(image)?.tag
    ? askForImage
    : `Let it read the ConfigMaps in ${managedNamespace} and reach the cluster's signature stores, or put the signature in such a ConfigMap.`;
  const reason = `the release's GPG signature was not verified: ${gpg.detail}`;
  return [{ input: "release-signature", reason, remedy, decisive: !gpg.waived }, ...gaps];
}

/** Without keys no signature was looked for. */
export function keylessGaps({ probe: { gpg } }: Survey): Gap[] {
  if (!gpg?.noKeys || gpg.waived) return [];
  const reason = "the release's GPG signature was not verified, as the cluster has no keys";
  const remedy = `Run again once ConfigMap ${managedNamespace}/release-verification is back.`;
  return [{ input: "release-signature", reason, remedy, decisive: true }];
}

function gpgFinding({ probe: { gpg, image }, target }: Survey): Found | undefined {
  if (!gpg || !isFault(gpg)) return undefined;
  const { outcome, detail, searched, storesLeftOut, waived } = gpg;
  const severity = waived ? "warning" : "blocker";
  const cluster = { kind: "ClusterVersion", name: "version" };
  const result = waived
    ? "The request is forced, so the cluster would run the release unverified."
    : "The cluster would refuse the update as one that cannot be verified.";
  if (gpg.noKeys)
    return {
      code: "payload/no-verification-keys",
      severity,
      objects: [cluster],
      message: `The running release has no keys to verify another with: there is no ConfigMap ${managedNamespace}/release-verification. ${result}`,
      remedy:
        "If it was deleted, let the cluster-version operator recreate it. A release that was built without it takes only forced updates: verify the target's signature yourself first.",
      evidence: {},
    };
  const digest = parseImage(image)?.digest ?? "";
  const name = digest.replace(":", "-");
  const problem =
    outcome === "missing"
      ? `No GPG signature of ${targetName(target)} is in ${listOf(searched)}.`
      : `No GPG signature of ${targetName(target)} is good: ${detail}.`;
  const stores =
    storesLeftOut.length > 0 ? " The signature stores do not count: nothing shows that the cluster reaches them." : "";
  const from = `${storesLeftOut[0] ?? searched[1] ?? "STORE"}/${digest.replace(":", "=")}/signature-1`;
  const map = `release-signature-${digest.slice(7, 19)}`;
  const byHand = manual(
    `Fetch ${from} and run`,
    oc`-n ${managedNamespace} create configmap ${map} --from-file=${name}-1=signature-1`,
    oc`-n ${managedNamespace} label configmap ${map} ${signatureLabel}=`,
  );
  return {
    code: `payload/signature-${outcome}`,
    severity,
    objects: [cluster],
    message: `${problem}${stores} ${result}`,
    remedy: [
      manual(
        "Check that this is the digest of a published release, then apply the signature ConfigMap that oc-mirror wrote for it",
      ),
      byHand,
    ],
    evidence: { scheme: "gpg", digest, searched, storesLeftOut },
  };
}

function sigstoreFinding(survey: Survey, group: Group<SigstoreVerdict & { outcome: SignatureFault }>): Found {
  const { proof, seen, proofs, all } = group;
  const endpoint = servedBy(proof);
  const repository = repositoryOf(endpoint?.image ?? proof.image);
  const tag = `${seen.digest.replace(":", "-")}.sig`;
  const policy = `ClusterImagePolicy ${seen.policy}${seen.fromTarget ? ", which comes with the update," : ""}`;
  const found =
    seen.outcome === "missing" ? `${repository} has none` : `the one at ${repository} fails: ${seen.detail}`;
  let remedy = [
    manual(
      "Have the images signed as the policy demands, or correct it",
      oc`get clusterimagepolicy ${seen.policy} -o yaml`,
    ),
  ];
  if (endpoint?.role === "mirror") {
    const [from, to] = [repositoryOf(proof.image), repository].map((name) => `docker://${name}:${tag}`);
    remedy = [
      manual("Mirror the signatures too, with oc-mirror's --v2 --remove-signatures=false"),
      manual("Copy each like this", ["skopeo", "copy", from ?? "", to ?? ""]),
    ];
  }
  return {
    code: `payload/signature-${seen.outcome}`,
    qualifier: seen.policy,
    severity: "blocker",
    objects: [repositoryRef(repository), { kind: "ClusterImagePolicy", name: seen.policy }],
    message: `${policy} demands a sigstore signature of ${subject(survey, proofs)}, and ${found}. Nodes would reject the pull${seen.fromTarget ? " part-way through the update" : ""}.`,
    remedy,
    evidence: { scheme: "sigstore", ...imageEvidence(survey, proofs), digests: all.map(({ digest }) => digest) },
  };
}
