import { code, type Observation } from "../../src/engine/codes.ts";
import { eachPod } from "../../src/engine/subjects.ts";

/** Only a static pod has a node and an operand. */
type Ailing = { reason: string; minutes: number | null; pods: number; node?: string; operand?: string };
type Admitted = { priority: number | null; pods: number };

const ailing = code<Ailing>({ shows: ["pod-trouble"], symptomOf: ["node-failing", "pod-held-back"], parts: eachPod });

export const ailments = {
  "platform-pods/crash-looping": ailing,
  "platform-pods/unschedulable": ailing,
  "platform-pods/waiting-on-volume": ailing,
  "platform-pods/cannot-start": ailing,
  "platform-pods/stuck-terminating": ailing,
  "platform-pods/starting": ailing,
};

export const codes = {
  ...ailments,
  "platform-pods/claim-deleted": code<{ deletedAt: string; volume: string | null }>(),
  "platform-pods/foreign-constraint": code<Admitted>(),
  "platform-pods/constraint-would-capture": code<Admitted & { displaces: string[]; grantedBy: string[] }>(),
};
export type Found = Observation<typeof codes>;
