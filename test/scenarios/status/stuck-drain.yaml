schemaVersion: 1
cluster:
  name: prod-east
  version: 4.18.10
  topology: HighlyAvailable
  masters: 3
  workers: 3
  observedAt: "2026-03-02T09:00:00.000Z"
  unfinishedPools:
    - name: worker
      updated: 1
      total: 3
      paused: false
target: null
state: stuck
lastProgressAt: "2026-03-02T08:56:00.000Z"
operators:
  updated: 7
  total: 7
  awaited: []
pools:
  - name: master
    updated: 3
    total: 3
    paused: false
    pause: null
    inFlight: []
  - name: worker
    updated: 1
    total: 3
    paused: false
    pause: null
    inFlight:
      - worker-1
nodes:
  - name: worker-1
    pool: worker
    step: draining
    since: "2026-03-02T08:56:00.000Z"
holding:
  - id: drains/budget-allows-none:PodDisruptionBudget/shop/db
    code: drains/budget-allows-none
    severity: blocker
    objects:
      - kind: PodDisruptionBudget
        namespace: shop
        name: db
      - kind: Node
        name: worker-1
      - kind: StatefulSet
        namespace: shop
        name: db
      - kind: Pod
        namespace: shop
        name: db-0
    message: "The worker pool would stop at worker-1, node 2 of 3. shop/db-0 cannot be evicted: PDB shop/db wants 1 of 1 pods available. The pod's owner is StatefulSet db."
    remedy: "Run 2 replicas if they can work side by side: oc -n shop scale statefulset/db --replicas=2 --context east; or relax the budget, and accept an outage: oc -n shop patch poddisruptionbudget db --type merge -p '{\"spec\":{\"minAvailable\":0}}' --context east; or have PDB db select no pod until the update is over: oc -n shop patch poddisruptionbudget db --type merge -p '{\"spec\":{\"selector\":{\"matchLabels\":{\"upgrade-preflight/set-aside\":\"true\"}}}}' --context east"
    fixes:
      - title: Run 2 replicas if they can work side by side
        commands:
          - - oc
            - -n
            - shop
            - scale
            - statefulset/db
            - --replicas=2
            - --context
            - east
        undo:
          - - oc
            - -n
            - shop
            - scale
            - statefulset/db
            - --replicas=1
            - --context
            - east
        risk: manual
      - title: Relax the budget, and accept an outage
        commands:
          - - oc
            - -n
            - shop
            - patch
            - poddisruptionbudget
            - db
            - --type
            - merge
            - -p
            - '{"spec":{"minAvailable":0}}'
            - --context
            - east
        undo:
          - - oc
            - -n
            - shop
            - patch
            - poddisruptionbudget
            - db
            - --type
            - merge
            - -p
            - '{"spec":{"minAvailable":1}}'
            - --context
            - east
        risk: downtime
      - title: Have PDB db select no pod until the update is over
        commands:
          - - oc
            - -n
            - shop
            - patch
            - poddisruptionbudget
            - db
            - --type
            - merge
            - -p
            - '{"spec":{"selector":{"matchLabels":{"upgrade-preflight/set-aside":"true"}}}}'
            - --context
            - east
        undo:
          - - oc
            - -n
            - shop
            - patch
            - poddisruptionbudget
            - db
            - --type
            - merge
            - -p
            - '{"spec":{"selector":{"matchLabels":{"upgrade-preflight/set-aside":null}}}}'
            - --context
            - east
        risk: downtime
    evidence:
      cause: drains/budget-allows-none
      pool: worker
      node: worker-1
      position: 2
      poolSize: 3
      nodes:
        - worker-1
      pods:
        - shop/db-0
      owner: null
      workload:
        kind: StatefulSet
        namespace: shop
        name: db
      disruptionsAllowed: 0
      currentHealthy: 1
      desiredHealthy: 1
      expectedPods: 1
      unavailable: []
      rehearsals:
        stalled: 48
        total: 48
    causedBy: []
otherBlockers: []
remaining:
  lowMinutes: 10
  highMinutes: 30
gaps: []
assumptions: []
