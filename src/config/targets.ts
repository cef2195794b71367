// The targets that a config file gives to kubeconfig contexts.
import * as z from "zod";
import type { TargetRequest } from "../cluster/target-request.ts";
import { faultInHops } from "../platform/release/hops.ts";
import { isMinor, isVersion, parseImage } from "../platform/release/image-reference.ts";

const needsVersion = 'must be a version such as 4.19.3, or a minor in quotes such as "4.20".';
const needsImage = "must be a pull spec, such as REGISTRY/REPOSITORY@sha256:DIGEST.";
const needsHop = "must be a whole version such as 4.19.12, a release image, or auto.";

const keys = z.strictObject({
  contexts: z.array(z.string().trim().min(1)).min(1).describe("Kubeconfig contexts. * and ? are wildcards."),
  // Without quotes, YAML reads 4.20 as the number 4.2.
  to: z
    .string(needsVersion)
    .refine((value) => isVersion(value) || isMinor(value), needsVersion)
    .optional()
    .describe("As --to."),
  toImage: z.string(needsImage).refine(parseImage, needsImage).optional().describe("As --to-image."),
  toLatest: z.literal(true).optional().describe("As --to-latest."),
  via: z
    .string(needsHop)
    .refine((value) => value === "auto" || isVersion(value) || (value.includes("/") && parseImage(value)), needsHop)
    .optional()
    .describe("As --via."),
});

export function requestOf({ to, toImage, toLatest, via }: z.output<typeof keys>): TargetRequest {
  return { version: to, image: toImage, latest: toLatest, via };
}

function faultIn(target: TargetRequest): string | undefined {
  const { version, image, latest, via } = target;
  if (!version && !image && !latest) return "this item of targets names no target. Add to, toImage or toLatest.";
  if (latest && (version || image || via)) return "toLatest goes with no other target. Leave one out.";
  const fault = faultInHops(target);
  return fault && `its keys do not go together as flags either: ${fault}`;
}

export const contextTarget = keys.superRefine((entry, context) => {
  const message = faultIn(requestOf(entry));
  if (message) context.addIssue({ code: "custom", message, params: { isWholeSentence: true } });
});
