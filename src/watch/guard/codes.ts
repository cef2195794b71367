// The codes that only a watch reports.
import type { HazardKind } from "../../cluster/pause-record.ts";
import { code } from "../../engine/codes.ts";

export const codes = {
  "watch/hazard": code<{ hazard: HazardKind; pool: string }>(),
  "watch/drain-held": code<{ currentHealthy: number; desiredHealthy: number }>(),
  "watch/node-slipped-through": code(),
  "watch/pause-needs-a-person": code(),
  "watch/pause-holds-new-config": code<{ pausedAt: string; rendered: string }>(),
  "watch/window-overrun": code<{ until: string }>(),
  "watch/soak-failing": code(),
  "watch/cannot-pause": code(),
  "watch/other-writer": code<{ writers: string[] }>(),
  "watch/other-rollout": code<{ underWay: string | null }>(),
  "watch/no-such-pool": code<{ pools: string[] }>(),
  "watch/credentials-expire": code<{ expiresAt: string }>(),
  "watch/blind": code<{ minutes: number }>(),
  "watch/input-unread": code<{ check: string; input: string }>(),
};
