import * as z from "zod";
import { withoutCredentials } from "../../util/credentials.ts";
import { list, type TextMap, text, textMap } from "../fields.ts";
import type { Feed } from "./monitoring.ts";

// Labels and annotations quote operators' errors, and those can hold a proxy's password.
function cleaned(map: TextMap): TextMap {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, withoutCredentials(value)]));
}

const described = {
  labels: textMap().transform(cleaned),
  annotations: textMap(["summary", "description", "message", "runbook_url"]).transform(cleaned),
};

const alert = z.object({ ...described, state: text, activeAt: text });
/** Its name is the label `alertname`. Only the state `firing` counts. */
export type Alert = z.output<typeof alert>;

const success = { status: z.literal("success") };
// Thanos gives null for an empty list. A reply without the key is of some other endpoint.
const present = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);

const ofAlertsApi = z.object({ ...success, data: z.object({ alerts: present(alert) }) });
const ofRulesApi = z.object({
  ...success,
  data: z.object({ groups: present(z.object({ rules: list(z.object({ alerts: list(alert) })) })) }),
});
const ofAlertmanager = z.array(z.object({ ...described, startsAt: z.string() }));

/** The reply of Prometheus' `/api/v1/alerts` or `/api/v1/rules`, or of Alertmanager's `/api/v2/alerts`. */
export const alertsReply: z.ZodType<Alert[]> = z.union([
  ofAlertsApi.transform(({ data }) => data.alerts),
  ofRulesApi.transform(({ data }) => data.groups.flatMap(({ rules }) => rules.flatMap((rule) => rule.alerts))),
  ofAlertmanager.transform((items) =>
    items.map(({ labels, annotations, startsAt }) => ({ labels, annotations, state: "firing", activeAt: startsAt })),
  ),
]);

export const alerts: Feed<Alert> = { input: "alerts", path: "/api/v1/alerts", reply: alertsReply, item: alert };
