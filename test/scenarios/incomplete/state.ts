// Neither the kubelets' stats nor the registry can be seen.
import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster();
cluster.kubelets = {};

export const checksPayload = true;

export const exitCode = 3;
