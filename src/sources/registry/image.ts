// Does for one image what a node's pull would, short of downloading its layers.
import * as z from "zod";
import type { ImageProof, PartFault, PullRoute } from "../../cluster/inputs/payload.ts";
import { formatImage, parseImage } from "../../platform/release/image-reference.ts";
import { parseJson } from "../../util/json.ts";
import type { Network } from "./network.ts";
import { answerOf } from "./refusals.ts";
import type { Component } from "./release.ts";
import type { Manifest, Repository } from "./repository.ts";

/** An image whose manifests were looked for. */
export interface Located {
  proof: ImageProof;
  /** The first endpoint to serve the manifest. A node takes all else from there too, and never falls back. */
  repository?: Repository;
  /** What nodes would pull: the image itself, or from a list the one for each architecture. */
  instances: { manifest: Manifest; architectures: readonly string[] }[];
  isList: boolean;
}

export function unasked({ names, image }: Component, route: PullRoute): Located {
  const proof = { names, image: formatImage(image), route, attempts: [], faults: [], layers: {}, sigstore: [] };
  return { proof, instances: [], isList: false };
}

export async function locate(
  component: Component,
  route: PullRoute,
  architectures: readonly string[],
  network: Network,
): Promise<Located> {
  const located = unasked(component, route);
  const { attempts, faults } = located.proof;
  for (const endpoint of route.endpoints.flatMap((name) => parseImage(name) ?? [])) {
    const role = endpoint.repository === component.image.repository ? "source" : "mirror";
    const repository = network.repository(endpoint, role);
    const place = { image: formatImage(endpoint), role } as const;
    const manifest = await repository.manifest(endpoint.digest ?? endpoint.tag ?? "").catch((error: unknown) => {
      attempts.push({ ...place, ...answerOf(error), proxy: repository.proxy });
    });
    if (!manifest) continue;
    attempts.push({ ...place, outcome: "served", detail: "HTTP 200", proxy: repository.proxy });
    if (manifest.config) return { ...located, repository, instances: [{ manifest, architectures }] };

    const chosen = await Promise.all(architectures.map((wanted) => instanceFor(wanted, manifest, repository)));
    faults.push(...chosen.filter((result) => "part" in result));
    return { ...located, repository, instances: chosen.filter((result) => "manifest" in result), isList: true };
  }
  return located;
}

async function instanceFor(
  architecture: string,
  { manifests }: Manifest,
  repository: Repository,
): Promise<Located["instances"][number] | PartFault> {
  const linux = manifests.filter(({ platform }) => platform.os === "linux");
  const entry = linux.find(({ platform }) => platform.architecture === architecture);
  const built = linux.map(({ platform }) => platform.architecture);
  if (!entry) return notBuiltFor(architecture, built);
  try {
    const manifest = await repository.manifest(entry.digest);
    if (!manifest.config) throw new Error(`its ${architecture} manifest is not an image's`);
    return { manifest, architectures: [architecture] };
  } catch (error) {
    return { part: "architecture", name: architecture, ...answerOf(error) };
  }
}

function notBuiltFor(name: string, built: readonly string[]): PartFault {
  const detail = `built for ${built.filter((architecture) => /^\w+$/.test(architecture)).join(", ") || "no Linux"}`;
  return { part: "listing", name, outcome: "missing", detail };
}

/** Adds the layers' sizes to the proof, and a fault for each blob that cannot be had. */
export async function checkLayers({ proof, repository, instances }: Located): Promise<void> {
  for (const { manifest, architectures } of instances)
    for (const architecture of architectures)
      proof.layers[architecture] = manifest.layers.map(({ digest, size }) => ({ digest, size }));
  const blobs = instances.flatMap(({ manifest: { config, layers } }) => (config ? [config, ...layers] : layers));
  const faults = await Promise.all(
    blobs.map((blob) =>
      repository?.requireBlob(blob).then(
        () => undefined,
        (error: unknown): PartFault => ({ part: "layer", name: blob.digest, ...answerOf(error) }),
      ),
    ),
  );
  proof.faults.push(...faults.filter((fault) => fault !== undefined));
}

/** An image that is not a list names its architecture only in its config. A release's components share the release's. */
export async function checkArchitecture({ proof, repository, instances: [only], isList }: Located): Promise<void> {
  const config = only?.manifest.config;
  if (isList || !repository || !config) return;
  try {
    const content = parseJson(await repository.smallBlob(config.digest));
    const built = z.object({ architecture: z.string() }).safeParse(content).data?.architecture ?? "";
    proof.faults.push(...only.architectures.filter((name) => name !== built).map((name) => notBuiltFor(name, [built])));
  } catch (error) {
    proof.faults.push({ part: "layer", name: config.digest, ...answerOf(error) });
  }
}
