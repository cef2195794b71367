// oc-mirror v2's ImageSetConfiguration for the releases of a route.
import type { Route } from "../report/route.ts";
import { printable } from "../util/wording.ts";
import { renderYaml } from "./data.ts";

export interface Mirroring {
  /** One for each hop, and none twice. */
  channels: readonly (string | null)[];
  /** The cluster asks a local update service, which needs the graph data. */
  hasOwnService: boolean;
}

export async function renderImageSet({ cluster, graph, hops, summary }: Route, mirroring: Mirroring): Promise<string> {
  const { channels, hasOwnService } = mirroring;
  const entries = hops.map(({ to }, index) => ({ name: channels[index], minVersion: to, maxVersion: to }));
  const notes = [
    `${cluster.name}, from ${hops[0]?.from}: ${summary}.`,
    ...(hasOwnService ? [`The update service offers these only while ${hops[0]?.from} is in the mirror too.`] : []),
    ...entries.flatMap(({ name, minVersion }) =>
      name ? [] : [`NOT INCLUDED: ${minVersion}, as oc-mirror takes each channel once. Mirror it in a second run.`],
    ),
  ];
  const platform = {
    architectures: [graph?.architecture],
    channels: entries.filter(({ name }) => name),
    ...(hasOwnService && { graph: true }),
  };
  const document = { apiVersion: "mirror.openshift.io/v2alpha1", kind: "ImageSetConfiguration", mirror: { platform } };
  return notes.map((note) => `# ${printable(note)}\n`).join("") + (await renderYaml(document));
}
