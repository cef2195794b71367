# Runs gate.sh. On the cluster that it upgrades, a drain ends its pod: give the task `retries` in the Pipeline.
apiVersion: tekton.dev/v1
kind: Task
metadata:
  name: guarded-upgrade
spec:
  description: Judges one target, starts the upgrade if it is ready, and guards it to the end.
  params:
    - { name: image, type: string, description: The gate image built from plugin/Containerfile }
    - { name: target, type: string, description: "A version, or a release image by its digest" }
    - { name: flags, type: array, default: [], description: "More arguments of gate.sh, such as --context" }
  workspaces:
    - { name: cluster, readOnly: true, description: Holds a file named kubeconfig }
    - { name: reports, description: "Receives preflight.json, preflight.xml and preflight.html" }
  steps:
    - name: gate
      image: $(params.image)
      command: [gate.sh]
      args: [$(params.target), "$(params.flags[*])"]
      env:
        - { name: KUBECONFIG, value: $(workspaces.cluster.path)/kubeconfig }
        - { name: REPORTS, value: $(workspaces.reports.path) }
        - name: UPGRADE_PREFLIGHT_NOTIFY
          valueFrom: { secretKeyRef: { name: upgrade-preflight-notify, key: url, optional: true } }
      securityContext:
        runAsNonRoot: true
        allowPrivilegeEscalation: false
        capabilities: { drop: [ALL] }
