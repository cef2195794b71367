import { UserError } from "../../util/errors.ts";
import { flag, group, type Values } from "./flag.ts";
import { atLeastOne, commaList } from "./parsers.ts";

const defaultConcurrency = 8;

export const fleetFlags = group("Fleets:", {
  contexts: flag("--contexts <contexts>", "judge these kubeconfig contexts; * and ? are wildcards", commaList),
  all: flag<true>("--all-contexts", "judge every context").conflicts("contexts"),
  concurrency: flag("--concurrency <number>", `clusters to read at once (default: ${defaultConcurrency})`, atLeastOne),
});

/** Each names one cluster, or would hand one cluster's credentials to all the others. */
const forOneCluster = [
  ...["--context", "--cluster", "--server", "--tls-server-name", "--from", "--online", "--probe-node"],
  ...["--user", "--token", "--client-certificate", "--client-key"],
];

export interface FleetChoice {
  /** Names or patterns. */
  contexts: string[];
  concurrency: number;
}

/** Undefined for one cluster. */
export function fleetChoiceOf(
  { contexts, all, concurrency }: Values<typeof fleetFlags>,
  given: readonly (string | undefined)[],
): FleetChoice | undefined {
  if (!contexts && !all) {
    if (!concurrency) return undefined;
    throw new UserError("--concurrency goes with --contexts or --all-contexts. Add one, or leave it out.");
  }
  const single = forOneCluster.find((name) => given.includes(name));
  if (single) throw new UserError(`${single} is for one cluster, and does not go with a fleet. Leave it out.`);
  return { contexts: contexts ?? ["*"], concurrency: concurrency ?? defaultConcurrency };
}
