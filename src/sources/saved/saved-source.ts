import { clusterProxy, imageConfig, mirrorResources, pullSecret } from "../../cluster/image-config.ts";
import type { Kubelet } from "../../cluster/kubelet.ts";
import { type KubeObject, nameOf } from "../../cluster/meta.ts";
import type { Node } from "../../cluster/nodes.ts";
import type { Reading } from "../../cluster/reading.ts";
import { apiPath, type Resource, resourceName } from "../../cluster/resource.ts";
import { featureGate, imagePolicies } from "../../cluster/signatures.ts";
import { resources } from "../../cluster/snapshot.ts";
import { UserError } from "../../errors.ts";
import { count, listOf, shell } from "../../wording.ts";
import type { Source } from "../source.ts";
import { contradictionOf } from "./contradictions.ts";
import { saveAgain } from "./documents.ts";
import type { SavedFile } from "./files.ts";
import { type SavedKind, SavedState } from "./saved-state.ts";

const saveKubelets =
  "Save them, and add the file to --from: for n in $(oc get nodes -o name | cut -d/ -f2); do for p in stats/summary configz; do oc get --raw /api/v1/nodes/$n/proxy/$p; done; done > kubelets.json";

export async function openSavedSource(files: AsyncIterable<SavedFile> | Iterable<SavedFile>): Promise<Source> {
  const state = new SavedState([
    ...Object.values(resources),
    ...mirrorResources,
    imageConfig,
    clusterProxy,
    pullSecret,
    imagePolicies,
    featureGate,
  ]);
  for await (const file of files) state.add(file);
  if (state.recognised === 0)
    throw new UserError(`--from found no Kubernetes object in any .yaml, .yml or .json file. ${saveAgain}`);
  const { time, basis } = state.clock.read();
  const assumed = new Set<string>();
  const assumedNone = new Set<string>();

  // They were parsed with their kind's schema.
  const objectsOf = <T extends KubeObject>(resource: Resource<T>): T[] =>
    [...(state.kind(resource)?.objects.values() ?? [])] as T[];

  async function read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>> {
    const saved = state.kind(resource);
    if (!saved && isMirrorKind(resource) && mirrorResources.some((other) => state.kind(other))) {
      assumedNone.add(resource.plural);
      return { input: resourceName(resource), items: [], assumedComplete: true };
    }
    const reading = readingOf(resource, saved, () => contradictionOf(resource, objectsOf));
    if (reading.assumedComplete) assumed.add(resource.plural);
    return reading;
  }

  async function readKubelet(node: Node): Promise<Kubelet> {
    const kubelet = state.kubelets.get(nameOf(node)) ?? { node: nameOf(node) };
    if (kubelet.stats && kubelet.config) return kubelet;
    return {
      ...kubelet,
      shortfall: { reason: `the files hold no kubelet ${kubelet.stats ? "settings" : "stats"}`, remedy: saveKubelets },
    };
  }

  const assumptions = (): string[] => [
    `Ages count from ${new Date(time).toISOString().replace(".000", "")}, ${basis}.`,
    ...(assumed.size > 0
      ? [
          `The files are taken to hold all ${listOf([...assumed], 6)}${assumed.size > 6 ? " kinds that appear in them" : ""}.`,
        ]
      : []),
    ...(assumedNone.size > 0
      ? [`One kind of mirror rule was saved, so there are taken to be no ${listOf([...assumedNone])}.`]
      : []),
  ];
  return { read, readKubelet, observedAt: () => time, assumptions };
}

function isMirrorKind({ kind }: Resource): boolean {
  return mirrorResources.some((mirror) => mirror.kind === kind);
}

function readingOf<T extends KubeObject>(
  resource: Resource<T>,
  saved: SavedKind | undefined,
  contradiction: () => string | undefined,
): Reading<T> {
  const input = resourceName(resource);
  // They were parsed with this kind's schema.
  const items = ([...(saved?.objects.values() ?? [])] as T[]).filter(
    ({ metadata }) =>
      (!resource.name || metadata.name === resource.name) &&
      (resource.namespaces?.includes(metadata.namespace) ?? true),
  );
  const short = (reason: string, namespaces?: string[]): Reading<T> => ({
    input,
    items,
    namespaces,
    shortfall: { reason, remedy: `Save it, and add the file to --from: ${saveCommand(resource)}` },
  });

  if (resource.name)
    return items.length > 0 ? { input, items } : short(`the files hold no ${resource.kind} ${resource.name}`);
  if (!saved) return short(`the files hold no ${resource.plural}`);
  if (saved.cutIn) return short(`${saved.cutIn} holds only the first page of its list`);
  // Objects that all share one namespace look like the output of `oc get -n`.
  const namespaces = [...new Set([...saved.inspected, ...(saved.plain ?? [])])];
  if (!resource.namespaced || (saved.plain && saved.plain.size !== 1)) {
    const reason = contradiction();
    return reason
      ? short(reason, resource.kind === "Pod" ? namespaces : undefined)
      : { input, items, assumedComplete: true };
  }
  const where = namespaces.length === 1 ? `namespace ${namespaces[0]}` : count(namespaces.length, "namespace");
  return short(`the files hold the ${resource.plural} of ${where} only`, namespaces);
}

function saveCommand(resource: Resource): string {
  const file = `${resource.namespaced && resource.name ? resource.name : resource.plural}.json`;
  // `oc get` prints an empty list without its kind, which would prove nothing.
  if (!resource.name) return shell`oc get --raw ${apiPath(resource)} > ${file}`;
  const scope = resource.namespaces ? shell` -n ${resource.namespaces.join()}` : "";
  return `oc get${scope} ${shell`${resourceName(resource)} ${resource.name} -o json > ${file}`}`;
}
