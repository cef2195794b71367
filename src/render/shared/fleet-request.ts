// What a change request on several clusters adds to the fleet's outline.
import { judgedIn } from "../../engine/fleet.ts";
import type { Fleet } from "../../report/fleet.ts";
import { groupBy } from "../../util/collections.ts";
import { count, listOf } from "../../util/wording.ts";
import { countInterrupted, describeDuration, interruptionsOf } from "./change-request.ts";
import type { Action, Part } from "./document.ts";
import { type FleetOutline, fleetOutlineOf, type Row } from "./fleet-outline.ts";
import type { Outlook } from "./outlook.ts";
import { legend } from "./phrases.ts";
import { procedureOf } from "./procedure.ts";

export interface RequestRow extends Row {
  duration: string;
  interrupted: string;
}

export interface FleetRequest extends Pick<FleetOutline, "sections" | "tally"> {
  /** Only the checks that have something to say of a cluster that was judged. */
  columns: string[];
  rows: RequestRow[];
  /** Explains the matrix. */
  key: string;
  interruptions: Part[];
  /** Of the clusters that are ready. */
  procedures: { context: string; actions: Action[] }[];
}

export function fleetRequestOf(fleet: Fleet, outlooks: ReadonlyMap<string, Outlook> = new Map()): FleetRequest {
  const { columns: all, rows, sections, tally } = fleetOutlineOf(fleet);
  const judged = judgedIn(fleet.clusters).map((one) => ({ ...one, outlook: outlooks.get(one.context) }));
  const checks = judged.flatMap(({ report }) => report.checks);
  const telling = new Set(checks.filter(({ status }) => status !== "pass" && status !== "skipped").map(({ id }) => id));
  const columns = all.filter((id) => telling.has(id));
  const quiet = all.filter((id) => !telling.has(id));
  const sentences = [
    columns.length > 0 && `${legend}.`,
    quiet.length > 0 &&
      `${count(quiet.length, "check")} passed or did not apply in every cluster that was judged: ${quiet.join(", ")}.`,
  ];
  const interrupted = new Map(
    judged.map(({ context, report, outlook }) => [context, interruptionsOf(report, outlook)]),
  );
  const outages = [...interrupted].flatMap(([context, own]) => own.rows.map((row) => ({ ...row, context })));
  const table = {
    columns: ["Namespace", "Applications", "What happens to each", "Clusters"],
    rows: [...groupBy(outages, ({ context: _, ...row }) => JSON.stringify(row)).values()].map((alike) => {
      const [{ namespace, applications, effect }] = alike;
      const contexts = alike.map(({ context }) => context);
      return [namespace, applications.join(", "), effect, listOf(contexts, 8)];
    }),
  };
  return {
    columns,
    rows: rows.map((row) => {
      const own = interrupted.get(row.context);
      return {
        ...row,
        cells: row.cells.filter(({ id }) => telling.has(id)),
        duration: describeDuration(outlooks.get(row.context)),
        interrupted: own ? countInterrupted(own) : "not known",
      };
    }),
    key: sentences.filter(Boolean).join(" "),
    interruptions:
      outages.length > 0
        ? [{ heading: "Applications that will be interrupted", blocks: [{ kind: "table", table }] }]
        : [],
    sections,
    procedures: judged.flatMap(({ context, report, outlook }) => {
      const actions = outlook && report.verdict === "ready" ? procedureOf(report, outlook) : [];
      return actions.length > 0 ? { context, actions } : [];
    }),
    tally,
  };
}
