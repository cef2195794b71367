// Who would set an object back, and so where a change to it belongs.
import { type KubeObject, nameOf, ownerAnnotations } from "../../cluster/meta.ts";
import { ObjectIndex } from "../../cluster/object-index.ts";
import { type Inputs, type ResourceId, resources } from "../../cluster/snapshot.ts";
import type { ObjectRef } from "../../report/report.ts";
import { cached } from "../../util/collections.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";
import { editCommand, isCustom } from "../operators/budgets/ruling.ts";
import { type Argv, ocIn } from "../proposals.ts";
import { releaseNamespaces } from "../workloads/platform-pods.ts";

/** What a check reads besides, if its fixes change objects. Neither leaves a mark on what it owns. */
export const ownershipInputs = ["podAutoscalers", "configurationPolicies"] as const;

export interface Owner {
  /** Follows "in". */
  place: string;
  /** Opens that place, where it is in this cluster. */
  command?: Argv;
}

/** Operators and the release rewrite these. Most of the other kinds that they create are there to be edited. */
const operandKinds: ReadonlySet<string> = new Set(
  [
    resources.budgets,
    resources.deployments,
    resources.statefulSets,
    resources.daemonSets,
    resources.replicaSets,
    resources.replicationControllers,
    resources.podAutoscalers,
    resources.validatingWebhooks,
    resources.mutatingWebhooks,
  ].map(({ kind }) => kind),
);

const isReleaseMark = wildcardMatcher([ownerAnnotations.release]);

function operatorOf(object: KubeObject): Owner | undefined {
  const { namespace, labels, annotations, ownerReferences } = object.metadata;
  if (Object.keys(annotations).some(isReleaseMark)) return { place: "the configuration of its cluster operator" };
  const csv = labels["olm.owner"];
  if (csv) {
    const command = ocIn(labels["olm.owner.namespace"] ?? namespace, "edit", "clusterserviceversion", csv);
    return { place: `ClusterServiceVersion ${csv}`, command };
  }
  const owner =
    ownerReferences.find(({ controller }) => controller) ?? ownerReferences.find(isCustom) ?? ownerReferences[0];
  return owner && { place: `${owner.kind} ${owner.name}`, command: editCommand(object, owner) };
}

/** Flux comes before Helm, whose marks its HelmReleases leave too. */
function sourceOf({ metadata: { labels, annotations } }: KubeObject): Owner | undefined {
  const tracked = annotations[ownerAnnotations.argo]?.split(":")[0];
  const sources = [
    ["the Git source of Argo CD application", tracked ?? labels["argocd.argoproj.io/instance"]],
    ["the Git source of Flux Kustomization", labels["kustomize.toolkit.fluxcd.io/name"]],
    ["the values of Flux HelmRelease", labels["helm.toolkit.fluxcd.io/name"]],
    ["the values of Helm release", annotations[ownerAnnotations.helm]],
  ];
  const source = sources.find(([, name]) => name);
  return source && { place: source.join(" ") };
}

const keyOf = ({ kind, namespace = "", name }: ObjectRef): string => `${kind}/${namespace}/${name}`;
const resourceIds = Object.keys(resources).filter((id): id is ResourceId => id in resources);

export class Owners {
  readonly #inputs: Inputs;
  readonly #byKind = new Map<string, ObjectIndex<KubeObject>>();
  readonly #enforced = new Map<string, Owner>();
  #platform?: ReadonlySet<string>;

  constructor(inputs: Inputs) {
    this.#inputs = inputs;
    for (const policy of inputs.configurationPolicies.items) {
      if (policy.spec.remediationAction.toLowerCase() !== "enforce") continue;
      const place = `the hub's ACM Policy for ConfigurationPolicy ${nameOf(policy)}`;
      for (const { object } of policy.status.relatedObjects)
        this.#enforced.set(keyOf({ kind: object.kind, ...object.metadata }), { place });
    }
  }

  of(ref: ObjectRef): Owner | undefined {
    const object = this.#find(ref);
    const operator = object && operandKinds.has(ref.kind) ? operatorOf(object) : undefined;
    // An operator may copy the marks of its custom resource's source onto what it makes.
    return operator ?? (object && sourceOf(object)) ?? this.#enforced.get(keyOf(ref)) ?? this.#byNamespace(ref);
  }

  /** Cluster operators rewrite their operands' budgets, and leave no mark on most of them. */
  #byNamespace({ kind, namespace = "" }: ObjectRef): Owner | undefined {
    if (kind !== resources.budgets.kind || !namespace.startsWith("openshift-")) return undefined;
    this.#platform ??= releaseNamespaces(this.#inputs);
    if (!this.#platform.has(namespace)) return undefined;
    return {
      place: `the configuration of the cluster operator that runs ${namespace} (unless the budget is your own)`,
    };
  }

  #find({ kind, namespace = "", name }: ObjectRef): KubeObject | undefined {
    const all = (): KubeObject[] =>
      resourceIds
        .filter((id) => resources[id].kind === kind)
        .flatMap((id): readonly KubeObject[] => this.#inputs[id].items);
    return cached(this.#byKind, kind, () => new ObjectIndex(all())).get(namespace, name);
  }
}
