// A single node is never drained, so a budget that allows no eviction is harmless.
import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster({ shape: "single-node" });
cluster.addApp("shop/db", ["master-0"], { budget: { minAvailable: 1 } });
// Saved pods and budgets of one namespace alone would be taken for a partial list.
cluster.addApp("bank/ledger", ["master-0"], { budget: { minAvailable: 1 } });

export const exitCode = 0;
