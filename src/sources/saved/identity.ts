// Files of two clusters would merge into a third that does not exist.
import { clusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { infrastructure } from "../../cluster/inputs/infrastructure.ts";
import { namespaces } from "../../cluster/inputs/namespaces.ts";
import { nodes } from "../../cluster/inputs/nodes.ts";
import { operators } from "../../cluster/inputs/operators.ts";
import { pools } from "../../cluster/inputs/pools.ts";
import { type KubeObject, nameOf } from "../../cluster/meta.ts";
import type { Resource } from "../../cluster/resource.ts";
import { isMaster } from "../../platform/nodes/nodes.ts";
import { UserError } from "../../util/errors.ts";
import { excerpt } from "../../util/wording.ts";

/** Each file's objects of a kind. */
type ByFile = <T extends KubeObject>(resource: Resource<T>) => Promise<{ path: string; objects: readonly T[] }[]>;

function refusal(first: string, second: string, evidence: string): UserError {
  return new UserError(
    `${second} is from another cluster than ${first}: ${evidence}. Give one cluster's state at a time.`,
  );
}

export async function requireOneCluster(byFile: ByFile): Promise<void> {
  async function agree<T extends KubeObject>(
    resource: Resource<T>,
    name: string,
    what: string,
    valueIn: (object: T) => string = ({ metadata }) => metadata.uid,
  ): Promise<void> {
    const values = (await byFile(resource)).flatMap(({ path, objects }) =>
      objects.flatMap((object) =>
        nameOf(object) === name && valueIn(object) ? [{ path, value: valueIn(object) }] : [],
      ),
    );
    const [first] = values;
    const other = values.find(({ value }) => value !== first?.value);
    if (first && other)
      throw refusal(first.path, other.path, `${what} is ${excerpt(other.value, 60)}, not ${excerpt(first.value, 60)}`);
  }
  await agree(clusterVersion, "version", "its cluster ID", ({ spec }) => spec.clusterID);
  await agree(infrastructure, "cluster", "its infrastructure name", ({ status }) => status.infrastructureName);
  // These are made once, as a cluster is installed.
  await agree(clusterVersion, "version", "the uid of its ClusterVersion");
  await agree(namespaces, "kube-system", "the uid of its namespace kube-system");
  await agree(pools, "master", "the uid of its master pool");
  await agree(operators, "kube-apiserver", "the uid of its operator kube-apiserver");

  const planes = (await byFile(nodes))
    .map(({ path, objects }) => ({ path, masters: objects.filter(isMaster).map(nameOf) }))
    .filter(({ masters }) => masters.length >= 3);
  const [first] = planes;
  const other = planes.find(({ masters }) => !masters.some((name) => first?.masters.includes(name)));
  if (first && other) throw refusal(first.path, other.path, "they have no master in common");
}
