import { condition, fullName, holds, type Pod } from "../../lab/stand-ins/kinds.ts";
import type { Step } from "../../lab/stand-ins/machine-config.ts";
import type { ClusterView } from "../../lab/stand-ins/view.ts";

/** What happened during a rollout, in order, for a person to read. */
export class Trace {
  readonly lines: string[] = [];
  private readonly start = performance.now();

  constructor(view: ClusterView) {
    view.pods.onChange((before, after) => {
      if (!after) return;
      for (const news of podNews(before, after)) this.note(`    ${fullName(after)} ${news}`);
    });
    view.jobs.onChange((before, after) => {
      if (!after || !holds(after, "FailureTarget") || holds(before ?? {}, "FailureTarget")) return;
      this.note(`    Job ${fullName(after)} failed: ${condition(after, "FailureTarget")?.reason}`);
    });
  }

  note(text: string): void {
    this.lines.push(`${((performance.now() - this.start) / 1000).toFixed(2).padStart(6)}  ${text}`);
  }

  step({ step, node, detail }: Step): void {
    this.note([`${node}:`, step, detail].filter(Boolean).join(" "));
  }
}

function podNews(before: Pod | undefined, after: Pod): string[] {
  const became = (test: (pod: Pod) => unknown) => test(after) && !(before && test(before));
  const unplaced = (pod: Pod) => condition(pod, "PodScheduled")?.status === "False";
  const news: string[] = [];
  if (became((pod) => pod.spec.nodeName)) news.push(`placed on ${after.spec.nodeName}`);
  if (became(unplaced))
    news.push(`Pending: ${condition(after, "PodScheduled")?.message?.split(/\. (?:no new|preemption)/)[0]}`);
  if (became((pod) => holds(pod, "Ready"))) news.push("Ready");
  if (became((pod) => condition(pod, "DisruptionTarget")?.reason === "PreemptionByScheduler")) {
    news.push(`preempted on ${after.spec.nodeName}`);
  }
  return news;
}
