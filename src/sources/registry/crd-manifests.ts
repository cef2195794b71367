// The CRDs among a release's manifests.
import jsYaml from "js-yaml";
import * as z from "zod";
import { list, struct, text, textMap } from "../../cluster/fields.ts";
import { crds, type ShippedCrd } from "../../cluster/inputs/crds.ts";

const isCrd = z.object({ kind: z.literal(crds.kind) });
const manifest = z.object({
  metadata: z.object({
    name: z.string(),
    annotations: textMap(["*release.openshift.io/*", "capability.openshift.io/*"]),
  }),
  spec: struct({ versions: list(z.object({ name: text })) }),
});

/** Undefined if the file may hold one, and cannot be parsed. */
export function crdsIn(file: string, content: Buffer): ShippedCrd[] | undefined {
  if (!/\.(ya?ml|json)$/.test(file) || !content.includes(crds.kind)) return [];
  try {
    return jsYaml
      .loadAll(withoutSchemas(content.toString()), null, { schema: jsYaml.CORE_SCHEMA, json: true })
      .filter((document) => isCrd.safeParse(document).success)
      .map((document) => {
        const { metadata, spec } = manifest.parse(document);
        return { ...metadata, versions: spec.versions.map(({ name }) => name) };
      });
  } catch {
    return undefined;
  }
}

/** Schemas are nearly all of the text, and parsing them would take longer than the rest of the proof. */
function withoutSchemas(yaml: string): string {
  const start = /^( +)openAPIV3Schema:\r?$/gm;
  let [kept, from] = ["", 0];
  for (let found = start.exec(yaml); found; found = start.exec(yaml)) {
    kept += yaml.slice(from, start.lastIndex);
    const end = new RegExp(`\\n {0,${found[1]?.length}}[^\\s#]`, "g");
    end.lastIndex = start.lastIndex;
    from = start.lastIndex = end.exec(yaml)?.index ?? yaml.length;
  }
  return kept + yaml.slice(from);
}
