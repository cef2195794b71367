export * from "./cluster-version/index.ts";
