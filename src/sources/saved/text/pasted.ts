// What a terminal shows around the output of oc, and people copy with it.
import { Damage, TableGiven } from "../damage.ts";

const prompt = /^(?!- |\w+:\s)[^\n]{0,200}?[$#%>❯](?:\s|$)|^(?:\+ |➜ .*)?(?:oc|kubectl) /;
const remark = /^(?:warning\b|[WIE]\d{4} \d\d:|No resources found|```|~~~|==> )/i;
const failure = /^(?:error: |Error from server|Unable to connect to the server|The connection to the server )/m;

export function isPasted(line: string): boolean {
  return remark.test(line) || prompt.test(line);
}

/** oc prints what it has even when part of a request fails, so the rest of the file may look whole. */
export function failureIn(text: string): Damage | undefined {
  return failure.test(text) ? new Damage("holds an error message from oc") : undefined;
}

const tableHeader = /^[ \t]*(?:NAMESPACE|NAME|LAST SEEN)(?: {2,}|\t)[A-Z].*/m;

const tables: readonly [columns: RegExp, what: string][] = [
  [/DEGRADED\s+SINCE/, "clusteroperators"],
  [/PROGRESSING\s+SINCE/, "clusterversion"],
  [/MACHINECOUNT/, "machineconfigpools"],
  [/ROLES/, "nodes"],
  [/ALLOWED DISRUPTIONS/, "poddisruptionbudgets -A"],
  [/RESTARTS/, "pods -A"],
];

/** Judges the text before the first document. A table is thrown, and an error of oc's is returned. */
export function judgePreamble(text: string): Damage | undefined {
  const header = tableHeader.exec(text)?.[0];
  if (header === undefined) return failureIn(text);
  const what = tables.find(([columns]) => columns.test(header))?.[1];
  throw new TableGiven(what ? `oc get ${what} -o json > ${what.split(" ")[0]}.json` : "oc get KIND -o json > FILE");
}
