import { randomUUID, sign, X509Certificate } from "node:crypto";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { text } from "node:stream/consumers";
import type { KeyPair } from "./pki.ts";
import { listen } from "./ports.ts";
import type { Workspace } from "./workspace.ts";

export interface Credentials {
  username: string;
  password: string;
  /** What a token service also takes, in an OAuth refresh grant. */
  identityToken?: string;
}

export const basicHeader = ({ username, password }: Credentials) =>
  `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;

export interface TokenService {
  /** The registry's `auth.token` section. */
  config: object;
  issue(scopes: string[]): string;
}

const [issuer, service] = ["lab-tokens", "lab-registry"];

/** Like Quay, it refuses wrong credentials, and gives an anonymous caller a token that allows nothing. */
export async function startTokenService(
  workspace: Workspace,
  credentials: Credentials,
  signer: KeyPair,
  tls?: KeyPair,
): Promise<TokenService> {
  const issue = (scopes: string[]) => signToken(signer, credentials.username, scopes);
  const listener: RequestListener = async (request, response) => {
    const { url = "", method, headers } = request;
    const { authorization } = headers;
    response.setHeader("content-type", "application/json");
    if (method === "POST") {
      const form = new URLSearchParams(await text(request));
      const valid =
        form.get("grant_type") === "refresh_token" && form.get("refresh_token") === credentials.identityToken;
      const body = valid ? { access_token: issue(form.getAll("scope")) } : { error: "invalid_grant" };
      response.writeHead(valid ? 200 : 400).end(JSON.stringify(body));
      return;
    }
    if (authorization && authorization !== basicHeader(credentials)) {
      response.writeHead(401).end(JSON.stringify({ errors: [{ code: "UNAUTHORIZED", message: "wrong credentials" }] }));
      return;
    }
    const scopes = authorization ? new URLSearchParams(url.split("?")[1]).getAll("scope") : [];
    response.end(JSON.stringify({ token: issue(scopes), expires_in: 300 }));
  };
  const server = tls ? createTlsServer({ cert: tls.cert, key: tls.key }, listener) : createServer(listener);
  const realm = `${tls ? "https" : "http"}://127.0.0.1:${await listen(server)}/token`;
  workspace.onStop(() => server.close().closeAllConnections());
  return { config: { realm, service, issuer, rootcertbundle: signer.certFile }, issue };
}

function signToken(signer: KeyPair, subject: string, scopes: string[]): string {
  const now = Math.floor(Date.now() / 1000);
  const access = scopes
    .map((scope) => scope.split(":"))
    .map(([type, name, actions = ""]) => ({ type, name, actions: actions.split(",") }));
  const header = { typ: "JWT", alg: "ES256", x5c: [new X509Certificate(signer.cert).raw.toString("base64")] };
  const claims = {
    iss: issuer,
    aud: service,
    sub: subject,
    iat: now,
    nbf: now - 10,
    exp: now + 300,
    jti: randomUUID(),
    access,
  };
  const signed = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  const signature = sign("sha256", Buffer.from(signed), { key: signer.key, dsaEncoding: "ieee-p1363" });
  return `${signed}.${signature.toString("base64url")}`;
}
