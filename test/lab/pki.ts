import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { isIP } from "node:net";
import { tool } from "./tools.ts";
import type { Workspace } from "./workspace.ts";

export interface KeyPair {
  certFile: string;
  keyFile: string;
  /** PEM. */
  cert: string;
  key: string;
}

export interface Authority extends KeyPair {
  /** With no names it has only a common name, `localhost`. */
  serverCertificate(names: readonly string[]): KeyPair;
  clientCertificate(user: string, groups?: readonly string[]): KeyPair;
  intermediate(): Authority;
}

const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];

export function createAuthority(workspace: Workspace, parent?: KeyPair): Authority {
  const issue = (subject: string, extensions: string[], issuer?: KeyPair): KeyPair => {
    const id = randomBytes(8).toString("hex");
    const [certFile, keyFile] = [workspace.path(`${id}.crt`), workspace.path(`${id}.key`)];
    const signer = issuer ? ["-CA", issuer.certFile, "-CAkey", issuer.keyFile] : ["-signkey", keyFile];
    const extfile = workspace.write(`${id}.ext`, extensions.join("\n"));
    const request = openssl(["req", "-new", ...newKey, "-keyout", keyFile, "-subj", subject]);
    openssl(
      ["x509", "-req", ...signer, "-set_serial", `0x${id}`, "-days", "7", "-extfile", extfile, "-out", certFile],
      request,
    );
    return { certFile, keyFile, cert: readFileSync(certFile, "utf8"), key: readFileSync(keyFile, "utf8") };
  };
  // Authorities with one name would shadow each other in a bundle.
  const ca = issue(
    `/CN=lab-ca-${randomBytes(4).toString("hex")}`,
    ["basicConstraints=critical,CA:TRUE", "keyUsage=critical,keyCertSign,digitalSignature"],
    parent,
  );
  return {
    ...ca,
    intermediate: () => createAuthority(workspace, ca),
    serverCertificate(names) {
      if (names.length === 0) return issue("/CN=localhost", ["extendedKeyUsage=serverAuth"], ca);
      const alternatives = names.map((name) => `${isIP(name) ? "IP" : "DNS"}:${name}`).join(",");
      return issue("/CN=lab-server", [`subjectAltName=${alternatives}`, "extendedKeyUsage=serverAuth"], ca);
    },
    clientCertificate(user, groups = []) {
      const subject = [...groups.map((group) => `O=${group}`), `CN=${user}`];
      return issue(
        subject.map((part) => `/${part.replace(/[/+\\]/g, "\\$&")}`).join(""),
        ["extendedKeyUsage=clientAuth"],
        ca,
      );
    },
  };
}

/** A server's certificate from an intermediate, as companies issue them. `served` is what that server sends. */
export function createChain(workspace: Workspace, names: readonly string[]) {
  const root = createAuthority(workspace);
  const intermediate = root.intermediate();
  const leaf = intermediate.serverCertificate(names);
  const served = { ...leaf, cert: leaf.cert + intermediate.cert };
  return { root, intermediate, leaf, served, sibling: root.intermediate() };
}

function openssl(args: string[], input?: Buffer): Buffer {
  return execFileSync(tool("openssl"), args, { input, stdio: "pipe" });
}
