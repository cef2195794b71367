import { createHash } from "node:crypto";
import { type PrivateKey, readPrivateKey } from "openpgp";

const toNumber = (bytes: Uint8Array) => BigInt(`0x${Buffer.from(bytes).toString("hex")}`);

function power(base: bigint, exponent: bigint, modulus: bigint): bigint {
  let result = 1n;
  for (const bit of exponent.toString(2)) result = (result * result * (bit === "1" ? base : 1n)) % modulus;
  return result;
}

function packet(tag: number, ...parts: (Uint8Array | number[])[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([0x81 | (tag << 2), body.length >> 8, body.length & 255]), body]);
}

/** A message with an RSA and SHA-256 signature of version 3, which gpg still verifies but no longer makes. */
export async function signV3(secretKey: Buffer, content: string): Promise<Buffer> {
  return v3Signer(await readPrivateKey({ binaryKey: secretKey }))(content);
}

export const v3Signer =
  ({ keyPacket }: PrivateKey) =>
  (content: string): Buffer => {
    const [n, d] = [keyPacket.publicParams.n, keyPacket.privateParams.d];
    const hashed = Buffer.alloc(5);
    hashed.writeUInt32BE(Math.floor(Date.now() / 1000), 1);
    const hash = createHash("sha256").update(content).update(hashed).digest("hex");
    const digestInfo = `003031300d060960864801650304020105000420${hash}`;
    const value = power(
      BigInt(`0x${"0001".padEnd(n.length * 2 - digestInfo.length, "f")}${digestInfo}`),
      toNumber(d),
      toNumber(n),
    );
    const bits = value.toString(2).length;
    const number = Buffer.from(value.toString(16).padStart(Math.ceil(bits / 8) * 2, "0"), "hex");
    const issuer = Buffer.from(keyPacket.getKeyID().toHex(), "hex");
    const [rsa, sha256] = [1, 8];
    return Buffer.concat([
      packet(4, [3, 0, sha256, rsa], issuer, [1]),
      packet(11, Buffer.from("b\0\0\0\0\0"), Buffer.from(content)),
      packet(
        2,
        [3, 5],
        hashed,
        issuer,
        [rsa, sha256],
        Buffer.from(hash.slice(0, 4), "hex"),
        [bits >> 8, bits & 255],
        number,
      ),
    ]);
  };
