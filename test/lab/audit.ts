import { readFileSync } from "node:fs";
import type { Workspace } from "./workspace.ts";

export interface AuditEvent {
  auditID: string;
  verb: string;
  requestURI: string;
  userAgent?: string;
  user: { username?: string; groups?: string[] };
  impersonatedUser?: { username: string; groups?: string[] };
  objectRef?: { resource: string; subresource?: string; apiGroup?: string; namespace?: string; name?: string };
  /** Absent while the request is being served. */
  responseStatus?: { code: number };
}

export function auditFlags(workspace: Workspace): string[] {
  const policy = workspace.write("audit-policy.json", {
    apiVersion: "audit.k8s.io/v1",
    kind: "Policy",
    rules: [{ level: "None", users: ["system:apiserver", "control-plane"] }, { level: "Metadata" }],
  });
  // The size is in megabytes: a log that rotated would hide requests.
  return [
    `--audit-policy-file=${policy}`,
    `--audit-log-path=${workspace.path("audit.log")}`,
    "--audit-log-maxsize=100000",
  ];
}

/** One event a request, oldest first. A request is logged before it is served, so none that was answered is missing. */
export function readAuditEvents(workspace: Workspace, user: string): AuditEvent[] {
  // The last piece is empty, or a line that is still being written.
  const lines = readFileSync(workspace.path("audit.log"), "utf8").split("\n").slice(0, -1);
  const events = lines.map((line): AuditEvent => JSON.parse(line)).filter((event) => event.user.username === user);
  return [...new Map(events.map((event) => [event.auditID, event])).values()];
}
