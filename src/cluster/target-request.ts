import type { Shortfall } from "./reading.ts";

/** What the flags name. Empty means: choose for me. */
export interface TargetRequest {
  /** Whole, or X.Y for the newest recommended release of that minor. */
  version?: string;
  image?: string;
  latest?: boolean;
  /** The first hop of an EUS-to-EUS update: a version, an image or `auto`. The rest then names the second. */
  via?: string;
  /** With `via`: why the update graph gave no second hop. */
  unresolved?: Shortfall & { input: string };
  /** Asks about unpausing these, so that no update is chosen unless one is named, requested or running. */
  pools?: readonly string[];
  /** The same, for a watch. `present` also leaves out the pools that are at rest. */
  scope?: "asked" | "present";
}

/** No next update is asked about: neither the cluster's request, nor the one that a capture was taken for. */
export const noTarget: TargetRequest = { scope: "asked" };
