# A made-up cluster, for `npm start`.
---
apiVersion: v1
items:
  - apiVersion: config.openshift.io/v1
    kind: ClusterVersion
    spec:
      clusterID: 0b5d6f1e-52a4-4c0e-9d0b-3f6a1c2e7d11
      channel: stable-4.19
    status:
      observedGeneration: 1
      versionHash: fixture
      desired: {version: 4.18.9, image: registry.invalid/ocp/release@sha256:e1a0ad594db3a5d5d50e9e25d7b235af20f84f5def41537f127febe525b834f2}
      history: [{version: 4.18.9, image: registry.invalid/ocp/release@sha256:e1a0ad594db3a5d5d50e9e25d7b235af20f84f5def41537f127febe525b834f2, state: Completed, startedTime: '2026-01-31T09:00:00Z', completionTime: '2026-01-31T09:40:00Z', verified: true}]
      availableUpdates: [{version: 4.19.3, image: registry.invalid/ocp/release@sha256:c0988d6056395c8cc36f784847571c93a5a9d885ba4619ff6103eec7b333a070}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Failing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: RetrievedUpdates, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: ReleaseAccepted, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
    metadata:
      name: version
  - apiVersion: config.openshift.io/v1
    kind: Infrastructure
    spec: {}
    status:
      infrastructureName: prod-east-x7k2p
      apiServerURL: https://api.prod-east.example.com:6443
      controlPlaneTopology: HighlyAvailable
    metadata:
      name: cluster
  - apiVersion: config.openshift.io/v1
    kind: Scheduler
    spec: {}
    metadata:
      name: cluster
  - apiVersion: v1
    kind: ConfigMap
    data: {}
    metadata:
      name: admin-gates
      namespace: openshift-config-managed
  - apiVersion: v1
    kind: ConfigMap
    data: {}
    metadata:
      name: admin-acks
      namespace: openshift-config
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: ingress
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: network
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: machine-config
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: etcd
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: kube-apiserver
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: kube-controller-manager
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: kube-scheduler
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
    spec:
      nodeSelector: {matchLabels: {node-role.kubernetes.io/master: ''}}
      configuration: {name: rendered-master-old}
    status:
      configuration: {name: rendered-master-old}
      conditions: [{type: Updated, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
    metadata:
      name: master
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
    spec:
      nodeSelector: {matchLabels: {node-role.kubernetes.io/worker: ''}}
      configuration: {name: rendered-worker-old}
    status:
      configuration: {name: rendered-worker-old}
      conditions: [{type: Updated, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
    metadata:
      name: worker
  - apiVersion: v1
    kind: Node
    metadata:
      name: master-0
      creationTimestamp: '2026-01-01T09:00:00Z'
      labels: {node-role.kubernetes.io/master: '', node-role.kubernetes.io/control-plane: '', kubernetes.io/hostname: master-0}
      annotations: {machineconfiguration.openshift.io/currentConfig: rendered-master-old, machineconfiguration.openshift.io/desiredConfig: rendered-master-old, machineconfiguration.openshift.io/state: Done, machineconfiguration.openshift.io/desiredDrain: uncordon-rendered-master-old, machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-master-old}
    spec:
      taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]
    status:
      addresses: [{type: InternalIP, address: 192.0.2.1}]
      allocatable: {cpu: '8', memory: 32Gi, pods: '250'}
      capacity: {cpu: '8', memory: 32Gi, pods: '250'}
      nodeInfo: {kubeletVersion: v1.31.4, architecture: amd64}
      images: [{names: [registry.invalid/ocp/component@sha256:5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9], sizeBytes: 7189000000}, {names: [registry.invalid/ocp/component@sha256:6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b], sizeBytes: 7189000000}]
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}, {type: DiskPressure, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: master-1
      creationTimestamp: '2026-01-01T09:01:00Z'
      labels: {node-role.kubernetes.io/master: '', node-role.kubernetes.io/control-plane: '', kubernetes.io/hostname: master-1}
      annotations: {machineconfiguration.openshift.io/currentConfig: rendered-master-old, machineconfiguration.openshift.io/desiredConfig: rendered-master-old, machineconfiguration.openshift.io/state: Done, machineconfiguration.openshift.io/desiredDrain: uncordon-rendered-master-old, machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-master-old}
    spec:
      taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]
    status:
      addresses: [{type: InternalIP, address: 192.0.2.2}]
      allocatable: {cpu: '8', memory: 32Gi, pods: '250'}
      capacity: {cpu: '8', memory: 32Gi, pods: '250'}
      nodeInfo: {kubeletVersion: v1.31.4, architecture: amd64}
      images: [{names: [registry.invalid/ocp/pod:1], sizeBytes: 1000}]
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}, {type: DiskPressure, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: master-2
      creationTimestamp: '2026-01-01T09:02:00Z'
      labels: {node-role.kubernetes.io/master: '', node-role.kubernetes.io/control-plane: '', kubernetes.io/hostname: master-2}
      annotations: {machineconfiguration.openshift.io/currentConfig: rendered-master-old, machineconfiguration.openshift.io/desiredConfig: rendered-master-old, machineconfiguration.openshift.io/state: Done, machineconfiguration.openshift.io/desiredDrain: uncordon-rendered-master-old, machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-master-old}
    spec:
      taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]
    status:
      addresses: [{type: InternalIP, address: 192.0.2.3}]
      allocatable: {cpu: '8', memory: 32Gi, pods: '250'}
      capacity: {cpu: '8', memory: 32Gi, pods: '250'}
      nodeInfo: {kubeletVersion: v1.31.4, architecture: amd64}
      images: [{names: [registry.invalid/ocp/pod:1], sizeBytes: 1000}]
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}, {type: DiskPressure, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-0
      creationTimestamp: '2026-01-01T09:03:00Z'
      labels: {node-role.kubernetes.io/worker: '', kubernetes.io/hostname: worker-0}
      annotations: {machineconfiguration.openshift.io/currentConfig: rendered-worker-old, machineconfiguration.openshift.io/desiredConfig: rendered-worker-old, machineconfiguration.openshift.io/state: Done, machineconfiguration.openshift.io/desiredDrain: uncordon-rendered-worker-old, machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-worker-old}
    spec: {}
    status:
      addresses: [{type: InternalIP, address: 192.0.2.4}]
      allocatable: {cpu: '8', memory: 32Gi, pods: '250'}
      capacity: {cpu: '8', memory: 32Gi, pods: '250'}
      nodeInfo: {kubeletVersion: v1.31.4, architecture: amd64}
      images: [{names: [registry.invalid/ocp/pod:1], sizeBytes: 1000}]
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}, {type: DiskPressure, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-1
      creationTimestamp: '2026-01-01T09:04:00Z'
      labels: {node-role.kubernetes.io/worker: '', kubernetes.io/hostname: worker-1}
      annotations: {machineconfiguration.openshift.io/currentConfig: rendered-worker-old, machineconfiguration.openshift.io/desiredConfig: rendered-worker-old, machineconfiguration.openshift.io/state: Done, machineconfiguration.openshift.io/desiredDrain: uncordon-rendered-worker-old, machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-worker-old}
    spec: {}
    status:
      addresses: [{type: InternalIP, address: 192.0.2.5}]
      allocatable: {cpu: '8', memory: 32Gi, pods: '250'}
      capacity: {cpu: '8', memory: 32Gi, pods: '250'}
      nodeInfo: {kubeletVersion: v1.31.4, architecture: amd64}
      images: [{names: [registry.invalid/ocp/pod:1], sizeBytes: 1000}]
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}, {type: DiskPressure, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}]
  - apiVersion: v1
    kind: Node
    metadata:
      name: worker-2
      creationTimestamp: '2026-01-01T09:05:00Z'
      labels: {node-role.kubernetes.io/worker: '', kubernetes.io/hostname: worker-2}
      annotations: {machineconfiguration.openshift.io/currentConfig: rendered-worker-old, machineconfiguration.openshift.io/desiredConfig: rendered-worker-old, machineconfiguration.openshift.io/state: Done, machineconfiguration.openshift.io/desiredDrain: uncordon-rendered-worker-old, machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-worker-old}
    spec: {}
    status:
      addresses: [{type: InternalIP, address: 192.0.2.6}]
      allocatable: {cpu: '8', memory: 32Gi, pods: '250'}
      capacity: {cpu: '8', memory: 32Gi, pods: '250'}
      nodeInfo: {kubeletVersion: v1.31.4, architecture: amd64}
      images: [{names: [registry.invalid/ocp/pod:1], sizeBytes: 1000}]
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}, {type: DiskPressure, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z', lastHeartbeatTime: '2026-03-02T09:00:00Z'}]
  - apiVersion: operator.openshift.io/v1
    kind: Etcd
    spec:
      managementState: Managed
    status:
      latestAvailableRevision: 7
      nodeStatuses: [{nodeName: master-0, currentRevision: 7}, {nodeName: master-1, currentRevision: 7}, {nodeName: master-2, currentRevision: 7}]
      conditions: [{type: EtcdMembersAvailable, status: 'True', reason: AsExpected, message: 3 members are available, lastTransitionTime: '2026-03-01T09:00:00Z'}]
    metadata:
      name: cluster
  - apiVersion: v1
    kind: Pod
    metadata:
      name: etcd-guard-master-0
      namespace: openshift-etcd
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: etcd-guard-master-1
      namespace: openshift-etcd
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-1
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: etcd-guard-master-2
      namespace: openshift-etcd
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec:
      selector: {matchLabels: {app: guard}}
      minAvailable: 2
    status:
      observedGeneration: 1
      expectedPods: 3
      desiredHealthy: 2
      currentHealthy: 3
      disruptionsAllowed: 1
    metadata:
      name: etcd-guard-pdb
      namespace: openshift-etcd
  - apiVersion: operator.openshift.io/v1
    kind: KubeAPIServer
    spec:
      managementState: Managed
    status:
      latestAvailableRevision: 7
      nodeStatuses: [{nodeName: master-0, currentRevision: 7}, {nodeName: master-1, currentRevision: 7}, {nodeName: master-2, currentRevision: 7}]
    metadata:
      name: cluster
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-apiserver-guard-master-0
      namespace: openshift-kube-apiserver
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-apiserver-guard-master-1
      namespace: openshift-kube-apiserver
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-1
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-apiserver-guard-master-2
      namespace: openshift-kube-apiserver
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec:
      selector: {matchLabels: {app: guard}}
      minAvailable: 2
    status:
      observedGeneration: 1
      expectedPods: 3
      desiredHealthy: 2
      currentHealthy: 3
      disruptionsAllowed: 1
    metadata:
      name: kube-apiserver-guard-pdb
      namespace: openshift-kube-apiserver
  - apiVersion: operator.openshift.io/v1
    kind: KubeControllerManager
    spec:
      managementState: Managed
    status:
      latestAvailableRevision: 7
      nodeStatuses: [{nodeName: master-0, currentRevision: 7}, {nodeName: master-1, currentRevision: 7}, {nodeName: master-2, currentRevision: 7}]
    metadata:
      name: cluster
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-controller-manager-guard-master-0
      namespace: openshift-kube-controller-manager
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-controller-manager-guard-master-1
      namespace: openshift-kube-controller-manager
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-1
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: kube-controller-manager-guard-master-2
      namespace: openshift-kube-controller-manager
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec:
      selector: {matchLabels: {app: guard}}
      minAvailable: 2
    status:
      observedGeneration: 1
      expectedPods: 3
      desiredHealthy: 2
      currentHealthy: 3
      disruptionsAllowed: 1
    metadata:
      name: kube-controller-manager-guard-pdb
      namespace: openshift-kube-controller-manager
  - apiVersion: operator.openshift.io/v1
    kind: KubeScheduler
    spec:
      managementState: Managed
    status:
      latestAvailableRevision: 7
      nodeStatuses: [{nodeName: master-0, currentRevision: 7}, {nodeName: master-1, currentRevision: 7}, {nodeName: master-2, currentRevision: 7}]
    metadata:
      name: cluster
  - apiVersion: v1
    kind: Pod
    metadata:
      name: openshift-kube-scheduler-guard-master-0
      namespace: openshift-kube-scheduler
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: openshift-kube-scheduler-guard-master-1
      namespace: openshift-kube-scheduler
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-1
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: openshift-kube-scheduler-guard-master-2
      namespace: openshift-kube-scheduler
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: guard}
    spec:
      nodeName: master-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec:
      selector: {matchLabels: {app: guard}}
      minAvailable: 2
    status:
      observedGeneration: 1
      expectedPods: 3
      desiredHealthy: 2
      currentHealthy: 3
      disruptionsAllowed: 1
    metadata:
      name: openshift-kube-scheduler-guard-pdb
      namespace: openshift-kube-scheduler
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: monitoring
      annotations: {include.release.openshift.io/self-managed-high-availability: 'true'}
    spec: {}
    status:
      versions: [{name: operator, version: 4.18.9}]
      conditions: [{type: Available, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Degraded, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}, {type: Progressing, status: 'False', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
      relatedObjects: [{group: '', resource: namespaces, name: openshift-monitoring}]
  - apiVersion: v1
    kind: Namespace
    metadata:
      name: openshift-monitoring
      labels: {}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: prometheus-k8s
      namespace: openshift-monitoring
      uid: uid-prometheus-k8s
    spec:
      replicas: 2
      selector: {matchLabels: {app: prometheus-k8s}}
      template: {metadata: {labels: {app: prometheus-k8s}}, spec: {containers: [{name: main, image: registry.invalid/app:1}]}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: prometheus-k8s-0
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: prometheus-k8s}
      ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: prometheus-k8s, uid: uid-prometheus-k8s, controller: true}]
    spec:
      nodeName: worker-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: prometheus-k8s-1
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: prometheus-k8s}
      ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: prometheus-k8s, uid: uid-prometheus-k8s, controller: true}]
    spec:
      nodeName: worker-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: node-exporter
      namespace: openshift-monitoring
      uid: uid-node-exporter
    spec:
      replicas: 6
      selector: {matchLabels: {app: node-exporter}}
      template: {metadata: {labels: {app: node-exporter}}, spec: {containers: [{name: main, image: registry.invalid/app:1}]}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: node-exporter-0
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: node-exporter}
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: node-exporter, uid: uid-node-exporter, controller: true}]
    spec:
      nodeName: master-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: node-exporter-1
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: node-exporter}
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: node-exporter, uid: uid-node-exporter, controller: true}]
    spec:
      nodeName: master-1
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: node-exporter-2
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: node-exporter}
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: node-exporter, uid: uid-node-exporter, controller: true}]
    spec:
      nodeName: master-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: node-exporter-3
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: node-exporter}
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: node-exporter, uid: uid-node-exporter, controller: true}]
    spec:
      nodeName: worker-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: node-exporter-4
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: node-exporter}
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: node-exporter, uid: uid-node-exporter, controller: true}]
    spec:
      nodeName: worker-1
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: node-exporter-5
      namespace: openshift-monitoring
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: node-exporter}
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: node-exporter, uid: uid-node-exporter, controller: true}]
    spec:
      nodeName: worker-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: config.openshift.io/v1
    kind: Image
    spec: {}
    metadata:
      name: cluster
  - apiVersion: operator.openshift.io/v1
    kind: MachineConfiguration
    spec: {}
    metadata:
      name: cluster
  - apiVersion: operator.openshift.io/v1
    kind: CloudCredential
    spec: {}
    metadata:
      name: cluster
  - apiVersion: v1
    kind: ConfigMap
    data: {}
    metadata:
      name: cluster-monitoring-config
      namespace: openshift-monitoring
  - apiVersion: v1
    kind: ConfigMap
    data: {}
    metadata:
      name: user-workload-monitoring-config
      namespace: openshift-user-workload-monitoring
  - apiVersion: v1
    kind: Pod
    metadata:
      name: scanner-0
      namespace: security
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: scanner}
      ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: scanner, uid: uid-scanner, controller: true}]
    spec:
      nodeName: master-0
      containers: [{name: c0, image: registry.invalid/ocp/component@sha256:5feceb66ffc86f38d952786c6d696c79c2dbc239dd4e91b46729d73a27fb57e9}, {name: c1, image: registry.invalid/ocp/component@sha256:6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata:
      name: scanner
      namespace: security
      uid: uid-scanner
    spec:
      replicas: 0
      selector: {matchLabels: {app: scanner}}
      template: {metadata: {labels: {app: scanner}}, spec: {containers: [{name: main, image: registry.invalid/app:1}]}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: db
      namespace: shop
      uid: uid-db
    spec:
      replicas: 1
      selector: {matchLabels: {app: db}}
      template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: registry.invalid/app:1}]}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: db-0
      namespace: shop
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: db}
      ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db, uid: uid-db, controller: true}]
    spec:
      nodeName: worker-1
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec:
      selector: {matchLabels: {app: db}}
      minAvailable: 1
    status:
      observedGeneration: 1
      expectedPods: 1
      desiredHealthy: 1
      currentHealthy: 1
      disruptionsAllowed: 0
    metadata:
      name: db
      namespace: shop
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata:
      name: web
      namespace: shop
      uid: uid-web
    spec:
      replicas: 2
      selector: {matchLabels: {app: web}}
      template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: registry.invalid/app:1}]}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-0
      namespace: shop
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: web}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: uid-web, controller: true}]
    spec:
      nodeName: worker-0
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: v1
    kind: Pod
    metadata:
      name: web-1
      namespace: shop
      creationTimestamp: '2026-03-01T09:00:00Z'
      labels: {app: web}
      ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: uid-web, controller: true}]
    spec:
      nodeName: worker-2
      containers: [{name: main, image: registry.invalid/app:1}]
    status:
      phase: Running
      conditions: [{type: Ready, status: 'True', reason: AsExpected, message: '', lastTransitionTime: '2026-03-01T09:00:00Z'}]
  - apiVersion: policy/v1
    kind: PodDisruptionBudget
    spec:
      selector: {matchLabels: {app: web}}
      maxUnavailable: 1
    status:
      observedGeneration: 1
      expectedPods: 2
      desiredHealthy: 1
      currentHealthy: 2
      disruptionsAllowed: 1
    metadata:
      name: web
      namespace: shop
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    spec:
      scaleTargetRef: {kind: ReplicaSet, name: web}
      minReplicas: 2
      maxReplicas: 4
    metadata:
      name: web
      namespace: shop
  - apiVersion: v1
    kind: Namespace
    status: {}
    metadata:
      name: openshift-etcd
  - apiVersion: v1
    kind: Namespace
    status: {}
    metadata:
      name: openshift-kube-apiserver
  - apiVersion: v1
    kind: Namespace
    status: {}
    metadata:
      name: openshift-kube-controller-manager
  - apiVersion: v1
    kind: Namespace
    status: {}
    metadata:
      name: openshift-kube-scheduler
  - apiVersion: v1
    kind: Namespace
    status: {}
    metadata:
      name: security
  - apiVersion: v1
    kind: Namespace
    status: {}
    metadata:
      name: shop
