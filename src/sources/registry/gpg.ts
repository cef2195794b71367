// Judges one OpenPGP message as the cluster-version operator does. The library is large: import this file lazily.
import { createPublicKey, verify } from "node:crypto";
import * as openpgp from "openpgp";
import type { SignatureVerdict } from "../../cluster/inputs/payload.ts";
import { messageOf } from "../../util/errors.ts";
import { excerpt } from "../../util/wording.ts";
import { judgeClaim } from "./signed-claim.ts";

export type Keyring = openpgp.Key[];

// The cluster has no list of weak algorithms, so refusing one here would be a false alarm.
const config: openpgp.PartialConfig = {
  rejectMessageHashAlgorithms: new Set(),
  rejectPublicKeyAlgorithms: new Set(),
  minRSABits: 0,
  allowMissingKeyFlags: true,
  maxDecompressedMessageSize: 1e6,
};

/** Undefined if the text holds no keys. */
export function readKeyring(armoredKeys: string): Promise<Keyring | undefined> {
  return openpgp.readKeys({ armoredKeys, config }).catch(() => undefined);
}

export async function judgeSignature(
  signature: Uint8Array,
  keyring: Keyring,
  digest: string,
  now: number,
): Promise<SignatureVerdict> {
  try {
    const message = await openpgp.readMessage({ binaryMessage: signature, config });
    const { packets } = message.unwrapCompressed();
    await readTrailingPackets(packets);
    const content = message.getLiteralData();
    const packet = packets.find(isSignature);
    if (!packet || !(content instanceof Uint8Array)) return { outcome: "invalid", detail: "it is not signed" };
    if (packets.filter((found) => found instanceof openpgp.OnePassSignaturePacket).length !== 1)
      return { outcome: "invalid", detail: "it is not a message with a single one-pass signature" };

    const signer = packet instanceof openpgp.SignaturePacket ? packet.issuerKeyID?.toHex() : issuerOfV3(packet.write());
    const key = keyring.flatMap((entry) => entry.getKeys()).find((found) => found.getKeyID().toHex() === signer);
    if (!key) return { outcome: "wrong-key", detail: `it was made by key ${signer?.toUpperCase()}` };

    if (packet instanceof openpgp.SignaturePacket) {
      if (Number(packet.getExpirationTime()) < now) return { outcome: "invalid", detail: "it has expired" };
      // With no date, since the cluster minds neither a key's expiry nor a signature from the future.
      const failure = await openpgp
        .verify({ message, verificationKeys: keyring, expectSigned: true, date: null, config })
        .then(() => "", messageOf);
      if (/digest did not match|verification failed/.test(failure)) return altered;
      if (/revoked/.test(failure)) return { outcome: "wrong-key", detail: "it was made by a revoked key" };
      // The library is stricter about keys than the cluster is.
      if (failure) return { outcome: "unknown", detail: `it cannot be verified here (${excerpt(failure)})` };
    } else {
      const verdict = judgeV3(packet.write(), content, key.keyPacket.publicParams);
      if (verdict) return verdict;
    }
    return judgeClaim(content, "atomic container signature", digest);
  } catch {
    return altered;
  }
}

function isSignature(packet: openpgp.AnyPacket): boolean {
  return (
    packet instanceof openpgp.SignaturePacket || ("tag" in packet && packet.tag === openpgp.enums.packet.signature)
  );
}

/** The library stops parsing at the content, and holds back the packets after it, the signature among them. */
async function readTrailingPackets(packets: openpgp.AnyPacket[] & { stream?: ReadableStream | null }): Promise<void> {
  const reader = packets.stream?.getReader();
  packets.stream = null;
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) packets.push(next.value);
}

const altered: SignatureVerdict = { outcome: "invalid", detail: "it is damaged, or was altered after signing" };

// Red Hat has signed releases with version 3 packets (RFC 4880, 5.2.2), which the cluster accepts and the
// library leaves unparsed. Their fields lie at fixed offsets.
const v3 = { hashed: [2, 7], issuer: [7, 15], hashAlgorithm: 16, value: 21 } as const;
const v3Hashes: Readonly<Record<number, string>> = { 2: "sha1", 8: "sha256", 9: "sha384", 10: "sha512", 11: "sha224" };

function issuerOfV3(packet: Uint8Array): string {
  if (packet[0] !== 3) throw new Error("not a version 3 signature");
  return Buffer.from(packet.subarray(...v3.issuer)).toString("hex");
}

/** Undefined if the signature is good. */
function judgeV3(packet: Uint8Array, content: Uint8Array, key: object): SignatureVerdict | undefined {
  const hash = v3Hashes[packet[v3.hashAlgorithm] ?? 0];
  if (!hash || !("n" in key && key.n instanceof Uint8Array && "e" in key && key.e instanceof Uint8Array))
    return { outcome: "unknown", detail: "its version 3 signature uses an algorithm that is not verified here" };
  const [n, e] = [key.n, key.e].map((number) => Buffer.from(number).toString("base64url"));
  // OpenPGP drops a number's leading zeros, and OpenSSL wants them.
  const value = Buffer.concat([Buffer.alloc(key.n.length), packet.subarray(v3.value)]).subarray(-key.n.length);
  const signed = Buffer.concat([content, packet.subarray(...v3.hashed)]);
  return verify(hash, signed, createPublicKey({ key: { kty: "RSA", n, e }, format: "jwk" }), value)
    ? undefined
    : altered;
}
