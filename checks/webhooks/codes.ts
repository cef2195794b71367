import { code, type Observation } from "../../src/engine/codes.ts";
import type { Links } from "../../src/engine/faults.ts";
import { eachPod } from "../../src/engine/subjects.ts";
import type { Step } from "../../src/platform/admission/webhooks.ts";

type Refusing = { webhooks: string[]; service: string; readyEndpoints: number | null; refuses: Step[] };

const serviceDown: Links = { symptomOf: ["node-not-ready", "pod-trouble"], parts: eachPod };

export const codes = {
  "webhooks/no-endpoint": code<Refusing>(serviceDown),
  "webhooks/unreachable": code<Refusing>(),
  "webhooks/lost-in-drain": code<Refusing>(),
  "webhooks/reaches-platform": code<{ webhooks: string[]; namespaces: string[] }>(),
  "webhooks/api-unavailable": code<{ service: string; reason: string | null; minutes: number | null }>(serviceDown),
};
export type Found = Observation<typeof codes>;
export type Refusal = Extract<Found, { evidence: Refusing }>;
