// Turns a pull secret's entry into the Authorization header that one repository wants.
import * as z from "zod";
import { text } from "../../cluster/fields.ts";
import { parseJson } from "../../util/json.ts";
import type { Credential } from "./credentials.ts";
import { ReferralError, RegistryError, refusalIn } from "./refusals.ts";
import { type Request, readSmall, type Transport } from "./transport.ts";

const tokenBody = z.object({ token: text, access_token: text });
const oauthRefusal = z.object({ error: z.enum(["invalid_grant", "invalid_client", "unauthorized_client"]) });

/** The token services that well-known registries keep on another host. */
const tokenHosts = new Map([
  ["registry-1.docker.io", "auth.docker.io"],
  ["registry.gitlab.com", "gitlab.com"],
]);

export interface Session {
  origin: string;
  authorization?: string;
}

export interface Login {
  host: string;
  /** The repository, without its host. */
  path: string;
  credential?: Credential;
}

export async function signIn(login: Login, transport: Transport): Promise<Session> {
  const { origin, challenge } = await ping(`https://${login.host}`, transport);
  if (/^bearer\b/i.test(challenge))
    return { origin, authorization: `Bearer ${await fetchToken(challenge, login, transport)}` };
  return { origin, authorization: /^basic\b/i.test(challenge) ? basicHeader(login.credential) : undefined };
}

/** Every form in which a reply could echo the credential. */
export function secretsOf(credential: Credential | undefined, session?: Session): string[] {
  const { auth = "", identitytoken = "" } = credential ?? {};
  const password = Buffer.from(auth, "base64")
    .toString()
    .replace(/^[^:]*:/, "");
  const token = session?.authorization?.split(" ")[1] ?? "";
  return [token, auth, identitytoken, encodeURIComponent(identitytoken), password].filter(Boolean);
}

function basicHeader(credential: Credential | undefined): string | undefined {
  return credential?.auth ? `Basic ${credential.auth}` : undefined;
}

async function ping(origin: string, transport: Transport): Promise<{ origin: string; challenge: string }> {
  const reply = await transport.request(new URL(`${origin}/v2/`), {}, readSmall).catch((error: unknown) => {
    if (error instanceof ReferralError || !transport.insecure || origin.startsWith("http:")) throw error;
  });
  if (!reply) return ping(origin.replace("https:", "http:"), transport);
  const challenge = reply.headers["www-authenticate"] ?? "";
  // Its challenge could name any token service, and have the credentials sent there.
  if (challenge && reply.redirectedTo)
    throw new RegistryError("unreachable", `it redirects to ${reply.redirectedTo}, which was given no credentials`);
  // Going on without the challenge would turn this fault into a refusal of the pull secret.
  if (reply.status !== 200 && !challenge) throw new RegistryError(...undecided(refusalIn(reply, [])));
  return { origin, challenge };
}

/** Whatever a ping or a token service lacks, it is not the image. */
function undecided({ outcome, message, status }: RegistryError): ConstructorParameters<typeof RegistryError> {
  return [outcome === "missing" ? "unreachable" : outcome, message, status];
}

function isOwnRealm({ hostname, protocol }: URL, host: string, insecure: boolean): boolean {
  const own = [new URL(`https://${host}`).hostname, tokenHosts.get(host)];
  return own.includes(hostname) && (protocol === "https:" || insecure);
}

async function fetchToken(challenge: string, { host, path, credential }: Login, transport: Transport): Promise<string> {
  const parameter = (name: string): string => new RegExp(`\\b${name}="?([^",]*)`, "i").exec(challenge)?.[1] ?? "";
  const realm = URL.canParse(parameter("realm")) ? new URL(parameter("realm")) : undefined;
  if (!realm) throw new RegistryError("unreachable", "its challenge names no token service");
  // Even without credentials: whatever token the other host gave would be handed to this registry.
  if (transport.confined && !isOwnRealm(realm, host, transport.insecure)) throw new ReferralError();
  if (credential && realm.protocol !== "https:" && !transport.insecure)
    throw new RegistryError("unreachable", "its token service has no TLS, so the credentials were not sent");

  const query = { ...(parameter("service") && { service: parameter("service") }), scope: `repository:${path}:pull` };
  let request: Request = { authorization: basicHeader(credential) };
  if (credential?.identitytoken) {
    const grant = { grant_type: "refresh_token", refresh_token: credential.identitytoken };
    request = { form: new URLSearchParams({ ...query, ...grant, client_id: "upgrade-preflight" }) };
  } else {
    for (const [name, value] of Object.entries(query)) realm.searchParams.set(name, value);
  }
  const reply = await transport.request(realm, request, readSmall);
  const body = parseJson(reply.body);
  const issued = reply.status === 200 ? tokenBody.safeParse(body).data : undefined;
  if (issued?.token || issued?.access_token) return issued.token || issued.access_token;

  const denial = [400, 401].includes(reply.status) ? oauthRefusal.safeParse(body).data?.error : undefined;
  const [outcome, message, status] = denial
    ? (["unauthorized", `HTTP ${reply.status}, ${denial}`, reply.status] as const)
    : undecided(refusalIn(reply, secretsOf(credential)));
  throw new RegistryError(outcome, `its token service answered ${message}`, status);
}
