// Large clusters in the shapes that would make a naive rehearsal quadratic. Each changes the plain one's applications.
const [hostname, zone] = ["kubernetes.io/hostname", "topology.kubernetes.io/zone"];
const oneOf = (key, value) => ({ key, operator: "In", values: [value] });
const nodesPerPool = 10;

export const shapes = {
  plain: () => ({}),

  /** As Helm charts write it: a label that all releases share, and one of their own. */
  "anti-affinity by matchExpressions, in two namespaces": () => ({
    app(index, name) {
      const labelSelector = { matchExpressions: [oneOf("chart", "service"), oneOf("app", name)] };
      const term = { labelSelector, topologyKey: hostname };
      const podAntiAffinity =
        index % 2
          ? { requiredDuringSchedulingIgnoredDuringExecution: [term] }
          : { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 100, podAffinityTerm: term }] };
      return { namespace: `team-${index % 2}`, labels: { chart: "service" }, rules: { affinity: { podAntiAffinity } } };
    },
  }),

  /** Four selectors share all the pods. */
  "spreads over thousands of pods": () => ({
    app(index) {
      const labels = { tier: `tier-${index % 4}` };
      const spread = (topologyKey, maxSkew) => ({
        topologyKey,
        maxSkew,
        whenUnsatisfiable: "DoNotSchedule",
        labelSelector: { matchLabels: labels },
        ...(index % 4 === 3 && { nodeTaintsPolicy: "Honor" }),
      });
      return {
        namespace: "team",
        labels,
        rules: { topologySpreadConstraints: [spread(zone, 5), spread(hostname, 20)] },
      };
    },
  }),

  "a budget for each application, in one namespace": () => ({
    app: (index, name) => ({
      namespace: "team",
      budget: { maxUnavailable: 1, ...(index % 2 && { selector: { matchExpressions: [oneOf("app", name)] } }) },
    }),
  }),

  /** No two applications have the same tolerations. */
  "a pool and five taints for every ten nodes": (nodeCount) => {
    const pools = Math.floor((nodeCount - 3) / nodesPerPool);
    const taintsOf = (pool) => [0, 1, 2, 3, 4].map((n) => ({ key: `only-${n}`, value: pool, effect: "NoSchedule" }));
    const role = (pool) => ({ [`node-role.kubernetes.io/${pool}`]: "" });
    const poolOfWorker = (index) => `pool-${Math.floor(index / nodesPerPool) % pools}`;
    return {
      worker(cluster, node, index) {
        const pool = poolOfWorker(index);
        if (index % nodesPerPool === 0 && index < pools * nodesPerPool) cluster.addPool(pool);
        Object.assign(node.metadata.labels, role(pool));
        node.spec.taints = taintsOf(pool);
      },
      app(index, name) {
        const [pool, first] = [index % pools, Math.floor(index / pools) * 5];
        const tolerations = [...taintsOf(`pool-${pool}`), { key: name, operator: "Exists" }];
        const workers = [0, 1, 2, 3, 4].map((replica) => pool * nodesPerPool + ((first + replica) % nodesPerPool));
        return { workers, spec: { tolerations, nodeSelector: role(`pool-${pool}`) } };
      },
    };
  },
};
