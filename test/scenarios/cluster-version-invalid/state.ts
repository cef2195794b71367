import { Cluster } from "../../fixtures/cluster.ts";

export const cluster = new Cluster();
cluster.set(cluster.version, "Invalid", "True", {
  reason: "InvalidClusterVersion",
  message: "The cluster version is invalid: spec.upstream: must be a valid URL or empty",
});

export const exitCode = 2;
