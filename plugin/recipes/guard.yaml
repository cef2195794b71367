# A Job that guards one upgrade from inside the cluster. docs/guides/pipelines.md shows how to start it.
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: upgrade-guard
parameters:
  - { name: IMAGE, required: true, description: The image built from plugin/Containerfile }
  - { name: TARGET, required: true, description: The version to guard }
  - { name: CONFIG, value: "{}", description: The text of a config file }
objects:
  - apiVersion: v1
    kind: ServiceAccount
    metadata: { name: upgrade-guard }
  - apiVersion: v1
    kind: ConfigMap
    metadata: { name: upgrade-guard }
    data: { config.yaml: "${CONFIG}" }
  # It has no disruption budget, so no drain waits for it. The next pod takes up any pause that the last one held.
  - apiVersion: batch/v1
    kind: Job
    metadata: { name: upgrade-guard }
    spec:
      # Not --timeout, which each new pod would count afresh.
      activeDeadlineSeconds: 172800
      backoffLimit: 10
      podFailurePolicy:
        rules:
          # Evicted, preempted, or shut down with its node.
          - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
          # Stopped by a signal, with a pause held (4) or without (143).
          - { action: Ignore, onExitCodes: { operator: In, values: [4, 143] } }
          # The upgrade was refused or ended unhealthy, and another pod would say the same.
          - { action: FailJob, onExitCodes: { operator: In, values: [2] } }
      template:
        spec:
          serviceAccountName: upgrade-guard
          restartPolicy: Never
          terminationGracePeriodSeconds: 15
          nodeSelector: { kubernetes.io/os: linux }
          # A Job waits twice as long after each eviction, and masters are few: it moves least among them.
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  preference: { matchExpressions: [{ key: node-role.kubernetes.io/control-plane, operator: Exists }] }
          tolerations:
            - { key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule }
          # No user or group is named: restricted-v2 assigns them.
          securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
          containers:
            - name: guard
              image: ${IMAGE}
              imagePullPolicy: IfNotPresent
              args: [--watch, --auto-pause, "--to=${TARGET}", --config=/etc/upgrade-preflight/config.yaml]
              env:
                - name: UPGRADE_PREFLIGHT_NOTIFY
                  valueFrom: { secretKeyRef: { name: upgrade-preflight-notify, key: url, optional: true } }
              resources: { requests: { cpu: 100m, memory: 400Mi } }
              securityContext:
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
                readOnlyRootFilesystem: true
              terminationMessagePolicy: FallbackToLogsOnError
              volumeMounts: [{ name: config, mountPath: /etc/upgrade-preflight }]
          volumes: [{ name: config, configMap: { name: upgrade-guard } }]
