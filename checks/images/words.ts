import { manual, type Remedy } from "../../src/engine/fixes.ts";
import type { Cause } from "../../src/platform/images/causes.ts";
import { oc } from "../../src/platform/oc.ts";
import { duration, listOf } from "../../src/util/wording.ts";

/** `why` follows an image's name and a colon. */
export function wordsFor(cause: Cause): { why: string; remedy: Remedy } {
  switch (cause.kind) {
    case "sibling-cannot-pull": {
      const [namespace = "", name = ""] = cause.pod.split("/");
      const lasting = Number.isFinite(cause.minutes) ? ` for ${duration(cause.minutes)}` : "";
      return {
        why: `pod ${cause.pod} has been in ${cause.reason} on it${lasting}`,
        remedy: [
          manual("Restore the image or the pull secret. See what failed", oc`describe pod -n ${namespace} ${name}`),
        ],
      };
    }
    case "never-pulled":
      return {
        why: "its imagePullPolicy is Never",
        remedy: "Push the image to a registry and use IfNotPresent, or load it onto every node that the pods may use.",
      };
    case "registry-barred":
      return cause.rule === "mirrors"
        ? {
            why: `the mirror rules leave it no usable mirror, and no way to ${cause.host}`,
            remedy: [
              manual(
                "Mirror the image. A tag needs an ImageTagMirrorSet, and a digest an ImageDigestMirrorSet. See the rules",
                oc`get idms,itms -o yaml`,
              ),
            ],
          }
        : {
            why: `the cluster's ${cause.rule} bars it at ${cause.host}`,
            remedy: [
              manual("Move the image to a permitted registry, or change the rule", oc`edit image.config/cluster`),
            ],
          };
    case "short-name":
      return {
        why: "the target refuses a short name that has no alias on the node",
        remedy: "Write the image's full name, with its registry, or update to 4.21.2 or later.",
      };
    case "registry-removed":
      return {
        why: "the internal registry is Removed",
        remedy: "Push the image to another registry, or set the internal one to Managed and push it again.",
      };
    case "registry-ephemeral":
      return {
        why: "the internal registry keeps it in an emptyDir, which is lost when the update replaces the registry's pod",
        remedy: [
          manual(
            "Copy the image out, give the registry lasting storage, and push it again",
            oc`edit configs.imageregistry/cluster`,
          ),
        ],
      };
    case "stream-tag-gone":
      return {
        why: `ImageStream ${cause.namespace}/${cause.stream} ${cause.lacks === "stream" ? "is gone" : `no longer has that ${cause.lacks}`}${cause.isEphemeral ? ", and the internal registry keeps images in an emptyDir, so one that is pushed again is lost in the update" : ""}`,
        remedy: [
          manual("Build or tag it again, or use an image that exists", oc`get imagestreamtags -n ${cause.namespace}`),
        ],
      };
    case "missing":
      return {
        why: `it is missing from ${listOf(cause.hosts)}`,
        remedy: "Push or mirror the image again, or use one that exists.",
      };
  }
}
