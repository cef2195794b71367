// What administrators ask of the nodes' OS and container runtime.
import { unescape as percentDecoded } from "node:querystring";
import { gunzipSync } from "node:zlib";
import * as z from "zod";
import { listWhere, optional, struct, text } from "../fields.ts";
import { labelSelector, metadata } from "../meta.ts";
import { defineResource } from "../resource.ts";

const apiVersion = "machineconfiguration.openshift.io/v1";

export const roleLabel = "machineconfiguration.openshift.io/role";
export const generatedAnnotation = "machineconfiguration.openshift.io/generated-by-controller-version";
export const crioDropIns = "/etc/crio/crio.conf.d/";

const contents = struct({ source: text, compression: text });
type Contents = z.output<typeof contents>;

/** The `default_runtime` that a CRI-O drop-in sets. Ignition holds a file as a data URL. */
export function runtimeIn({ source, compression }: Contents): string | undefined {
  const [, encoding, data = ""] = /^data:[^,]*?(;base64)?,(.*)$/s.exec(source) ?? [];
  const bytes = Buffer.from(percentDecoded(data), encoding ? "base64" : "utf8");
  try {
    const toml = compression === "gzip" ? gunzipSync(bytes, { maxOutputLength: 2 ** 20 }) : bytes;
    // The name is kept, so it is bounded too: a small object can hold many files that each unpack to the limit.
    return /^[ \t]*(?:[\w.]+\.)?default_runtime[ \t]*=[ \t]*["']([\w-]{1,63})["']/m.exec(toml.toString())?.[1];
  } catch {
    // No node can write such a file either.
    return undefined;
  }
}

/** Any file may hold a secret, so one line is all that is kept of its contents. */
const file = z.object({ path: text, contents }).transform(({ path, contents }) => {
  const runtime = path.startsWith(crioDropIns) && runtimeIn(contents);
  return { path, contents: { source: runtime ? `data:,default_runtime='${runtime}'` : "", compression: "" } };
});

const files = listWhere(file, "CRI-O drop-ins", ({ path }) => path.startsWith(crioDropIns));

/** Those that pools are rendered from. The rendered ones have no role, and are large and many. */
export const sourceConfigs = defineResource(apiVersion, "MachineConfig", {
  labelSelector: roleLabel,
  holdsSecrets: true,
  schema: z.object({
    metadata: metadata([generatedAnnotation]),
    // Absent where only names were saved.
    spec: optional(struct({ osImageURL: text, config: struct({ storage: struct({ files }) }) })),
  }),
});

export const runtimeConfigs = defineResource(apiVersion, "ContainerRuntimeConfig", {
  schema: z.object({
    metadata: metadata(),
    spec: struct({
      machineConfigPoolSelector: labelSelector,
      containerRuntimeConfig: struct({ defaultRuntime: text }),
    }),
  }),
});
