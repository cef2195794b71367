// Asks an update service for the graphs of some channels. Nothing that names the cluster is sent.
import pLimit from "p-limit";
import type { ChannelGraph } from "../../platform/release/graph/graph.ts";
import { withoutCredentials } from "../../util/credentials.ts";
import { messageOf } from "../../util/errors.ts";
import { parseJson } from "../../util/json.ts";
import { commandLine, excerpt, listOf } from "../../util/wording.ts";
import { isTlsTrustError } from "../net/retry.ts";
import { Transport, type TransportOptions } from "../registry/transport.ts";
import { complaintIn, parseReply, readReply } from "./reply.ts";

export const publicService = "https://api.openshift.com/api/upgrades_info/v1/graph";

const channelsAtOnce = 6;

export interface GraphOrder {
  channels: readonly string[];
  architecture: string;
}

export interface Served {
  graphs: ChannelGraph[];
  /** Why some channels, or all, are missing. */
  fault?: string;
}

/** A query that the address has is kept, but for a cluster's ID. */
function urlOf(service: URL, channel: string, architecture: string): URL {
  const url = new URL(service);
  url.searchParams.delete("id");
  url.searchParams.set("channel", channel);
  url.searchParams.set("arch", architecture);
  return url;
}

/** Without what may be a credential. */
export function shownAddress({ origin, pathname }: URL): string {
  return withoutCredentials(origin + pathname);
}

/** It writes a file for each channel into the folder `graph`. */
export function saveCommand(service: URL, { channels, architecture }: GraphOrder): string {
  // curl expands the braces, and puts each choice in the place of #1.
  const names = channels.map(encodeURIComponent).join(",");
  const url = `${shownAddress(service)}?arch=${architecture}&channel={${names}}`;
  const output = ["--create-dirs", "-o", `graph/${architecture}-#1.json`];
  return commandLine(["curl", "-fsSL", "-H", "Accept: application/json", ...output, url]);
}

export async function askService(
  service: URL,
  { channels, architecture }: GraphOrder,
  network: Omit<TransportOptions, "insecure">,
): Promise<Served> {
  const transport = new Transport({ ...network, insecure: false });
  const limit = pLimit(channelsAtOnce);
  const address = shownAddress(service);
  async function ask(channel: string): Promise<ChannelGraph | { channel: string; fault: string; status?: number }> {
    const headers = { accept: "application/json", "accept-encoding": "gzip" };
    const answer = await transport
      .request(urlOf(service, channel, architecture), { headers }, readReply)
      .catch((error: unknown) => ({ error }));
    if ("error" in answer) {
      const trouble = isTlsTrustError(answer.error) ? "has a certificate that is not trusted" : "cannot be reached";
      return { channel, fault: `${trouble} (${excerpt(messageOf(answer.error), 120)})` };
    }
    const { status, body } = answer;
    const remedy = "Check the address, or give a saved reply with --graph.";
    if (status === 200) return { channel, reply: parseReply(body, `The reply of ${address} for ${channel}`, remedy) };
    const complaint = body && complaintIn(parseJson(body));
    return { channel, status, fault: `answered ${status}${complaint ? ` (${complaint})` : ""}` };
  }
  const results = await Promise.all(channels.map((channel) => limit(ask, channel))).finally(() => transport.close());
  const graphs = results.filter((result) => "reply" in result);
  // Beside a channel that it serves, a 404 is how a plain web server says that it has no such channel.
  const failed = results.filter((result) => "fault" in result).filter(({ status }) => status !== 404 || !graphs[0]);
  if (!failed[0]) return { graphs };
  const which = graphs.length > 0 ? ` for ${listOf(failed.map(({ channel }) => channel))}` : "";
  return { graphs, fault: `the update service ${address} ${failed[0].fault}${which}` };
}
