import type { V1Taint } from "@kubernetes/client-node";
import type { KubeObject } from "../../../lab/lab.ts";
import type { Guard } from "../../../lab/stand-ins/guards.ts";
import type { Step } from "../../../lab/stand-ins/machine-config.ts";
import type { Layout } from "./machines.ts";

/** Objects that are created together. The cluster settles before the next stage. */
export interface Stage {
  objects: KubeObject[];
  /** Every other node is cordoned meanwhile, as if the pods had gathered here during an earlier outage. */
  startOn?: string[];
}

/** A change to a node after the pods were placed. */
export interface Drift {
  node: string;
  dropLabel?: string;
  addTaint?: V1Taint;
  /** Lowers the pod limit to what runs on the node, plus this. */
  sparePods?: number;
}

export interface Scenario {
  layout: Layout;
  guards: Guard[];
  /** Volumes, classes and budgets: what must exist before the pods. */
  foundations: KubeObject[];
  stages: Stage[];
  drifts: Drift[];
  /** Created last, so that they find the cluster full. */
  latecomers: KubeObject[];
  /** The forecast is taken mid-upgrade, when this step has happened so many times. */
  interruptAt?: { step: Step["step"]; count: number };
  /** The rules that each namespace exercises. Those of the whole cluster are under "". */
  rules: Record<string, string[]>;
}
