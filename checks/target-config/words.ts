import { refsNamed } from "../../src/engine/check.ts";
import { type Change, manual, ocOn, type Proposal } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import type { Hazard } from "../../src/platform/release/hazards/hazard.ts";
import type { ObjectRef } from "../../src/report/report.ts";
import { count, excerpt, listOf } from "../../src/util/wording.ts";
import type { Found, Origin } from "./codes.ts";
import { gateFinding, type Place, type SeenGate } from "./gate-words.ts";

type Of<Type> = Extract<Hazard, { type: Type }>;

function refs(kind: string, [name, ...others]: readonly [string, ...string[]]): [ObjectRef, ...ObjectRef[]] {
  return [{ kind, name }, ...refsNamed(kind, others)];
}

function poolNames(pools: readonly string[]): string {
  return `${pools.length > 1 ? "pools" : "pool"} ${listOf(pools)}`;
}

export function findingOf(hazard: Hazard | SeenGate, place: Place): Found {
  const { origin } = place;
  const target = place.hop.to ?? "the target";
  switch (hazard.type) {
    case "runc":
      return runc(hazard, target, origin);
    case "stored-version":
      return storedVersion(hazard, target, origin);
    case "old-cpu":
      return {
        code: "target-config/old-cpu",
        severity: "warning",
        objects: refs("Node", hazard.nodes),
        message: `Node Feature Discovery shows no AVX2 on ${listOf(hazard.nodes, 3)}. The OS that comes with ${target} needs x86-64-v3, and does not boot without it.`,
        remedy: "Raise the virtual machines' CPU model or EVC level, or replace the hardware.",
        evidence: origin,
      };
    case "os-image": {
      const { pool, configs } = hazard;
      const fix =
        configs.length > 0
          ? oc`edit machineconfig ${configs.at(-1) ?? ""}`
          : oc`get machineconfigs -o custom-columns=NAME:.metadata.name,OS:.spec.osImageURL`;
      return {
        code: "target-config/os-image-overridden",
        severity: "warning",
        objects: [{ kind: "MachineConfigPool", name: pool }, ...refsNamed("MachineConfig", configs)],
        message: `The OS image of pool ${pool} is overridden by ${listOf(configs) || "a MachineConfig"}. The update will report success while its nodes keep that OS and its kubelet.`,
        remedy: [
          manual(`Remove the osImageURL, or set it during the update to an image built on the OS of ${target}`, fix),
        ],
        evidence: { ...origin, machineConfigs: configs },
      };
    }
    case "master-label": {
      const { nodes, label, isOnNone } = hazard;
      return {
        code: "target-config/master-label",
        severity: isOnNone ? "blocker" : "note",
        objects: refs("Node", nodes),
        message: isOnNone
          ? `No master has the label ${label}. A machine-config job of ${target} selects it, so the job stays Pending and the update stops there.`
          : `The label ${label} is missing from ${listOf(nodes)}, so a machine-config job of ${target} can run only on the other masters.`,
        remedy: [
          {
            title: "Add it",
            risk: "manual",
            changes: nodes.map((name) => ({
              object: { kind: "Node", name },
              path: ["metadata", "labels", label],
              seen: null,
              wanted: "",
            })),
            stays: true,
          },
        ],
        evidence: { ...origin, label },
      };
    }
    case "lost-config": {
      const { runtimeConfig: name, finalizer, index } = hazard;
      const path = `/metadata/finalizers/${index}`;
      const patch = [
        { op: "test", path, value: finalizer },
        { op: "remove", path },
      ];
      return {
        code: "target-config/stale-finalizer",
        qualifier: finalizer,
        severity: "blocker",
        objects: [{ kind: "ContainerRuntimeConfig", name }],
        message: `A finalizer of ContainerRuntimeConfig ${name} names MachineConfig ${finalizer}, which is gone. The machine-config controller of ${target} fails on that.`,
        remedy: [
          manual("Choose 4.17.25 or later"),
          manual(
            "Remove the finalizer",
            oc`patch containerruntimeconfig ${name} --type json -p ${JSON.stringify(patch)}`,
          ),
        ],
        evidence: { ...origin, finalizer },
      };
    }
    case "short-names": {
      const { namespace, pods, images } = hazard;
      return {
        code: "target-config/short-image-names",
        severity: "warning",
        objects: [{ kind: "Namespace", name: namespace }, ...pods.map((name) => ({ kind: "Pod", namespace, name }))],
        message: `In ${namespace}, ${count(pods.length, "pod")} may not start again on ${target}, which refuses ambiguous image names without a registry: ${excerpt(listOf(images, 3))}.`,
        remedy: "Choose 4.21.2 or later, or put the registry in each image's name.",
        evidence: { ...origin, images },
      };
    }
    case "ipsec-paused":
      return {
        code: "target-config/ipsec-paused-pool",
        severity: "warning",
        objects: refs("MachineConfigPool", hazard.pools),
        message: `IPsec is on, and with ${poolNames(hazard.pools)} paused the update to ${target} can cut the pod network between nodes.`,
        remedy: "Choose 4.15.49 or later, or update with no pool paused.",
        evidence: origin,
      };
    default:
      return gateFinding(hazard, place);
  }
}

