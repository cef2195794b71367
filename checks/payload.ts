import page from "../docs/checks/payload.md";
import { defineCheck, needs, type Observation, type Outcome, unknown, wants } from "../src/check/check.ts";
import type { Gap, ObjectRef } from "../src/check/report.ts";
import { type PayloadProbe, type PullAttempt, payloadInput } from "../src/cluster/payload.ts";
import { parseImage } from "../src/platform/image-reference.ts";
import { askForImage, type Target, targetName } from "../src/platform/target.ts";
import { listOf, shell } from "../src/wording.ts";

export const payloadCheck = defineCheck({
  id: "payload",
  essential: true,
  page,
  inputs: ["payload"],
  run({ payload }, { update }): Outcome {
    if ("upToDate" in update) return { skipped: update.upToDate };
    if ("unknown" in update) return unknown("no target is known", [{ ...update.unknown, decisive: true }]);
    const { target } = update;
    if (!target.image) {
      const reason = `no offer names the image of ${targetName(target)}`;
      return unknown("there is no image to look for", [
        { input: payloadInput, reason, remedy: askForImage, decisive: true },
      ]);
    }
    const [probe] = payload.items;
    if (probe) return judge(probe, target);
    // The cluster cannot begin an update without having fetched its release.
    if (target.stage === "under-way")
      return { summary: "the cluster has fetched the release", findings: [], gaps: wants(payload) };
    return unknown("the release was not looked for", needs(payload));
  },
});

function judge(probe: PayloadProbe, target: Target): Outcome {
  if (probe.forbiddenBy)
    return { summary: "the image policy forbids the release", findings: [forbidden(probe)], gaps: [] };
  const served = probe.attempts.find(({ outcome }) => outcome === "served");
  const failed = probe.attempts.filter((attempt) => attempt !== served);
  if (served) {
    const summary = `the release manifest is at ${place(served)}; probed from this machine, not from a node`;
    return { summary, findings: failed.map(fallback), gaps: settingGaps(probe, "credentials", false) };
  }

  const hasCredentials = !probe.unreadSettings.some(({ affects }) => affects === "credentials");
  const isFinal = ({ outcome }: PullAttempt): boolean =>
    outcome === "missing" || (outcome === "unauthorized" && hasCredentials);
  if (failed.every(isFinal) && (failed.length > 0 || probe.sourceLeftOut)) {
    const summary = "no registry that the nodes use serves the release; probed from this machine";
    return { summary, findings: [unavailable(probe, target)], gaps: [] };
  }

  const decisive = target.stage !== "under-way";
  const untrusted = failed.filter(({ outcome }) => outcome === "untrusted");
  const gaps = [
    ...settingGaps(probe, "route", decisive),
    ...(failed.some(({ outcome }) => outcome === "unauthorized") ? settingGaps(probe, "credentials", decisive) : []),
    ...(untrusted.length > 0 ? settingGaps(probe, "trust", decisive) : []),
    ...failed.filter((attempt) => !isFinal(attempt)).map((attempt) => attemptGap(attempt, decisive)),
  ];
  if (gaps.length === 0)
    gaps.push({ input: payloadInput, reason: `${probe.image} is not a pull spec`, remedy: askForImage, decisive });
  const summary = decisive
    ? "cannot tell from this machine whether nodes can pull the release"
    : "the cluster has fetched the release";
  return { summary, findings: [...untrusted.map(untrustedCertificate), ...failed.filter(isFinal).map(fallback)], gaps };
}

function repositoryOf(image: string): string {
  return parseImage(image)?.repository ?? image;
}

function place({ image, proxy }: PullAttempt): string {
  return `${repositoryOf(image)}${proxy ? ` (through proxy ${proxy})` : ""}`;
}

function endpoint({ image }: PullAttempt): ObjectRef {
  return { kind: "Repository", name: repositoryOf(image) };
}

function settingGaps(
  probe: PayloadProbe,
  kind: PayloadProbe["unreadSettings"][number]["affects"],
  decisive: boolean,
): Gap[] {
  return probe.unreadSettings
    .filter(({ affects }) => affects === kind)
    .map(({ input, reason, remedy }) => ({ input, reason, remedy, decisive }));
}

