# A CronJob that judges the cluster's next update each night. docs/pipelines.md shows how to install it.
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: upgrade-nightly
parameters:
  - { name: IMAGE, required: true, description: The image built from plugin/Containerfile }
  - { name: SCHEDULE, value: "17 3 * * *", description: When it runs }
  - { name: CONFIG, value: "{}", description: The text of a config file }
objects:
  - apiVersion: v1
    kind: ServiceAccount
    metadata: { name: upgrade-nightly }
  - apiVersion: v1
    kind: ConfigMap
    metadata: { name: upgrade-nightly }
    data: { config.yaml: "${CONFIG}" }
  - apiVersion: batch/v1
    kind: CronJob
    metadata: { name: upgrade-nightly }
    spec:
      schedule: ${SCHEDULE}
      concurrencyPolicy: Forbid
      jobTemplate:
        spec:
          activeDeadlineSeconds: 1800
          backoffLimit: 2
          podFailurePolicy:
            rules:
              - { action: Ignore, onPodConditions: [{ type: DisruptionTarget, status: "True" }] }
              # Blocked and incomplete are answers, not faults to try again.
              - { action: FailJob, onExitCodes: { operator: In, values: [2, 3] } }
          template:
            spec:
              serviceAccountName: upgrade-nightly
              restartPolicy: Never
              nodeSelector: { kubernetes.io/os: linux }
              # No user or group is named: restricted-v2 assigns them.
              securityContext: { runAsNonRoot: true, seccompProfile: { type: RuntimeDefault } }
              containers:
                - name: preflight
                  image: ${IMAGE}
                  args: [--config=/etc/upgrade-preflight/config.yaml]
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
              volumes: [{ name: config, configMap: { name: upgrade-nightly } }]