const runcEscapes = {
  migrated: " OKD builds since December 2025 remove this MachineConfig themselves; older ones do not.",
  paused: " That begins when the pause ends.",
};

function runc({ setting, pools, mayEscape }: Of<"runc">, target: string, origin: Origin): Found {
  const title = "Make crun the default runtime there, and let the nodes reboot before the update";
  const crun: Change = {
    object: setting,
    path: ["spec", "containerRuntimeConfig", "defaultRuntime"],
    seen: "runc",
    wanted: "crun",
  };
  const fix: Proposal =
    setting.kind === "ContainerRuntimeConfig"
      ? { title, risk: "manual", changes: [crun], stays: true }
      : manual(title, ocOn("edit", setting));
  return {
    code: "target-config/runc",
    severity: mayEscape ? "warning" : "blocker",
    objects: [setting, ...refsNamed("MachineConfigPool", pools)],
    message: `${setting.kind} ${setting.name} selects runc for ${poolNames(pools)}. With ${target} the OS has no runc, so CRI-O fails and no node returns from its reboot.${mayEscape ? runcEscapes[mayEscape] : ""}`,
    remedy: [fix],
    evidence: { ...origin, pools },
  };
}

function storedVersion(hazard: Of<"stored-version">, target: string, origin: Origin): Found {
  const { crd, versions, remaining, basis } = hazard;
  const patch = JSON.stringify({ status: { storedVersions: remaining } });
  const effects = {
    manifest: `The manifest in ${target} drops that, so the API server rejects it and the update stops there.`,
    failing: "The cluster-version operator is failing on this CRD, as it does when the target drops a stored version.",
    age: `If ${target} drops that, the update stops there. Its manifests were not read.`,
  };
  return {
    code: basis === "manifest" ? "target-config/stored-version-dropped" : "target-config/old-stored-version",
    severity: basis === "manifest" ? "blocker" : "warning",
    objects: [{ kind: "CustomResourceDefinition", name: crd }],
    message: `CRD ${crd} lists ${listOf(versions)} in status.storedVersions. ${effects[basis]}`,
    remedy:
      remaining.length > 0
        ? [
            {
              ...manual(
                "Store its objects anew, and only then shorten the list",
                oc`patch crd ${crd} --subresource status --type merge -p ${patch}`,
              ),
              pipeline: [oc`get ${crd} -A -o json`, oc`replace -f -`],
            },
          ]
        : [
            manual(
              "Its objects are written in a version that is dropped. Follow the target's release notes for this API, and save them first",
              oc`get ${crd} -A -o yaml`,
            ),
          ],
    evidence: { ...origin, versions },
  };
}
