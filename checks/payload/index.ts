import page from "../../docs/checks/payload.md";
import { offline, type PayloadProbe, payloadInput, servedBy } from "../../src/cluster/inputs/payload.ts";
import type { Reading } from "../../src/cluster/reading.ts";
import { defineCheck, type Judgement, needs, unknown } from "../../src/engine/check.ts";
import type { RawGap } from "../../src/engine/fixes.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { askForImage, type Target, targetName } from "../../src/platform/release/target.ts";
import type { Gap } from "../../src/report/report.ts";
import { count, listOf, shell } from "../../src/util/wording.ts";
import { codes, type Found } from "./codes.ts";
import { nodeFindings, nodeGaps } from "./node.ts";
import { isProven, pullFindings, pullGaps } from "./pulls.ts";
import { routeFindings } from "./routes.ts";
import { keylessGaps, signatureFindings, signatureGaps } from "./signatures.ts";
import { place, repositoryRef, type Survey, subject, surveyOf } from "./survey.ts";

export const payloadCheck = defineCheck({
  id: "payload",
  essential: true,
  page,
  inputs: ["payload", "secondHopPayload"],
  codes,
  run({ payload, secondHopPayload }, { update, secondHop }) {
    if ("upToDate" in update) return { skipped: update.upToDate };
    if ("unknown" in update) return unknown("no target is known", [{ ...update.unknown, decisive: true }]);
    const next = judgeHop(payload, update.target);
    if (!secondHop) return next;
    if (secondHop.image) return joinHops(next, judgeHop(secondHopPayload, secondHop));
    const reason = `the images of ${targetName(secondHop)} were not looked for, as no offer names them yet and --to-image was not given`;
    return { ...next, gaps: [...next.gaps, { input: payloadInput, reason, remedy: askForImage, decisive: false }] };
  },
});

function unproven(reason: string, remedy: string): Gap[] {
  return [{ input: payloadInput, reason, remedy, decisive: true }];
}

function judgeHop(reading: Reading<PayloadProbe>, target: Target): Judgement<Found> {
  if (!target.image) {
    const reason = `no offer names the image of ${targetName(target)}`;
    return unknown("there is no image to look for", unproven(reason, askForImage));
  }
  const [probe] = reading.items;
  return probe ? judge(probe, target) : unknown("the release was not looked for", needs(reading));
}

function inSecondHop<Finding extends Found>(finding: Finding): Finding {
  return {
    ...finding,
    qualifier: [finding.qualifier, "hop-2"].filter(Boolean).join(":"),
    message: `In the second hop: ${finding.message}`,
    evidence: { ...finding.evidence, hop: 2 },
  };
}

function joinHops(first: Judgement<Found>, second: Judgement<Found>): Judgement<Found> {
  return {
    summary: `${first.summary}; second hop: ${second.summary}`,
    findings: [...first.findings, ...second.findings.map(inSecondHop)],
    gaps: [...first.gaps, ...second.gaps],
    behindBlockers: [first, second].flatMap(({ behindBlockers }) => behindBlockers ?? []),
  };
}

function judge(probe: PayloadProbe, target: Target): Judgement<Found> {
  const survey = surveyOf(probe, target);
  const findings = [
    ...routeFindings(survey),
    ...pullFindings(survey),
    ...notARelease(probe),
    ...signatureFindings(survey),
    ...nodeFindings(survey),
  ];
  const gaps = [
    ...(probe.offline ? unproven(offline.reason, offline.remedy) : []),
    ...settingGaps(survey),
    ...pullGaps(survey),
    ...signatureGaps(survey),
    ...nodeGaps(survey),
  ];
  const blocked = findings.some(({ severity }) => severity === "blocker");
  if (!blocked && !gaps.some(({ decisive }) => decisive)) gaps.push(...releaseGaps(probe));
  const behindBlockers = [...releaseGaps(probe), ...unaskedGaps(survey)].slice(0, 1).concat(keylessGaps(survey));
  return { summary: summarise(survey, blocked), findings, gaps, behindBlockers };
}

