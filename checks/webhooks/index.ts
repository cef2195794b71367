import page from "../../docs/checks/webhooks.md";
import { defineCheck, needs, unknown } from "../../src/engine/check.ts";
import { admissionWebhooksOf, unavailableApis } from "../../src/platform/admission/webhooks.ts";
import { count } from "../../src/util/wording.ts";
import { admissionWebhookInputs, judgeAdmissionWebhooks } from "./admission.ts";
import { judgeApis } from "./api-services.ts";
import { Backends, backendInputs } from "./backends.ts";
import { codes } from "./codes.ts";
import { judgeThirdParties } from "./third-party.ts";

export const webhooksCheck = defineCheck({
  id: "webhooks",
  essential: false,
  unwatched: true,
  page,
  inputs: ["validatingWebhooks", "mutatingWebhooks", "apiServices", ...backendInputs, ...admissionWebhookInputs],
  codes,
  run(inputs, context) {
    const { validatingWebhooks, mutatingWebhooks, apiServices } = inputs;
    const readings = [validatingWebhooks, mutatingWebhooks, apiServices];
    const gaps = readings.flatMap((reading) => needs(reading));
    if (readings.every(({ items, shortfall }) => shortfall && items.length === 0))
      return unknown("no webhooks or API services were read", gaps);

    const backends = new Backends(inputs);
    const webhooks = judgeAdmissionWebhooks(admissionWebhooksOf(inputs), backends, inputs, context);
    const down = unavailableApis(apiServices.items);
    const reported = webhooks.findings.flatMap(({ evidence }) => evidence.webhooks);
    const thirdParties = judgeThirdParties(inputs, reported);
    const atRisk = reported.length + thirdParties.filter(({ severity }) => severity !== "note").length;
    const ofWebhooks =
      atRisk > 0
        ? `${count(atRisk, "webhook")} may stop the update`
        : `none ${webhooks.gaps.some(({ decisive }) => decisive) || validatingWebhooks.shortfall || mutatingWebhooks.shortfall ? "known to be " : ""}in the way`;
    const ofApis =
      down.length > 0
        ? `${count(down.length, "API service")} unavailable`
        : `API services ${apiServices.shortfall ? "not known" : "available"}`;
    return {
      summary: `${ofWebhooks}; ${ofApis}`,
      findings: [...webhooks.findings, ...thirdParties, ...judgeApis(down, backends, inputs, context)],
      gaps: [...gaps, ...webhooks.gaps],
    };
  },
});