kind: List
---
apiVersion: v1
kind: EventList
items: []
---
apiVersion: operator.openshift.io/v1alpha1
kind: EtcdBackupList
items: []
---
apiVersion: machineconfiguration.openshift.io/v1
kind: KubeletConfigList
items: []
---
apiVersion: v1
kind: ResourceQuotaList
items: []
---
apiVersion: quota.openshift.io/v1
kind: ClusterResourceQuotaList
items: []
---
apiVersion: v1
kind: LimitRangeList
items: []
---
apiVersion: apps/v1
kind: DeploymentList
items: []
---
apiVersion: v1
kind: ReplicationControllerList
items: []
---
apiVersion: batch/v1
kind: JobList
items: []
---
apiVersion: v1
kind: PersistentVolumeClaimList
items: []
---
apiVersion: v1
kind: PersistentVolumeList
items: []
---
apiVersion: storage.k8s.io/v1
kind: CSINodeList
items: []
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfigurationList
items: []
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfigurationList
items: []
---
apiVersion: autoscaling.openshift.io/v1
kind: ClusterAutoscalerList
items: []
---
apiVersion: autoscaling.openshift.io/v1beta1
kind: MachineAutoscalerList
items: []
---
apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicyList
items: []
---
apiVersion: apiserver.openshift.io/v1
kind: APIRequestCountList
items: []
---
apiVersion: apiregistration.k8s.io/v1
kind: APIServiceList
items: []
---
apiVersion: v1
kind: ServiceList
items: []
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSliceList
items: []
---
apiVersion: v1
kind: ServiceList
items: []
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSliceList
items: []
---
apiVersion: kubevirt.io/v1
kind: VirtualMachineList
items: []
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraintsList
items: []
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineList
items: []
---
apiVersion: machine.openshift.io/v1beta1
kind: MachineHealthCheckList
items: []
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigList
items: []
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigList
items: []
---
apiVersion: machineconfiguration.openshift.io/v1
kind: ContainerRuntimeConfigList
items: []
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinitionList
items: []
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequestList
items: []
---
apiVersion: image.openshift.io/v1
kind: ImageStreamList
items: []
---
apiVersion: config.openshift.io/v1
kind: ClusterImagePolicyList
items: []
---
apiVersion: operator.openshift.io/v1
kind: IngressControllerList
items: []
---
apiVersion: metal3.io/v1alpha1
kind: ProvisioningList
items: []
---
apiVersion: route.openshift.io/v1
kind: RouteList
items: []
---
apiVersion: config.openshift.io/v1
kind: ImageDigestMirrorSetList
items: []
---
apiVersion: config.openshift.io/v1
kind: ImageTagMirrorSetList
items: []
---
apiVersion: operator.openshift.io/v1alpha1
kind: ImageContentSourcePolicyList
items: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleList
items: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBindingList
items: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleList
items: []
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBindingList
items: []
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersionList
items: []
---
apiVersion: operators.coreos.com/v1alpha1
kind: SubscriptionList
items: []
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlanList
items: []
---
apiVersion: olm.operatorframework.io/v1
kind: ClusterExtensionList
items: []
---
apiVersion: packages.operators.coreos.com/v1
kind: PackageManifestList
items: []
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSourceList
items: []
---
apiVersion: olm.operatorframework.io/v1
kind: ClusterCatalogList
items: []
---
apiVersion: kubevirt.io/v1
kind: VirtualMachineInstanceList
items: []
---
apiVersion: kubevirt.io/v1
kind: KubeVirtList
items: []
---
apiVersion: ceph.rook.io/v1
kind: CephClusterList
items: []
---
apiVersion: postgresql.cnpg.io/v1
kind: ClusterList
items: []
---
apiVersion: postgresql.cnpg.noobaa.io/v1
kind: ClusterList
items: []
---
apiVersion: postgresql.k8s.enterprisedb.io/v1
kind: ClusterList
items: []
---
apiVersion: core.libopenstorage.org/v1
kind: StorageClusterList
items: []
---
apiVersion: acid.zalan.do/v1
kind: postgresqlList
items: []
---
apiVersion: acid.zalan.do/v1
kind: OperatorConfigurationList
items: []
---
apiVersion: longhorn.io/v1beta2
kind: VolumeList
items: []
---
apiVersion: longhorn.io/v1beta2
kind: ReplicaList
items: []
---
apiVersion: longhorn.io/v1beta2
kind: SettingList
items: []
---
node:
  nodeName: master-0
  fs:
    availableBytes: 12000000000
    capacityBytes: 30000000000
    usedBytes: 18000000000
    inodes: 60000000
    inodesFree: 59000000
  runtime:
    imageFs:
      availableBytes: 12000000000
      capacityBytes: 30000000000
      usedBytes: 14000000000
      inodes: 60000000
      inodesFree: 59000000
