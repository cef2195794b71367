// Verifies the sigstore signatures that are stored beside an image, as a node's runtime does.
import { createPublicKey, type KeyObject, verify } from "node:crypto";
import type { SignatureVerdict } from "../../cluster/inputs/payload.ts";
import type { ImagePolicy } from "../../cluster/inputs/signatures.ts";
import { acceptsIdentity, type Requirement } from "../../platform/release/image-policies.ts";
import type { ImageReference } from "../../platform/release/image-reference.ts";
import type { Located } from "./image.ts";
import { answerOf } from "./refusals.ts";
import type { Repository } from "./repository.ts";
import { bestOf, judgeClaim } from "./signed-claim.ts";

const signatureAnnotation = "dev.cosignproject.cosign/signature";

interface Attachment {
  payload: Buffer;
  signature: Buffer;
}

/** Adds a verdict to the proof for each policy and instance. Of a list, it is the instance that must be signed. */
export async function checkSigstore(
  { proof, repository, instances }: Located,
  image: ImageReference,
  requirements: readonly Requirement[],
): Promise<void> {
  if (!repository || requirements.length === 0) return;
  for (const { digest } of instances.map(({ manifest }) => manifest)) {
    const attachments = await attachmentsOf(repository, digest);
    for (const { policy, fromTarget } of requirements) {
      const verdicts = attachments.map((found) => ("outcome" in found ? found : judge(found, policy, image, digest)));
      proof.sigstore.push({ ...bestOf(verdicts), policy: policy.metadata.name, fromTarget, digest });
    }
  }
}

async function attachmentsOf(repository: Repository, digest: string): Promise<(Attachment | SignatureVerdict)[]> {
  const unread = (error: unknown): SignatureVerdict => {
    const { outcome, detail } = answerOf(error);
    return { outcome: outcome === "missing" ? outcome : "unknown", detail };
  };
  try {
    const { layers } = await repository.manifest(`${digest.replace(":", "-")}.sig`);
    return await Promise.all(
      layers.flatMap(({ digest: blob, annotations: { [signatureAnnotation]: encoded } }) =>
        encoded
          ? repository
              .smallBlob(blob)
              .then((payload) => ({ payload, signature: Buffer.from(encoded, "base64") }), unread)
          : [],
      ),
    );
  } catch (error) {
    return [unread(error)];
  }
}

function judge(attachment: Attachment, policy: ImagePolicy, image: ImageReference, digest: string): SignatureVerdict {
  const { policyType, publicKey } = policy.spec.policy.rootOfTrust;
  if (policyType !== "PublicKey")
    return { outcome: "unknown", detail: "it is signed, but only a policy of type PublicKey is verified here" };
  const key = keyIn(publicKey.keyData);
  if (!key) return { outcome: "unknown", detail: "the policy's keyData is not a public key" };
  if (!verify(key.asymmetricKeyType === "ed25519" ? null : "sha256", attachment.payload, key, attachment.signature))
    return { outcome: "wrong-key", detail: "another key made it, or it was altered" };
  const verdict = judgeClaim(attachment.payload, "cosign container image signature", digest, (name) =>
    acceptsIdentity(policy, image, name),
  );
  return verdict.outcome === "verified" && publicKey.rekorKeyData
    ? { outcome: "unknown", detail: "the key matches, but the Rekor entry that the policy wants is not verified here" }
    : verdict;
}

function keyIn(keyData: string): KeyObject | undefined {
  try {
    const key = createPublicKey(Buffer.from(keyData, "base64"));
    return ["rsa", "ec", "ed25519"].includes(key.asymmetricKeyType ?? "") ? key : undefined;
  } catch {
    return undefined;
  }
}
