// For a user who may read only some namespaces: what may not be listed everywhere is listed in the chosen ones.
import { type Namespace, namespaces } from "../../cluster/inputs/namespaces.ts";
import { type KubeObject, nameOf } from "../../cluster/meta.ts";
import type { Reading } from "../../cluster/reading.ts";
import { defineResource, type Resource } from "../../cluster/resource.ts";
import { chosenNamespaces, type NamespaceChoice, patternsOf } from "../../platform/workloads/namespace-choice.ts";
import { readingOnce, type Source } from "../source.ts";

/** OpenShift lets anyone list these, and answers with the namespaces that the user may see, labels included. */
const projects = defineResource("project.openshift.io/v1", "Project", { schema: namespaces.schema });

/** Anything else is no namespace, and must not become part of a path. */
const validName = /^[a-z\d][a-z\d-]*$/;

export function withOwnNamespaces(source: Source, choice: NamespaceChoice): Source {
  const readOnce = readingOnce(source.read);

  async function visible<T extends KubeObject>({ schema }: Resource<T>): Promise<T[]> {
    const { items } = await readOnce({ ...projects, schema });
    const unlisted = patternsOf(choice).filter((name) => validName.test(name) && !items.map(nameOf).includes(name));
    const named = await Promise.all(unlisted.map((name) => readOnce({ ...namespaces, schema, name })));
    return [...items, ...named.flatMap((one) => one.items)];
  }

  async function readNamespaces<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>> {
    const all = await readOnce(resource);
    return all.shortfall?.denied ? { ...all, items: await visible(resource) } : all;
  }

  async function read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>> {
    if (resource.kind === namespaces.kind) return readNamespaces(resource);
    const whole = await source.read(resource);
    if (!whole.shortfall?.denied || !resource.namespaced || resource.namespaces) return whole;
    const known: Reading<Namespace> = await readNamespaces(namespaces);
    const chosen = chosenNamespaces(choice, known.items).filter((name) => validName.test(name));
    const own = await source.read({ ...resource, namespaces: chosen });
    if (own.shortfall?.transient) return own;
    return own.namespaces?.length ? { ...own, shortfall: { ...whole.shortfall, namespacesOnly: true } } : whole;
  }

  return { ...source, read };
}