pods: []
---
kubeletconfig:
  evictionHard:
    nodefs.available: 10%
    nodefs.inodesFree: 5%
    imagefs.available: 15%
---
node:
  nodeName: master-1
  fs:
    availableBytes: 80000000000
    capacityBytes: 120000000000
    usedBytes: 40000000000
    inodes: 60000000
    inodesFree: 59000000
  runtime:
    imageFs:
      availableBytes: 80000000000
      capacityBytes: 120000000000
      usedBytes: 12000000000
      inodes: 60000000
      inodesFree: 59000000
pods: []
---
kubeletconfig:
  evictionHard:
    nodefs.available: 10%
    nodefs.inodesFree: 5%
    imagefs.available: 15%
---
node:
  nodeName: master-2
  fs:
    availableBytes: 80000000000
    capacityBytes: 120000000000
    usedBytes: 40000000000
    inodes: 60000000
    inodesFree: 59000000
  runtime:
    imageFs:
      availableBytes: 80000000000
      capacityBytes: 120000000000
      usedBytes: 12000000000
      inodes: 60000000
      inodesFree: 59000000
pods: []
---
kubeletconfig:
  evictionHard:
    nodefs.available: 10%
    nodefs.inodesFree: 5%
    imagefs.available: 15%
---
node:
  nodeName: worker-0
  fs:
    availableBytes: 80000000000
    capacityBytes: 120000000000
    usedBytes: 40000000000
    inodes: 60000000
    inodesFree: 59000000
  runtime:
    imageFs:
      availableBytes: 80000000000
      capacityBytes: 120000000000
      usedBytes: 12000000000
      inodes: 60000000
      inodesFree: 59000000