function summarise({ probe, images, total }: Survey, blocked: boolean): string {
  if (!probe.release) return "how nodes pull is not known";
  if (probe.offline) return "no registry was asked; only the cluster's own settings were judged";
  const where = `probed from this machine${probe.node?.outcome === "pulled" ? `, and the release image from ${probe.node.node}` : ""}`;
  if (!probe.components)
    return `${blocked ? "the release cannot be used" : "cannot tell whether nodes can pull the release"}; ${where}`;
  const proven = images.filter(isProven);
  const hosts = new Set(proven.flatMap((proof) => servedBy(proof) ?? []).map((attempt) => place(attempt, "host")));
  const verified = (verdicts: readonly { outcome: string }[]): boolean =>
    verdicts.length > 0 && verdicts.every(({ outcome }) => outcome === "verified");
  const signed = verified([...(probe.gpg ? [probe.gpg] : []), ...images.flatMap(({ sigstore }) => sigstore)]);
  const amount = proven.length + total - images.length;
  return `${amount} of ${count(total, "image")} ${hosts.size > 0 ? `at ${listOf([...hosts], 3)}` : "found"}${signed ? ", signed" : ""}; ${where}`;
}

/** Credentials and CAs that were not read matter only where they may be why a registry refused. */
function settingGaps({ probe, images }: Survey): Gap[] {
  const answers = images
    .filter((proof) => !isProven(proof))
    .flatMap(({ attempts, faults }) => [...attempts, ...faults]);
  const outcomes = new Set(answers.map(({ outcome }) => outcome));
  const matters = {
    route: true,
    signature: true,
    architecture: true,
    credentials: outcomes.has("unauthorized"),
    trust: outcomes.has("untrusted"),
  };
  return probe.unreadSettings.flatMap(
    ({ affects, input, reason, remedy, endsInCommand, denied, unsaved }): RawGap[] => {
      const decisive = matters[affects];
      if (affects !== "credentials")
        return decisive ? [{ input, reason, remedy, endsInCommand, denied, unsaved, decisive }] : [];
      if (probe.offline) return [];
      const standIn = "so --registry-config was used, and the cluster's own credentials were not tried";
      if (probe.ownCredentials) return [{ input, reason: `${reason}, ${standIn}`, remedy, endsInCommand, decisive }];
      const bringOwn = "Run where it can be read, or give your own credentials with --registry-config FILE.";
      return [{ input, reason, remedy: bringOwn, decisive }];
    },
  );
}

/** What stands between a probe with no fault and a pass. */
function releaseGaps({ image, release, components, contentsFault }: PayloadProbe): Gap[] {
  if (components && release && servedBy(release)) return [];
  const reason = components
    ? "only a node got the release image, which leaves its other architectures and the target's policy for it unchecked"
    : `the release's list of images was not read${contentsFault ? `: ${contentsFault.detail}` : ""}`;
  const remedy = shell`Run again, from a machine where this works: oc adm release info ${image}`;
  return unproven(reason, remedy);
}

/** An image with no route, or behind a refusal, was never seen. One that is missing is accepted as missing. */
function unaskedGaps(survey: Survey): Gap[] {
  const unseen = survey.images.filter(
    (proof) =>
      (servedBy(proof) ? proof.faults : proof.attempts).some(({ outcome }) => outcome === "unauthorized") ||
      proof.attempts.length === 0,
  );
  if (unseen.length === 0) return [];
  const reason = `no registry has shown that it has ${subject(survey, unseen)}`;
  const remedy = "Fix what is waived. If nodes do reach the source, set nodesReachSources in the config file.";
  return unproven(reason, remedy);
}

function notARelease({ image, contentsFault }: PayloadProbe): Found[] {
  if (!contentsFault?.final) return [];
  return [
    {
      code: "payload/not-a-release",
      severity: "blocker",
      objects: [repositoryRef(image)],
      message: `${image} is not a release image: ${contentsFault.detail}. The cluster would refuse to load it.`,
      remedy: [manual("Name the release itself, not one of its components", oc`adm release info RELEASE -o pullspec`)],
      evidence: { image },
    },
  ];
}
