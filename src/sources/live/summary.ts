// A kubelet's summary has 3 KB of CPU, memory and volume figures for each pod, and one of those figures is kept.
import { parseJson } from "../../util/json.ts";

const podsKey = '"pods":';
/** Neither holds an object, or text with a brace. */
const keptOfPod = /"(podRef|ephemeral-storage)":\s*(\{[^{}]*\})/g;

/** The node's part, and what is kept of each pod. A reply that is not in the kubelet's own order is parsed whole. */
export function parseSummary(body: Buffer): unknown {
  return skim(body) ?? parseJson(body);
}

function skim(body: Buffer): object | undefined {
  const start = body.indexOf(podsKey);
  const head = start < 0 ? undefined : parseJson(`${body.toString("utf8", 0, start)}${podsKey}[]}`);
  if (!(head instanceof Object && "node" in head)) return undefined;
  // The names of pods and namespaces are ASCII.
  const rest = body.toString("latin1", start);
  const pods: Record<string, unknown>[] = [];
  let podStart = 0;
  for (const { 1: key = "", 2: value = "", index } of rest.matchAll(keptOfPod)) {
    if (key === "podRef") {
      podStart = rest.lastIndexOf("{", index);
      if (rest.slice(podStart + 1, index).trim() !== "") return undefined;
      pods.push({});
    }
    const pod = pods.at(-1);
    if (!pod || key in pod) return undefined;
    pod[key] = parseJson(value);
  }
  // A reply that stops among the pods does not close the last one, the list and itself.
  return parseJson(`{${podsKey}[${rest.slice(podStart)}`) === undefined ? undefined : { ...head, pods };
}
