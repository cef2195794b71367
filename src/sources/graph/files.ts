// Saved replies of an update service: a file, a folder of them, or oc-mirror's working folder.
import { createReadStream, readdirSync, statSync } from "node:fs";
import path from "node:path";
import type { ChannelGraph } from "../../platform/release/graph/graph.ts";
import { codeOf, messageOf, UserError } from "../../util/errors.ts";
import { listOf } from "../../util/wording.ts";
import { parseReply, readReply } from "./reply.ts";

const mirrorFolders = ["working-dir", "hold-release", "cincinnati-graph-data"];
/** oc-mirror names each ARCH-CHANNEL.json. */
const architectureInName = /^(amd64|arm64|ppc64le|s390x|multi)-/;
const channelInName = /(?:stable|eus|fast|candidate)-\d+\.\d+/;

/** `remedy` says how to save one. */
export async function readSavedGraphs(given: string, architecture: string, remedy: string): Promise<ChannelGraph[]> {
  try {
    const graphs: ChannelGraph[] = [];
    for (const file of statSync(given).isDirectory() ? filesIn(given, architecture, remedy) : [given]) {
      const reply = parseReply(await readReply(createReadStream(file)), `--graph ${file}`, remedy);
      graphs.push({ reply, channel: channelInName.exec(path.basename(file))?.[0] });
    }
    return graphs;
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(`Cannot read --graph ${given} (${codeOf(error) || messageOf(error)}). Check the path.`);
  }
}

function filesIn(given: string, architecture: string, remedy: string): string[] {
  const folder =
    mirrorFolders
      .map((_, depth) => path.join(given, ...mirrorFolders.slice(depth)))
      .find((inner) => statSync(inner, { throwIfNoEntry: false })?.isDirectory()) ?? given;
  const names = readdirSync(folder).filter((name) => /^[^.].*\.json$/i.test(name));
  if (names.length === 0)
    throw new UserError(
      `--graph ${given} holds neither .json files nor oc-mirror's ${mirrorFolders.join("/")}. ${remedy}`,
    );
  const architectureOf = (name: string): string => architectureInName.exec(name)?.[1] ?? architecture;
  const fitting = names.filter((name) => architectureOf(name) === architecture);
  if (fitting.length === 0)
    throw new UserError(
      `--graph ${given} holds graphs for ${listOf([...new Set(names.map(architectureOf))])}, and the cluster's architecture is ${architecture}. ${remedy}`,
    );
  return fitting.sort().map((name) => path.join(folder, name));
}
