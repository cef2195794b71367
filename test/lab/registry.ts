import { execFileSync } from "node:child_process";
import { send } from "./http.ts";
import { createAuthority } from "./pki.ts";
import { accepts, freePort } from "./ports.ts";
import { buildRelease, digestOf, type Image, type ReleaseOptions } from "./release-image.ts";
import { basicHeader, type Credentials, startTokenService } from "./token-service.ts";
import { tool } from "./tools.ts";
import { Workspace } from "./workspace.ts";

export interface RegistryOptions {
  /** Default true. */
  tls?: boolean;
  basicAuth?: Credentials;
  /** Demands bearer tokens, which a token service gives for these credentials. */
  tokenAuth?: Credentials;
}

export interface Pushed {
  digest: string;
  /** `host/repository@digest` */
  image: string;
}

export interface Registry {
  /** `127.0.0.1:port` */
  host: string;
  port: number;
  /** PEM. The certificate is for 127.0.0.1, localhost and *.lab.test. */
  ca: string;
  caFile: string;
  /** Tags it `VERSION-x86_64`, as a mirrored release is. */
  pushRelease(repository: string, release: ReleaseOptions): Promise<Pushed>;
  pushImage(repository: string, image: Image, tag?: string): Promise<Pushed>;
  stop(): Promise<void>;
}

export async function startRegistry({ tls = true, basicAuth, tokenAuth }: RegistryOptions = {}): Promise<Registry> {
  if (basicAuth && tokenAuth) throw new Error("A registry takes basicAuth or tokenAuth, not both");
  const workspace = new Workspace("registry");
  return workspace.orStop(async () => {
    const ca = createAuthority(workspace);
    const serving = tls ? ca.serverCertificate(["127.0.0.1", "localhost", "*.lab.test"]) : undefined;
    const tokens = tokenAuth && (await startTokenService(workspace, tokenAuth, ca, serving));
    const htpasswd = basicAuth && { realm: "lab", path: workspace.write("htpasswd", htpasswdLine(basicAuth)) };
    const port = await freePort();
    const host = `127.0.0.1:${port}`;
    const config = workspace.write("config.yml", {
      version: "0.1",
      storage: { filesystem: { rootdirectory: workspace.path("data") }, delete: { enabled: true } },
      http: { addr: host, secret: "lab", tls: serving && { certificate: serving.certFile, key: serving.keyFile } },
      auth: htpasswd ? { htpasswd } : tokens && { token: tokens.config },
    });
    workspace.start("registry", [tool("docker-registry"), "serve", config]);
    await workspace.waitFor("the registry", () => accepts(port));

    const authorization = (repository: string) => {
      if (tokens) return { authorization: `Bearer ${tokens.issue([`repository:${repository}:pull,push`])}` };
      return basicAuth ? { authorization: basicHeader(basicAuth) } : {};
    };
    const pushImage: Registry["pushImage"] = async (repository, image, tag = image.digest) => {
      await push(
        `${tls ? "https" : "http"}://${host}/v2/${repository}`,
        ca.cert,
        authorization(repository),
        image,
        tag,
      );
      return { digest: image.digest, image: `${host}/${repository}@${image.digest}` };
    };
    return {
      host,
      port,
      ca: ca.cert,
      caFile: ca.certFile,
      pushImage,
      pushRelease: (repository, release) => pushImage(repository, buildRelease(release), `${release.version}-x86_64`),
      stop: () => workspace.stop(),
    };
  });
}

async function push(repositoryUrl: string, ca: string, auth: object, image: Image, tag: string): Promise<void> {
  const call = async (method: string, url: string, body?: Buffer, type = "application/octet-stream") => {
    const reply = await send(url, { method, ca, headers: { ...auth, "content-type": type } }, body);
    if (reply.status >= 300) throw new Error(`${method} ${url}: ${reply.status} ${reply.text}`);
    return reply;
  };
  for (const blob of image.blobs) {
    const { headers } = await call("POST", `${repositoryUrl}/blobs/uploads/`);
    await call("PUT", `${headers.location}&digest=${digestOf(blob)}`, blob);
  }
  await call("PUT", `${repositoryUrl}/manifests/${tag}`, image.manifest, image.mediaType);
}

/** The registry takes only bcrypt. Node has none, but the C library does, and Perl is the shortest way to it. */
function htpasswdLine({ username, password }: Credentials): string {
  const salt = "$2b$04$upgradepreflightlabsae";
  const hash = execFileSync(tool("perl"), ["-e", "print crypt($ARGV[0], $ARGV[1])", "--", password, salt], {
    encoding: "utf8",
  });
  if (!hash.startsWith("$2b$")) throw new Error("This machine's crypt(3) has no bcrypt, which basicAuth needs");
  return `${username}:${hash}\n`;
}
