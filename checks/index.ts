import type { Check } from "../src/check/check.ts";
import { addonsCheck } from "./addons.ts";
import { alertsCheck } from "./alerts.ts";
import { clusterVersionCheck } from "./cluster-version.ts";
import { diskCheck } from "./disk.ts";
import { drainsCheck } from "./drains.ts";
import { machinesCheck } from "./machines.ts";
import { nodesCheck } from "./nodes.ts";
import { operatorsCheck } from "./operators.ts";
import { payloadCheck } from "./payload.ts";
import { platformPodsCheck } from "./platform-pods.ts";
import { poolsCheck } from "./pools.ts";
import { quorumCheck } from "./quorum.ts";
import { removedApisCheck } from "./removed-apis.ts";
import { staticPodsCheck } from "./static-pods.ts";
import { updatePathCheck } from "./update-path.ts";
import { webhooksCheck } from "./webhooks.ts";
import { workloadsCheck } from "./workloads.ts";

/** In the order of the report. */
export const checks: readonly Check[] = [
  clusterVersionCheck,
  updatePathCheck,
  payloadCheck,
  nodesCheck,
  diskCheck,
  quorumCheck,
  operatorsCheck,
  poolsCheck,
  drainsCheck,
  staticPodsCheck,
  platformPodsCheck,
  workloadsCheck,
  removedApisCheck,
  addonsCheck,
  webhooksCheck,
  machinesCheck,
  alertsCheck,
];
