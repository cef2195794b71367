import type { Csr } from "../../src/cluster/inputs/machines.ts";
import { minutesSince, nameOf } from "../../src/cluster/meta.ts";
import type { Inputs } from "../../src/cluster/snapshot.ts";
import { type Context, ref, wholeMinutes } from "../../src/engine/check.ts";
import { manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";
import { groupBy } from "../../src/util/collections.ts";
import { duration } from "../../src/util/wording.ts";
import type { Found } from "./codes.ts";

const signers = new Map([
  [
    "kubernetes.io/kube-apiserver-client-kubelet",
    { use: "client", effect: "Without it the node cannot join, or drops out when its present one expires." },
  ],
  [
    "kubernetes.io/kubelet-serving",
    { use: "serving", effect: "Without it the node's logs, metrics and disk stats cannot be read." },
  ],
]);

/** The approver takes seconds, or a few minutes for a machine that is still being linked to its node. */
const approvalMinutes = 5;

export function pendingCertificates({ csrs }: Pick<Inputs, "csrs">, { now }: Context): Found[] {
  const requests = csrs.items
    .filter(({ spec }) => signers.has(spec.signerName))
    .sort((a, b) => b.metadata.creationTimestamp.localeCompare(a.metadata.creationTimestamp));
  const byNode = groupBy(requests, (request) => `${request.spec.signerName} ${nodeOf(request) ?? nameOf(request)}`);
  return [...byNode.values()].flatMap((own): Found[] => {
    // A waiting kubelet asks again every quarter of an hour, and its older requests stay pending once one is granted.
    const granted = own.findIndex(({ status }) => status.conditions.some(({ type }) => type === "Approved"));
    const pending = own
      .slice(0, granted < 0 ? undefined : granted)
      .filter(({ status }) => status.conditions.length === 0);
    const [newest] = pending;
    const signer = newest && signers.get(newest.spec.signerName);
    if (!signer) return [];
    const { signerName } = newest.spec;
    const node = nodeOf(newest);
    const minutes = minutesSince(pending.at(-1)?.metadata.creationTimestamp, now);
    const refs = pending.map((request) => ref("CertificateSigningRequest", request));
    return [
      {
        code: "machines/certificate-pending",
        qualifier: signer.use,
        links: signer.use === "client" ? { shows: ["client-csr-pending"] } : {},
        severity: minutes < approvalMinutes ? "note" : "warning",
        // The node comes first, since the CSRs' names keep changing.
        objects: node ? [{ kind: "Node", name: node }, ...refs] : [ref("CertificateSigningRequest", newest)],
        message: `${node ?? "A node"} has waited ${duration(minutes)} for the CSR of its ${signer.use} certificate to be approved. ${signer.effect}`,
        remedy: [
          manual("Check that the CSR is from a machine of yours, then", oc`adm certificate approve ${nameOf(newest)}`),
        ],
        evidence: { node: node ?? null, signer: signerName, requests: pending.length, minutes: wholeMinutes(minutes) },
      },
    ];
  });
}

const nodeUser = "system:node:";

/** A node that has no credentials asks as the bootstrapper, and is named only in its request's subject. */
function nodeOf({ spec }: Csr): string | undefined {
  if (spec.username.startsWith(nodeUser)) return spec.username.slice(nodeUser.length);
  const pem = Buffer.from(spec.request, "base64").toString();
  const der = Buffer.from(pem.replace(/-----[^-]+-----/g, ""), "base64");
  const start = der.indexOf(nodeUser);
  // In DER a string follows its length, which ends in one byte for any node's name.
  return start > 0
    ? der.toString("utf8", start + nodeUser.length, start + (der[start - 1] ?? 0)) || undefined
    : undefined;
}
