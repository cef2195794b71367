import type { Context } from "./check.ts";

/** The argv that starts a target which was judged ready. It never forces, and never accepts a risk. */
export function upgradeCommand({ update, topology }: Context, clusterFlags: readonly string[]): string[] | null {
  const { target } = update;
  // A hosted cluster is updated from its management cluster.
  if (target?.stage !== "planned" || topology === "External") return null;
  const command = ["oc", "adm", "upgrade", ...clusterFlags];
  if (target.namedByImage && target.image) {
    return [...command, "--to-image", target.image, ...(target.offer === "none" ? ["--allow-explicit-upgrade"] : [])];
  }
  return target.version ? [...command, "--to", target.version] : null;
}
