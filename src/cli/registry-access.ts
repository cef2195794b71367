// Turns --online, --registry-config and --probe-node into what the registry probe may do.
import { readFileSync } from "node:fs";
import { codeOf, messageOf, UserError } from "../errors.ts";
import { type Credentials, parseCredentials } from "../registry/credentials.ts";
import type { Connection } from "../sources/live/connection.ts";
import { pullOnNode } from "../sources/live/node-probe.ts";
import type { RegistryAccess } from "../sources/payload.ts";
import { decodeText } from "../sources/text-file.ts";
import type { ClusterFlags } from "./flags.ts";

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
  { online, registryConfig, probeNode: wanted }: ClusterFlags,
  connection: Connection | undefined,
  timeoutMs: number,
  tell: (line: string) => void,
): RegistryAccess | undefined {
  if (!connection && !online) return undefined;
  return {
    timeoutMs,
    credentials: registryConfig === undefined ? undefined : readCredentials(registryConfig),
    pullOnNode:
      connection && wanted !== undefined
        ? (image, nodes) => pullOnNode(image, nodes, { connection, timeoutMs, wanted, tell })
        : undefined,
  };
}

export function readCredentials(file: string): Credentials {
  let text: string;
  try {
    text = decodeText(readFileSync(file));
  } catch (error) {
    throw new UserError(
      `Cannot read --registry-config ${file} (${codeOf(error) || messageOf(error)}). Check the path.`,
    );
  }
  const credentials = parseCredentials(Buffer.from(text));
  if (credentials) return credentials;
  throw new UserError(`--registry-config ${file} is not JSON with "auths". Give a pull secret, or podman's auth.json.`);
}
