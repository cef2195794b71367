// What later monitoring operators refuse in their two config.yaml. Source: cluster-monitoring-operator, pkg/manifests.
import { type Outline, outlineOf } from "../../../cluster/inputs/monitoring-configs.ts";
import type { Gate, MonitoringFault } from "./gate.ts";
import type { HazardInputs } from "./hazard.ts";

const set = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const components = {
  monitoringConfig: set(`alertmanagerMain enableUserWorkload http k8sPrometheusAdapter kubeStateMetrics metricsServer
    monitoringPlugin nodeExporter openshiftStateMetrics prometheusK8s prometheusOperator
    prometheusOperatorAdmissionWebhook telemeterClient thanosQuerier userWorkload`),
  userMonitoringConfig: set("alertmanager namespacesWithoutLabelEnforcement prometheus prometheusOperator thanosRuler"),
};

/** Of all components together, so that a key which moved between releases is no false alarm. */
const settings =
  set(`additionalAlertmanagerConfigs audit clusterID collectionProfile collectors dedicatedServiceMonitors
  enableAlertmanagerConfig enableCORS enableRequestLogging enableUserAlertmanagerConfig enabled enforcedBodySizeLimit
  enforcedLabelLimit enforcedLabelNameLengthLimit enforcedLabelValueLengthLimit enforcedSampleLimit enforcedTargetLimit
  evaluationInterval externalLabels httpProxy httpsProxy ignoredNetworkDevices logLevel maxProcs noProxy nodeSelector
  queryLogFile remoteWrite resources retention retentionSize rulesWithoutLabelEnforcementAllowed scrapeInterval secrets
  telemeterServerURL token tolerations topologySpreadConstraints volumeClaimTemplate`);

type Component = Outline[string];
type Test = (name: string, component: Component, known: ReadonlySet<string>) => string[];

/** Each gives the keys at fault in one component. */
const tests: Record<Exclude<MonitoringFault, "malformed">, Test> = {
  "unknown-keys": (name, component, known) =>
    known.has(name) ? Object.keys(component).flatMap((key) => (settings.has(key) ? [] : `${name}.${key}`)) : [name],
  "alertmanager-v1": (name, { additionalAlertmanagerConfigs: v1 }) =>
    v1 ? [`${name}.additionalAlertmanagerConfigs`] : [],
  "reserved-labels": (name, { externalLabels = {} }) =>
    ["prometheus", "prometheus_replica", "cluster"].flatMap((label) =>
      label in externalLabels ? `${name}.externalLabels.${label}` : [],
    ),
  adapter: (name) => (name === "k8sPrometheusAdapter" ? [name] : []),
};

export const monitoringInputs = ["monitoringConfig", "userMonitoringConfig"] as const;

export function monitoringFaults(fault: keyof typeof tests, inputs: HazardInputs): Gate[] {
  return monitoringInputs.flatMap((id) =>
    inputs[id].items.flatMap((config): Gate[] => {
      const object = { kind: "ConfigMap", namespace: config.metadata.namespace, name: config.metadata.name };
      const outline = outlineOf(config);
      if (!outline) return [{ type: "monitoring", object, fault: "malformed", keys: [] }];
      const keys = Object.entries(outline).flatMap(([name, component]) =>
        tests[fault](name, component, components[id]),
      );
      return keys.length > 0 ? [{ type: "monitoring", object, fault, keys }] : [];
    }),
  );
}
