import { execFileSync } from "node:child_process";
import { type HttpReply, send } from "./http.ts";
import { createAuthority, type KeyPair } from "./pki.ts";
import { accepts, freePort } from "./ports.ts";
import { buildRelease, digestOf, type Image, type Release, type ReleaseOptions } from "./release-image.ts";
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
  /** Absent without TLS. */
  certificate?: KeyPair;
  /** Builds a release whose components are in `componentRepository`, by default its own, and pushes it whole. */
  pushRelease(repository: string, release: ReleaseOptions, componentRepository?: string): Promise<Release & Pushed>;
  /** Copies a release and its components. It is tagged `VERSION-x86_64`, as a mirrored release is. */
  mirror(release: Release, repository: string, componentRepository?: string): Promise<Pushed>;
  remove(repository: string, kind: "manifests" | "blobs", digest: string): Promise<void>;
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
    const client =
      (repository: string): Call =>
      async (method, path, body, type = "application/octet-stream") => {
        const url = new URL(path, `${tls ? "https" : "http"}://${host}/v2/${repository}/`).href;
        const headers = { ...authorization(repository), "content-type": type };
        const reply = await send(url, { method, ca: ca.cert, headers }, body);
        if (reply.status >= 300) throw new Error(`${method} ${url}: ${reply.status} ${reply.text}`);
        return reply;
      };
    const pushImage: Registry["pushImage"] = async (repository, image, tag = image.digest) => {
      await push(client(repository), image, tag);
      return { digest: image.digest, image: `${host}/${repository}@${image.digest}` };
    };
    const mirror: Registry["mirror"] = async (release, repository, componentRepository = repository) => {
      for (const component of Object.values(release.components)) await pushImage(componentRepository, component);
      return pushImage(repository, release, `${release.version}-x86_64`);
    };
    return {
      host,
      port,
      ca: ca.cert,
      caFile: ca.certFile,
      certificate: serving,
      pushImage,
      mirror,
      async pushRelease(repository, options, componentRepository = repository) {
        const release = buildRelease({ componentRepository: `${host}/${componentRepository}`, ...options });
        return { ...release, ...(await mirror(release, repository, componentRepository)) };
      },
      async remove(repository, kind, digest) {
        await client(repository)("DELETE", `${kind}/${digest}`);
      },
      stop: () => workspace.stop(),
    };
  });
}

type Call = (method: string, path: string, body?: Buffer, type?: string) => Promise<HttpReply>;

async function push(call: Call, image: Image, tag: string): Promise<void> {
  for (const instance of Object.values(image.instances ?? {})) await push(call, instance, instance.digest);
  await Promise.all(
    image.blobs.map(async (blob) => {
      const { headers } = await call("POST", "blobs/uploads/");
      await call("PUT", `${headers.location}&digest=${digestOf(blob)}`, blob);
    }),
  );
  await call("PUT", `manifests/${tag}`, image.manifest, image.mediaType);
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
