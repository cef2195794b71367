// Turns --online, --registry-config and --probe-node into what the registry probe may do.

import type { Connection } from "../../sources/live/connection.ts";
import type { RegistryAccess } from "../../sources/payload.ts";
import { type Credentials, parseCredentials } from "../../sources/registry/credentials.ts";
import { UserError } from "../../util/errors.ts";
import type { ClusterFlags } from "../flags/common.ts";
import { readFlagFile } from "./flag-file.ts";

export function checkRegistryFlags(flags: ClusterFlags, judgesPayload: boolean): void {
  if (flags.online && !flags.from)
    throw new UserError("--online goes with --from; a live run always asks the registry. Leave it out.");
  if (flags.registryConfig !== undefined && flags.from && !flags.online)
    throw new UserError("--registry-config has no use while no registry is asked. Add --online, or leave it out.");
  if (flags.probeNode !== undefined && flags.from)
    throw new UserError("--probe-node needs a live cluster. Leave out either it or --from.");
  if (flags.probeNode !== undefined && !judgesPayload)
    throw new UserError(
      "--probe-node serves the payload check, which is not being run. Run it, or leave the flag out.",
    );
}

export function registryAccess(
  {
    online,
    registryConfig,
    probeNode: wanted,
    nodesReachSources,
  }: ClusterFlags & Pick<RegistryAccess, "nodesReachSources">,
  connection: Connection | undefined,
  timeoutMs: number,
  tell: (line: string) => void,
): RegistryAccess {
  if (!connection && !online) return { nodesReachSources };
  return {
    timeoutMs,
    nodesReachSources,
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
