# A CronJob that judges the cluster's next update each night. docs/guides/pipelines.md shows how to install it.
apiVersion: template.openshift.io/v1
kind: Template
metadata:
  name: upgrade-nightly
parameters:
  - { name: IMAGE, required: true, description: The image built from plugin/Containerfile }
  - { name: SCHEDULE, value: "17 3 * * *", description: When it runs }
  - { name: CONFIG, value: "{}", description: The text of a config file }
  - name: PUSH_URL
    value: ""
    description: Where to put the metrics, such as http://pushgateway:9091/metrics/job/upgrade-preflight/instance/prod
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
                  args: [--config=/etc/upgrade-preflight/config.yaml, --report=prometheus=/metrics/preflight.prom]
                  env:
                    - name: UPGRADE_PREFLIGHT_NOTIFY
                      valueFrom: { secretKeyRef: { name: upgrade-preflight-notify, key: url, optional: true } }
                  resources: { requests: { cpu: 100m, memory: 400Mi } }
                  securityContext:
                    allowPrivilegeEscalation: false
                    capabilities: { drop: [ALL] }
                    readOnlyRootFilesystem: true
                  terminationMessagePolicy: FallbackToLogsOnError
                  volumeMounts:
                    - { name: config, mountPath: /etc/upgrade-preflight }
                    - { name: metrics, mountPath: /metrics }
                # Beside the preflight, since a pod runs nothing after an init container that exits 2.
                - name: push
                  image: ${IMAGE}
                  command:
                    - sh
                    - -c
                    - |
                      [ -n "$PUSH_URL" ] || exit 0
                      until [ -f /metrics/preflight.prom ]; do sleep 2; done
                      curl -fsS --max-time 30 --retry 3 -X PUT --data-binary @/metrics/preflight.prom "$PUSH_URL" || exit 1
                  env: [{ name: PUSH_URL, value: "${PUSH_URL}" }]
                  resources: { requests: { cpu: 10m, memory: 16Mi } }
                  securityContext:
                    allowPrivilegeEscalation: false
                    capabilities: { drop: [ALL] }
                    readOnlyRootFilesystem: true
                  volumeMounts: [{ name: metrics, mountPath: /metrics, readOnly: true }]
              volumes:
                - { name: config, configMap: { name: upgrade-nightly } }
                - { name: metrics, emptyDir: {} }