pods: []
---
kubeletconfig:
  evictionHard:
    nodefs.available: 10%
    nodefs.inodesFree: 5%
    imagefs.available: 15%
---
node:
  nodeName: worker-1
  fs:
    availableBytes: 80000000000
    capacityBytes: 120000000000
    usedBytes: 40000000000
    inodes: 60000000
    inodesFree: 59000000
  runtime:
    imageFs:
      availableBytes: 80000000000
      capacityBytes: 120000000000
      usedBytes: 12000000000
      inodes: 60000000
      inodesFree: 59000000
pods: []
---
kubeletconfig:
  evictionHard:
    nodefs.available: 10%
    nodefs.inodesFree: 5%
    imagefs.available: 15%
---
node:
  nodeName: worker-2
  fs:
    availableBytes: 80000000000
    capacityBytes: 120000000000
    usedBytes: 40000000000
    inodes: 60000000
    inodesFree: 59000000
  runtime:
    imageFs:
      availableBytes: 80000000000
      capacityBytes: 120000000000
      usedBytes: 12000000000
      inodes: 60000000
      inodesFree: 59000000
pods: []
---
kubeletconfig:
  evictionHard:
    nodefs.available: 10%
    nodefs.inodesFree: 5%
    imagefs.available: 15%
---
apiVersion: config.openshift.io/v1
kind: Node
spec: {}
metadata:
  name: cluster
---
status: success
data:
  alerts:
    - labels: {alertname: Watchdog, severity: none, namespace: openshift-monitoring}
      state: firing
