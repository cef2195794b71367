// The target that the config file gives a kubeconfig context.
import type { TargetRequest } from "../../cluster/target-request.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";
import type { ReadRequest } from "./read-cluster.ts";

export interface ContextTarget {
  contexts: string[];
  target: TargetRequest;
  /** FILE:LINE */
  origin: string;
}

export interface TargetedRequest extends ReadRequest {
  /** The first that matches counts. */
  contextTargets?: ContextTarget[];
}

/** Any target flag sets the file's targets aside. */
export async function withContextTarget<Request extends TargetedRequest>(request: Request): Promise<Request> {
  const { contextTargets = [], target } = request;
  if (contextTargets.length === 0 || Object.values(target).some((value) => value !== undefined)) return request;
  const context = await contextOf(request);
  const own = context && contextTargets.find(({ contexts }) => wildcardMatcher(contexts)(context));
  return own ? { ...request, target: own.target } : request;
}

/** The current context says nothing of saved files, nor of a server that a flag names. */
async function contextOf({ connection, source }: ReadRequest): Promise<string | undefined> {
  if (connection.context || source.savedState || connection.server || connection.cluster) return connection.context;
  return (await import("../../sources/live/kubeconfig.ts")).resolveLogin(connection).context;
}

/** After a typo, a cluster would be judged for the default target. A team's file may also name others' contexts. */
export function strayTargets(targets: readonly ContextTarget[], known: readonly string[]): string[] {
  return targets.flatMap(({ contexts, origin }) =>
    contexts
      .filter((pattern) => !known.some(wildcardMatcher([pattern])))
      .map(
        (pattern) => `${origin}: the kubeconfig has no context that matches "${pattern}", so that target is unused.`,
      ),
  );
}
