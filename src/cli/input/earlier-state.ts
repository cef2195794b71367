// Reads --before, and holds it against the state that it is to be compared with.
import { realpathSync } from "node:fs";
import { findNamed, nameOf } from "../../cluster/meta.ts";
import type { InputId, Snapshot } from "../../cluster/snapshot.ts";
import { noTarget } from "../../cluster/target-request.ts";
import { type Inventory, inventoryOf } from "../../platform/inventory/inventory.ts";
import { isMaster } from "../../platform/nodes/nodes.ts";
import { gather } from "../../sources/gather.ts";
import { UserError } from "../../util/errors.ts";
import { excerpt, listOf } from "../../util/wording.ts";
import { type ReadRequest, readClusterWith } from "./read-cluster.ts";

/** Which cluster a state is of, and of when. */
interface Provenance {
  paths: readonly string[];
  /** The surest first. One that was not read is empty. */
  marks: Record<string, string | undefined>;
  masters: string[];
  /** The releases that it has taken, the latest first. */
  history: string[];
  observedAt: number;
  /** Other saved files are dated by what they hold, which lags. */
  isTimeExact: boolean;
}

export interface State {
  snapshot: Snapshot;
  provenance: Provenance;
}

export interface EarlierState extends Pick<State, "provenance"> {
  inventory: Inventory;
  assumptions: readonly string[];
}

export function readState(request: ReadRequest, inputs: ReadonlySet<InputId>): Promise<State> {
  const paths = request.source.savedState ?? [];
  return readClusterWith(
    async (source, order) => {
      const snapshot = await gather(source, { ...order, skipsPayload: true });
      return {
        snapshot,
        provenance: provenanceOf(snapshot, paths, paths.length === 0 || source.captured !== undefined),
      };
    },
    { ...request, target: noTarget },
    inputs,
  );
}

/** Only its summary is kept, so that two clusters' pods are never in memory together. */
export async function readEarlierState(paths: string[], inputs: ReadonlySet<InputId>): Promise<EarlierState> {
  try {
    const request = { connection: {}, source: { savedState: paths }, target: noTarget };
    const { snapshot, provenance } = await readState(request, inputs);
    return { inventory: inventoryOf(snapshot), provenance, assumptions: snapshot.assumptions };
  } catch (error) {
    throw error instanceof UserError ? new UserError(`--before: ${error.message}`) : error;
  }
}

export function provenanceOf(
  { inputs, observedAt }: Snapshot,
  paths: readonly string[],
  isTimeExact: boolean,
): Provenance {
  const [version] = inputs.clusterVersion.items;
  return {
    paths,
    marks: {
      "cluster ID": version?.spec.clusterID,
      "infrastructure name": inputs.infrastructure.items[0]?.status.infrastructureName,
      "namespace kube-system": findNamed(inputs.namespaces.items, "kube-system")?.metadata.uid,
    },
    masters: inputs.nodes.items.filter(isMaster).map(nameOf),
    history: version?.status.history.map((entry) => entry.version || entry.image) ?? [],
    observedAt,
    isTimeExact,
  };
}

function hasGonePast({ history: own }: Provenance, { history: other }: Provenance): boolean {
  return own.slice(1).includes(other[0] ?? "") && !other.includes(own[0] ?? "");
}

/** Throws if the two cannot be compared. Otherwise gives what the reader must know of the comparison. */
export function checkComparable(before: Provenance, after: Provenance): string[] {
  const given = `--before ${listOf(before.paths)}`;
  const other = (evidence: string): UserError =>
    new UserError(`${given} is of another cluster: ${evidence}. Give an earlier state of this one.`);
  const shared = Object.keys(before.marks).filter((mark) => before.marks[mark] && after.marks[mark]);
  const differing = shared.slice(0, 2).find((mark) => before.marks[mark] !== after.marks[mark]);
  if (differing)
    throw other(
      `its ${differing} is ${excerpt(before.marks[differing] ?? "", 60)}, not ${excerpt(after.marks[differing] ?? "", 60)}`,
    );
  const sharesMaster = before.masters.some((name) => after.masters.includes(name));
  if (shared.length === 0 && !sharesMaster && before.masters.length > 0 && after.masters.length > 0)
    throw other("they have no master in common");

  const areTimesExact = before.isTimeExact && after.isTimeExact;
  const isFurther = hasGonePast(before, after);
  const lead = before.observedAt - after.observedAt;
  const isLater = areTimesExact ? lead > 2000 : lead > 600_000 && !hasGonePast(after, before);
  if (isLater || isFurther) {
    const [then, now] = [before, after].map(({ history, observedAt }) =>
      isFurther ? `at ${excerpt(history[0] ?? "", 80)}` : `of ${new Date(observedAt).toISOString()}`,
    );
    const next = after.paths.length > 0 ? "Swap --before and --from." : "Give a state from before the update.";
    throw new UserError(`${given} is newer than the state to verify: it is ${then}, and that is ${now}. ${next}`);
  }

  const filesOf = ({ paths }: Provenance): string =>
    paths
      .map((path) => (path === "-" ? path : realpathSync(path)))
      .sort()
      .join();
  const isCopy = areTimesExact && before.observedAt === after.observedAt;
  return [
    ...(after.paths.length > 0 && (isCopy || filesOf(before) === filesOf(after))
      ? ["--before and --from give the same state, so the comparison proves nothing. Give --before an earlier one."]
      : []),
    ...(shared.length === 0 && !sharesMaster
      ? [`${given} does not say which cluster it is of, and is taken to be of this one.`]
      : []),
  ];
}
