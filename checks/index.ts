import type { Check } from "../src/engine/check.ts";
import { addonsCheck } from "./addons/index.ts";
import { admissionCheck } from "./admission/index.ts";
import { alertsCheck } from "./alerts/index.ts";
import { clusterVersionCheck } from "./cluster-version/index.ts";
import { diskCheck } from "./disk/index.ts";
import { drainsCheck } from "./drains/index.ts";
import { imagesCheck } from "./images/index.ts";
import { machinesCheck } from "./machines/index.ts";
import { nodesCheck } from "./nodes/index.ts";
import { operatorsCheck } from "./operators.ts";
import { payloadCheck } from "./payload/index.ts";
import { platformPodsCheck } from "./platform-pods/index.ts";
import { poolsCheck } from "./pools/index.ts";
import { quorumCheck } from "./quorum/index.ts";
import { removedApisCheck } from "./removed-apis.ts";
import { staticPodsCheck } from "./static-pods/index.ts";
import { targetConfigCheck } from "./target-config/index.ts";
import { updatePathCheck } from "./update-path/index.ts";
import { webhooksCheck } from "./webhooks/index.ts";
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
  admissionCheck,
  workloadsCheck,
  imagesCheck,
  removedApisCheck,
  targetConfigCheck,
  addonsCheck,
  webhooksCheck,
  machinesCheck,
  alertsCheck,
];
