// Images that the cluster's own settings leave with nowhere to come from. These need no registry.

import type { ImageProof, PullRoute } from "../../src/cluster/inputs/payload.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { excerpt, listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { effect, groupsOf, imageEvidence, repositoryOf, repositoryRef, type Survey, subject } from "./survey.ts";

interface DeadEnd {
  repository: string;
  route: PullRoute;
  what: string;
  proofs: readonly ImageProof[];
}

export function routeFindings(survey: Survey): Found[] {
  const deadEnds = groupsOf(
    survey,
    ({ route, image }) => (route.endpoints.length === 0 ? [{ repository: repositoryOf(image), route }] : []),
    ({ seen }) => [seen.repository, seen.route.forbiddenBy],
  ).map(({ seen, proofs }): DeadEnd => ({ ...seen, what: subject(survey, proofs), proofs }));
  const usual = survey.probe.usualComponents;
  if (usual?.route.endpoints.length === 0) deadEnds.push({ ...usual, what: "the release's components", proofs: [] });
  return deadEnds.map((deadEnd) => {
    if (deadEnd.route.forbiddenBy) return forbidden(survey, deadEnd);
    return deadEnd.route.malformedMirror ? malformedRule(survey, deadEnd) : withoutRule(survey, deadEnd);
  });
}

function malformedRule(survey: Survey, { repository, route, what, proofs }: DeadEnd): Found {
  const { rule = repositoryRef(repository), malformedMirror = "" } = route;
  return {
    code: "payload/malformed-mirror",
    qualifier: repository,
    severity: "blocker",
    objects: [rule],
    message: `The rules for ${repository} send ${what} to ${excerpt(malformedMirror)}, which is not a repository. Nodes then try no endpoint at all. ${effect(survey, proofs)}`,
    remedy: [
      manual(
        "Give that mirror its host and the path of its repository",
        oc`edit ${rule.kind.toLowerCase()} ${rule.name}`,
      ),
    ],
    evidence: { ...imageEvidence(survey, proofs), repository, mirror: malformedMirror },
  };
}

function forbidden(survey: Survey, { repository, route, what, proofs }: DeadEnd): Found {
  const policy = route.forbiddenBy;
  const where = route.rule ? `${repository} or its mirrors` : repository;
  return {
    code: "payload/blocked-by-policy",
    qualifier: repository,
    severity: "blocker",
    objects: [{ kind: "Image", name: "cluster" }],
    message: `spec.registrySources.${policy} forbids nodes to pull ${what} from ${where}. ${effect(survey, proofs)}`,
    remedy: [
      manual(
        `${policy === "allowedRegistries" ? "Add it to" : "Take it off"} that list`,
        oc`edit image.config.openshift.io cluster`,
      ),
    ],
    evidence: { ...imageEvidence(survey, proofs), repository, policy },
  };
}

function withoutRule(survey: Survey, { repository, route, what, proofs }: DeadEnd): Found {
  const { rule } = route;
  const source =
    route.sourceLeftOut === "never-contact"
      ? "nodes may not contact that registry"
      : "nothing shows that nodes reach that registry";
  const spec = { imageDigestMirrors: [{ source: repository, mirrors: [likelyMirror(survey, repository)] }] };
  const metadata = { generateName: "release-" };
  const object = { apiVersion: "config.openshift.io/v1", kind: "ImageDigestMirrorSet", metadata, spec };
  return {
    code: "payload/no-mirror-rule",
    severity: "blocker",
    objects: [repositoryRef(repository), ...(rule ? [rule] : [])],
    message: `No mirror rule serves ${what} in ${repository}, and ${source}.${whyUnusable(route)} ${effect(survey, proofs)}`,
    remedy: [
      manual("Apply the rules that oc-mirror wrote for this release"),
      {
        ...manual("Add one, with the repository that holds the images as its mirror"),
        pipeline: [["echo", JSON.stringify(object)], oc`create -f -`],
      },
    ],
    evidence: { ...imageEvidence(survey, proofs), repository, sourceLeftOut: route.sourceLeftOut ?? null },
  };
}

function whyUnusable({ rule, barredMirrors }: PullRoute): string {
  if (barredMirrors) return ` A rule with NeverContactSource forbids the mirror ${listOf(barredMirrors)}.`;
  if (!rule) return "";
  return ` ${rule.kind} ${rule.name} has the longest matching source, which hides any broader rule, and serves only the other kind of reference.`;
}

/** oc-mirror puts components in `release`, beside `release-images`; oc adm release mirror puts both in one. */
function likelyMirror({ probe: { release, image } }: Survey, repository: string): string {
  const [endpoint] = release?.route.endpoints ?? [];
  if (!endpoint || repository === repositoryOf(image)) return "MIRROR/REPOSITORY";
  return repositoryOf(endpoint).replace(/\/release-images$/, "/release");
}
