// What changes from one release to the next. Repositories are under github.com/openshift.

/**
 * `kubernetesAtZero` is the y of Kubernetes 1.y in X.0, and each minor adds one. `kubeletLags` is how many Kubernetes
 * minors a kubelet may be behind in X.0, X.1 and so on, repeating.
 * Source: cluster-kube-apiserver-operator, pkg/operator/kubeletversionskewcontroller.
 */
export const majors: readonly { major: number; kubernetesAtZero: number; kubeletLags: readonly number[] }[] = [
  { major: 4, kubernetesAtZero: 13, kubeletLags: [2, 1] },
  { major: 5, kubernetesAtZero: 36, kubeletLags: [1, 2, 3] },
];

/**
 * The minors that lead elsewhere than to X.(Y+1) alone. 4.23 is the last 4.y, and has the code of 5.0.
 * Source: cluster-version-operator, pkg/payload/precondition/clusterversion/gianthop.go.
 */
export const successors: Readonly<Record<string, readonly string[]>> = {
  "4.22": ["4.23", "5.0"],
  "4.23": ["5.0"],
};

/** Those with an eus-X.Y channel. Source: the kubelet skew controller above, which also calls 4.23 EUS; it has none. */
export const eusMinors: readonly string[] = ["4.12", "4.14", "4.16", "4.18", "4.20", "4.22", "5.2", "5.5", "5.8"];

/** The last minor whose gates are in hazards/table.ts. */
export const lastKnownMinor = "5.0";

const flowControl = (version: string): string[] =>
  ["flowschemas", "prioritylevelconfigurations"].map((plural) => `${plural}.${version}.flowcontrol.apiserver.k8s.io`);

/**
 * The APIs that a minor stops serving, as APIRequestCounts are named, and what every cluster must acknowledge for it.
 * A count's own `removedInRelease` may be unset this far ahead, or give upstream's later date.
 * Source: cluster-version-operator, install/*admingate*; the Kubernetes deprecation guide.
 */
export const removedApis: readonly {
  leaving: string;
  in: string;
  ack: string;
  names: readonly string[];
  beforeUpstream?: true;
}[] = [
  {
    leaving: "4.12",
    in: "4.13",
    ack: "ack-4.12-kube-1.26-api-removals-in-4.13",
    names: [...flowControl("v1beta1"), "horizontalpodautoscalers.v2beta2.autoscaling"],
  },
  {
    leaving: "4.13",
    in: "4.14",
    ack: "ack-4.13-kube-1.27-api-removals-in-4.14",
    names: ["csistoragecapacities.v1beta1.storage.k8s.io"],
  },
  { leaving: "4.15", in: "4.16", ack: "ack-4.15-kube-1.29-api-removals-in-4.16", names: flowControl("v1beta2") },
  { leaving: "4.18", in: "4.19", ack: "ack-4.18-kube-1.32-api-removals-in-4.19", names: flowControl("v1beta3") },
  {
    leaving: "4.19",
    in: "4.20",
    ack: "ack-4.19-admissionregistration-v1beta1-api-removals-in-4.20",
    beforeUpstream: true,
    names: ["validatingadmissionpolicies", "validatingadmissionpolicybindings"].map(
      (plural) => `${plural}.v1beta1.admissionregistration.k8s.io`,
    ),
  },
];

/** The first minor that behaves so. */
export const firstMinor = {
  /** A return to the previous patch is accepted. cluster-version-operator, precondition/clusterversion/rollback.go */
  rollsBack: "4.14",
  /** etcdHighCommitDurations fires at 0.5 s, not 0.25 s. cluster-etcd-operator, manifests/*prometheusrule.yaml */
  toleratesSlowerCommits: "4.16",
  /** An update counts from the release being applied, not the last completed. The same folder's upgradeable.go */
  measuresFromDesired: "4.17",
  /** A hop over a minor is refused. The same folder's gianthop.go */
  refusesGiantHops: "4.19",
  /** A hosted cluster's NodePools may lag by three minors, not two. hypershift, support/supportedversion */
  nodePoolsLagByThree: "4.21",
  /** redhat-marketplace is no default catalog. operator-framework/operator-marketplace, defaults/ */
  lacksMarketplaceCatalog: "4.22",
  /** An unmanaged override only warns on a patch update. The same folder's upgradeable.go */
  patchesDespiteOverrides: "4.22",
} as const;
