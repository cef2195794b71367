// The Node that a release embeds. Its users cannot update it apart from the plugin.
import { stop } from "./names.ts";

/** A long-term line, with security fixes until April 2028. The workflow and the Containerfile name the same. */
export const releaseNodeMajor = 24;

export function requireReleaseNode(): void {
  if (Number.parseInt(process.versions.node, 10) === releaseNodeMajor) return;
  stop(
    `A release embeds the Node that builds it, which must be Node ${releaseNodeMajor}, and this is ${process.version}. ` +
      `Put Node ${releaseNodeMajor} from nodejs.org first on PATH. For your own use, npm run binary takes this one.`,
  );
}

/** A copy of a Node that is split into libraries would need them wherever it runs. */
export function requireSingleFileNode(): void {
  const isSplit = Object.entries(process.config.variables).some(
    ([name, value]) => name.startsWith("node_shared") && String(value) === "true",
  );
  if (!isSplit) return;
  stop(
    `${process.execPath} needs shared libraries of its own, so a copy of it cannot be the binary. ` +
      "Put a Node from nodejs.org first on PATH.",
  );
}
