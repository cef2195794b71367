// Turns --online, --registry-config, --probe-node and --workload-images into what the registry probe may do.

import type { InputId } from "../../cluster/snapshot.ts";
import type { Connection } from "../../sources/live/connection.ts";
import type { RegistryAccess } from "../../sources/payload.ts";
import { type Credentials, parseCredentials } from "../../sources/registry/credentials.ts";
import { UserError } from "../../util/errors.ts";
import { readFlagFile } from "./flag-file.ts";

export interface SourceRequest extends Pick<RegistryAccess, "nodesReachSources" | "workloadImages"> {
  /** Read in place of the live cluster. */
  savedState?: string[];
  online?: boolean;
  /** Read in place of the cluster's update service. */
  graphs?: string[];
  registryConfig?: string;
  probeNode?: string | true;
}

export function checkSource(
  { savedState, online, registryConfig, probeNode, workloadImages }: SourceRequest,
  inputs: ReadonlySet<InputId>,
): void {
  if (online && !savedState)
    throw new UserError("--online goes with --from; a live run always asks the registry. Leave it out.");
  if (registryConfig !== undefined && savedState && !online)
    throw new UserError("--registry-config has no use while no registry is asked. Add --online, or leave it out.");
  if (workloadImages && savedState && !online)
    throw new UserError(
      "--workload-images asks registries, which --from does only with --online. Add that, or leave it out.",
    );
  if (workloadImages && !inputs.has("imageAnswers"))
    throw new UserError(
      "--workload-images serves the images check, which is not being run. Run it, or leave the flag out.",
    );
  if (probeNode !== undefined && savedState)
    throw new UserError("--probe-node needs a live cluster. Leave out either it or --from.");
  if (probeNode !== undefined && !inputs.has("payload"))
    throw new UserError(
      "--probe-node serves the payload check, which is not being run. Run it, or leave the flag out.",
    );
}

export function registryAccess(
  { online, registryConfig, probeNode: wanted, nodesReachSources, workloadImages }: SourceRequest,
  connection: Connection | undefined,
  timeoutMs: number,
  tell: (line: string) => void,
): RegistryAccess {
  if (!connection && !online) return { nodesReachSources };
  return {
    timeoutMs,
    nodesReachSources,
    workloadImages,
    credentials: registryConfig === undefined ? undefined : readCredentials(registryConfig),
    pullOnNode:
      connection && wanted !== undefined
        ? async (image, nodes) =>
            (await import("../../sources/live/node-probe.ts")).pullOnNode(image, nodes, {
              connection,
              timeoutMs,
              wanted,
              tell,
            })
        : undefined,
  };
}

export function readCredentials(file: string): Credentials {
  const credentials = parseCredentials(Buffer.from(readFlagFile("--registry-config", file)));
  if (credentials) return credentials;
  throw new UserError(`--registry-config ${file} is not JSON with "auths". Give a pull secret, or podman's auth.json.`);
}
