// Whom TLS trusts, by Go's rules: oc, the cluster-version operator and CRI-O all follow them.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import tls, { type ConnectionOptions, type SecureContextOptions } from "node:tls";

export type Trust = Required<Pick<ConnectionOptions, "secureContext" | "checkServerIdentity">>;

/** Any certificate in `bundles` is an anchor, be it an intermediate or the server's own. */
export function trustIn(bundles: readonly string[], client?: Pick<SecureContextOptions, "cert" | "key">): Trust {
  // One by one, since Node drops all that follows a damaged one. A system's store also holds each twice.
  const ca = new Set(
    bundles.flatMap((pem) => pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []),
  );
  return {
    secureContext: tls.createSecureContext({ ...client, ca: [...ca], allowPartialTrustChain: true }),
    // Go never takes the common name for a host name.
    checkServerIdentity: (host, certificate) =>
      tls.checkServerIdentity(host, { ...certificate, subject: { ...certificate.subject, CN: "" } }),
  };
}

/** From Go's crypto/x509/root_linux.go. The first file that exists counts, and every folder. */
const usualFiles = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const usualFolders = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

/** This machine's roots, as PEM bundles, with those that the user has given to Node. */
export function systemRoots(env: NodeJS.ProcessEnv): string[] {
  const own = ["darwin", "win32"].includes(process.platform) ? platformRoots() : unixRoots(env);
  return [...own, ...(env.NODE_EXTRA_CA_CERTS ? textOf(env.NODE_EXTRA_CA_CERTS) : [])];
}

function unixRoots({ SSL_CERT_FILE: file, SSL_CERT_DIR: folders }: NodeJS.ProcessEnv): string[] {
  const inFolders = (folders ? folders.split(":") : usualFolders).flatMap((folder) =>
    orNothing(() => readdirSync(folder)).flatMap((name) => textOf(path.join(folder, name))),
  );
  const roots = [...(file ? [file] : usualFiles).flatMap(textOf).slice(0, 1), ...inFolders];
  // A slim image has Node and no store.
  return roots.length > 0 || file || folders ? roots : [...tls.rootCertificates];
}

/** There Go asks the operating system, whose store Node can list from 22.15. */
function platformRoots(): string[] {
  const newer: typeof tls & { getCACertificates?(store: "system"): string[] } = tls;
  return [...tls.rootCertificates, ...(newer.getCACertificates?.("system") ?? [])];
}

function textOf(file: string): string[] {
  return orNothing(() => [readFileSync(file, "utf8")]);
}

function orNothing(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
