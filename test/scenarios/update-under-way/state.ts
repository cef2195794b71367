// The masters and one worker are done, and the next worker is rebooting.
import { Cluster } from "../../fixtures/cluster.ts";
import { advanceToMidUpgrade } from "../../fixtures/mid-upgrade.ts";

export const cluster = new Cluster();
advanceToMidUpgrade(cluster);
cluster.advance("worker-1", "rebooting");

export const exitCode = 0;
