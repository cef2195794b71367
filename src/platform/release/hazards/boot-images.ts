// The gates about the images that new machines first boot from.
import { covers } from "../../../cluster/reading.ts";
import { compareMinors, minorOf } from "../versions.ts";
import type { Gate } from "./gate.ts";
import { platformOf } from "./gate-causes.ts";
import type { HazardInputs } from "./hazard.ts";

const oldest = { openshift: "4.13", rhcos: "9.2" };

function managersIn({
  machineConfiguration,
}: HazardInputs): { resource: string; selection: { mode: string } }[] | undefined {
  return machineConfiguration.items[0]?.spec.managedBootImages.machineManagers;
}

/** For a hop after which boot images are updated unless one opts out. `choice` is what counts as having chosen. */
export function bootImagesUnchosen(choice: "any" | "machinesets", inputs: HazardInputs): Gate[] {
  const managers = managersIn(inputs);
  const hasChosen = choice === "any" ? managers !== undefined : managers?.some(({ resource }) => resource === choice);
  const isKnown = platformOf(inputs) !== "" && covers(inputs.machineConfiguration);
  const objects = [{ kind: "MachineConfiguration", name: "cluster" }];
  return isKnown && !hasChosen ? [{ type: "ack", cause: "boot-images", objects }] : [];
}

/** Until 4.18 an RHCOS version began with OpenShift's: 412.86 is RHEL 8.6. */
function rhelOf(rhcos: string): string {
  const found = minorOf(rhcos);
  return found && found.major > 40 ? String(found.minor).replace(/^\d/, "$&.") : rhcos;
}

export function bootImageSkew(inputs: HazardInputs): Gate[] {
  const [configuration] = inputs.machineConfiguration.items;
  const recorded = configuration?.status.bootImageSkewEnforcementStatus;
  if (recorded?.mode) {
    const { ocpVersion, rhcosVersion } = recorded.mode === "Automatic" ? recorded.automatic : recorded.manual;
    const isOld =
      compareMinors(ocpVersion, oldest.openshift) < 0 || compareMinors(rhelOf(rhcosVersion), oldest.rhcos) < 0;
    const version = ocpVersion || `RHCOS ${rhcosVersion}`;
    return isOld && recorded.mode !== "None" ? [{ type: "boot-image-skew", version, isRecorded: true }] : [];
  }
  const born = inputs.clusterVersion.items[0]?.status.history.findLast(({ state }) => state === "Completed")?.version;
  const isExempt =
    inputs.infrastructure.items[0]?.status.controlPlaneTopology === "SingleReplica" ||
    (platformOf(inputs) === "BareMetal" &&
      covers(inputs.provisioning) &&
      !inputs.provisioning.items.some(({ spec }) => spec.provisioningOSDownloadURL)) ||
    managersIn(inputs)?.some(({ resource, selection }) => resource === "machinesets" && selection.mode === "All") ||
    configuration?.spec.bootImageSkewEnforcement.mode;
  const isOld = born && compareMinors(born, oldest.openshift) < 0;
  return isOld && !isExempt ? [{ type: "boot-image-skew", version: born, isRecorded: false }] : [];
}
