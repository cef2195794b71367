import { nameOf } from "../../src/cluster/meta.ts";
import { ref } from "../../src/engine/check.ts";
import { manual, type Remedy } from "../../src/engine/fixes.ts";
import { type Harm, isReranked, type SccChange } from "../../src/platform/admission/scc-choice.ts";
import { shippedAs } from "../../src/platform/admission/sccs.ts";
import { oc } from "../../src/platform/oc.ts";
import type { PlatformWorkload } from "../../src/platform/workloads/platform-workloads.ts";
import { groupBy } from "../../src/util/collections.ts";
import { listOf } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";
import { restore } from "./refusals.ts";
import { sameFor, subjectsOf, titleOf } from "./subjects.ts";

export type Changed = SccChange & { workload: PlatformWorkload };

const kind = "SecurityContextConstraints";

const harms: Record<Harm, string> = {
  "non-root": "It would be given no user, yet must not run as root, so it cannot start if its image runs as root.",
  "other-user": "It would be given another user than its image's, and may not start.",
  "read-only": "It would be given a read-only root filesystem, and may not start.",
};

export function sccFindings(all: readonly Changed[]): Found[] {
  return [...groupBy(all, ({ scc }) => scc)].map(([scc, group]): Found => {
    const [{ workload, own, harm }] = group;
    const workloads = group.map((one) => one.workload);
    const grantedBy = [...new Set(group.flatMap((one) => (one.scc === one.own ? [] : (one.grantedBy ?? []))))];
    const displaces = [...new Set(group.flatMap((one) => (one.scc === one.own ? [] : [nameOf(one.own)])))];
    const field = harm === "read-only" ? "readOnlyRootFilesystem" : "runAsUser";
    const reranked = [scc, own].find(isReranked);
    const next = `the next pod of ${titleOf(workload.ref)}`;
    const rank = reranked
      ? ` The priority of ${nameOf(reranked)} is ${reranked.priority}, and ships as ${shippedAs(reranked).priority}.`
      : "";
    const what =
      scc === own
        ? `SCC ${nameOf(scc)} has another ${field} than it ships with, and admits ${next}.`
        : `SCC ${nameOf(scc)} would admit ${next} in place of ${nameOf(own)}, through ${listOf(grantedBy, 2)}.${rank}`;
    const regrant = [
      manual(
        "Take that grant back, and give the SCC only to the service accounts that need it",
        oc`adm policy who-can use scc ${nameOf(scc)}`,
      ),
    ];
    const rerank: Remedy | undefined = reranked && [
      {
        title: "Put the priority back",
        risk: "manual",
        changes: [
          {
            object: ref(kind, reranked),
            resource: "scc",
            path: ["priority"],
            seen: reranked.priority || null,
            wanted: shippedAs(reranked).priority || null,
          },
        ],
      },
    ];
    return {
      code: "admission/scc-changes",
      severity: "warning",
      objects: [
        ref(kind, scc),
        ...(reranked && reranked !== scc ? [ref(kind, reranked)] : []),
        ...subjectsOf(workloads),
      ],
      message: `${what} ${harms[harm]}${sameFor(workloads)}`,
      remedy: scc === own ? restore(nameOf(scc), [field]) : (rerank ?? regrant),
      evidence: { priority: scc.priority, displaces, grantedBy, workloads: workloads.length },
    };
  });
}