function attemptGap(attempt: PullAttempt, decisive: boolean): Gap {
  const limited = attempt.outcome === "rate-limited";
  return {
    input: payloadInput,
    reason: `${place(attempt)} ${limited ? "is limiting requests" : "gave this machine no usable answer"}: ${attempt.detail}`,
    remedy: limited
      ? "Run again in a few minutes."
      : shell`Run from a machine that reaches it, or ask a node: oc debug node/NODE -- chroot /host skopeo inspect --raw --authfile /var/lib/kubelet/config.json ${`docker://${attempt.image}`}`,
    decisive,
  };
}

const sourceRemarks: Record<NonNullable<PayloadProbe["sourceLeftOut"]>, string> = {
  "never-contact": "The mirror rule forbids the source.",
  blocked: "The source is a blocked registry.",
  "not-shown-reachable": "The source does not count: nothing shows that nodes reach it, even if this machine does.",
};

function unavailable(probe: PayloadProbe, target: Target): Observation {
  const { attempts, image, rule, sourceLeftOut } = probe;
  const refusal = attempts.find(({ outcome }) => outcome === "unauthorized");
  const mirror = attempts.find(({ role }) => role === "mirror");
  const culprit = refusal ?? mirror ?? attempts[0];
  const answers = attempts.map(
    (attempt) =>
      `${place(attempt)} ${attempt.outcome === "missing" ? "does not have it" : "refuses access"} (${attempt.detail})`,
  );
  const startsByItself =
    target.stage === "requested" ? " The update is already requested, and starts as soon as the release is there." : "";
  let remedy = shell`Check the digest, and that the release was published there: oc adm release info ${image}`;
  if (refusal) {
    remedy = shell`Give the pull secret a working entry for ${repositoryOf(refusal.image)}, and check that the repository exists: oc -n openshift-config set data secret/pull-secret --from-file=.dockerconfigjson=FILE`;
  } else if (mirror) {
    remedy = shell`Mirror the release with oc mirror, or with: oc adm release mirror --from ${image} --to ${repositoryOf(mirror.image)}`;
  } else if (!culprit) {
    remedy = "Add an ImageDigestMirrorSet for the release, and name the release by its digest.";
  }
  return {
    code: refusal ? "payload/unauthorized" : "payload/missing",
    severity: "blocker",
    objects: [culprit ? endpoint(culprit) : { kind: "Repository", name: repositoryOf(image) }, ...(rule ? [rule] : [])],
    message: `Nodes cannot pull ${targetName(target)}: ${listOf(answers) || "no mirror serves it"}.${sourceLeftOut ? ` ${sourceRemarks[sourceLeftOut]}` : ""}${startsByItself}`,
    remedy,
    evidence: { image, attempts, sourceLeftOut: sourceLeftOut ?? null },
  };
}

function forbidden({ image, forbiddenBy }: PayloadProbe): Observation {
  const repository = repositoryOf(image);
  return {
    code: "payload/blocked-by-policy",
    severity: "blocker",
    objects: [{ kind: "Image", name: "cluster" }],
    message: `spec.registrySources.${forbiddenBy} forbids nodes to pull from ${repository}.`,
    remedy: `${forbiddenBy === "allowedRegistries" ? "Add it to" : "Take it off"} that list: oc edit image.config.openshift.io cluster`,
    evidence: { image, policy: forbiddenBy },
  };
}

function fallback(attempt: PullAttempt): Observation {
  return {
    code: "payload/endpoint-failed",
    severity: "note",
    objects: [endpoint(attempt)],
    message: `${place(attempt)} did not serve the release (${attempt.detail}), so nodes depend on another endpoint.`,
    remedy: "Mirror the release there too, or drop it from the mirror rule.",
    evidence: { ...attempt },
  };
}

function untrustedCertificate(attempt: PullAttempt): Observation {
  const key = parseImage(attempt.image)?.host.replace(":", "..") ?? "";
  return {
    code: "payload/untrusted-certificate",
    severity: "warning",
    objects: [endpoint(attempt)],
    message: `No CA that the cluster lists vouches for ${place(attempt)} (${attempt.detail}). Nodes fail too, unless they got its CA another way.`,
    remedy: shell`Put its CA under the key ${key} in the ConfigMap that spec.additionalTrustedCA names: oc edit image.config.openshift.io cluster`,
    evidence: { ...attempt },
  };
}
