// Looks for the release's GPG signature where the cluster-version operator will: in ConfigMaps, then in stores.
import type { GpgProof, SignatureVerdict } from "../../cluster/inputs/payload.ts";
import { managedNamespace } from "../../cluster/inputs/signatures.ts";
import type { ImageReference } from "../../platform/release/image-reference.ts";
import { isShownReachable, mirrorsReleases, type Routing } from "../../platform/release/pull-route.ts";
import { excerpt } from "../../util/wording.ts";
import type { Network } from "./network.ts";
import { answerOf, confirmed, RegistryError } from "./refusals.ts";
import type { Store, Verification } from "./signature-settings.ts";
import { bestOf } from "./signed-claim.ts";
import { readSmall } from "./transport.ts";

const maxSignaturesInStore = 9;

/** A signature and where it was, or why a place was not read. */
type Found = { place: string; signature: Buffer } | { unread: string };

/** `routing` is undefined if it was not read, and `network` if nothing may be asked. */
export async function proveSignature(
  release: ImageReference,
  verification: Verification,
  routing: Routing | undefined,
  network: Network | undefined,
): Promise<GpgProof> {
  const counts = ({ url, chosen }: Store): boolean =>
    chosen || !routing || !mirrorsReleases(release, routing) || isShownReachable(url, routing);
  const stores = verification.stores.filter(counts);
  const searched = [`the ConfigMaps in ${managedNamespace}`];
  const proof = (verdict: SignatureVerdict): GpgProof => ({
    ...verdict,
    searched,
    storesLeftOut: verification.stores.filter((store) => !counts(store)).map(storeName),
    waived: verification.waived,
  });

  const { keyrings } = verification;
  if (!keyrings) return { ...proof({ outcome: "missing", detail: "" }), searched: [], noKeys: true };
  if (!release.digest) return proof({ outcome: "unknown", detail: "it is named by tag, and only a digest is signed" });

  async function* search(digest: string): AsyncGenerator<Found> {
    const prefix = digest.replace(":", "-");
    for (const { metadata, binaryData } of verification.maps)
      for (const [key, value] of Object.entries(binaryData))
        if (key.startsWith(prefix))
          yield { place: `ConfigMap ${metadata.name}`, signature: Buffer.from(value, "base64") };
    if (verification.mapsUnread) yield { unread: verification.mapsUnread };
    for (const store of stores) {
      searched.push(storeName(store));
      if (network && routing) yield* inStore(store, digest, network);
      else yield { unread: `${storeName(store)} was not asked` };
    }
  }

  const { readKeyring, judgeSignature } = await import("./gpg.ts");
  const signers = await Promise.all(
    keyrings.map(async ({ name, armored }) => ({
      name,
      keyring: await readKeyring(armored),
      verdicts: [] as SignatureVerdict[],
    })),
  );
  if (signers.length === 0 || signers.some(({ keyring }) => !keyring))
    return proof({ outcome: "unknown", detail: "the keys in ConfigMap release-verification cannot be read" });

  // Every keyring must have signed.
  const unsatisfied = (): typeof signers => signers.filter(({ verdicts }) => bestOf(verdicts).outcome !== "verified");
  for await (const found of search(release.digest)) {
    for (const { name, keyring = [], verdicts } of unsatisfied()) {
      if ("unread" in found) {
        verdicts.push({ outcome: "unknown", detail: found.unread });
        continue;
      }
      const { outcome, detail } = await judgeSignature(found.signature, keyring, release.digest, verification.now);
      const lacking = outcome === "wrong-key" ? `, which ${excerpt(name)} does not vouch for` : "";
      verdicts.push({ outcome, detail: `in ${found.place}, ${detail}${lacking}` });
    }
    if (unsatisfied().length === 0) return proof({ outcome: "verified", detail: "" });
  }
  const verdicts = unsatisfied().map((signer) => bestOf(signer.verdicts));
  return proof(verdicts.find(({ outcome }) => outcome !== "unknown") ?? bestOf(verdicts));
}

function storeName({ url }: Store): string {
  return (url.host ? `${url.origin}${url.pathname}` : url.href).replace(/\/$/, "");
}

async function* inStore(store: Store, digest: string, network: Network): AsyncGenerator<Found> {
  const place = storeName(store);
  const fetchSignature = async (number: number): Promise<Buffer> => {
    if (!/^https?:$/.test(store.url.protocol)) throw new Error("only the cluster can read it");
    const url = new URL(store.url);
    url.pathname = `${url.pathname.replace(/\/$/, "")}/${digest.replace(":", "=")}/signature-${number}`;
    const { status, body } = await network.transport().request(url, {}, readSmall);
    // An OpenPGP packet begins with its top bit set, which a proxy's page does not.
    if (status === 200 && (body[0] ?? 0) >= 0x80) return body;
    const detail = status === 200 ? "it answered with something other than a signature" : `HTTP ${status}`;
    throw new RegistryError(status === 404 ? "missing" : "unreachable", detail, status);
  };
  try {
    for (let number = 1; number <= maxSignaturesInStore; number++)
      yield { place, signature: await confirmed(() => fetchSignature(number)) };
  } catch (error) {
    const { outcome, detail } = answerOf(error);
    const hint =
      outcome === "untrusted" && store.namesCA
        ? ". The cluster never reads a store's ca: add it to the trustedCA of Proxy cluster"
        : "";
    if (outcome !== "missing") yield { unread: `${place} gave this machine no usable answer (${detail})${hint}` };
  }
}
