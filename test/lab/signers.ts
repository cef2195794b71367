// Signatures made by the real gpg and skopeo.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { run } from "./processes.ts";
import type { Image } from "./release-image.ts";
import { tool } from "./tools.ts";
import { Workspace } from "./workspace.ts";

export function claimFor(digest: string, optional: object = { creator: "lab" }): string {
  const identity = { "docker-reference": "release.invalid/ocp/release:any" };
  const critical = { type: "atomic container signature", image: { "docker-manifest-digest": digest }, identity };
  return JSON.stringify({ critical, optional });
}

export function startGpg() {
  const workspace = new Workspace("gpg");
  const env = { PATH: process.env.PATH, GNUPGHOME: workspace.dir };
  const call = (name: "gpg" | "gpgconf", args: string[], input?: string | Buffer) =>
    execFileSync(tool(name), args, { env, input, stdio: "pipe" });
  const gpg = (args: string[], input?: string | Buffer) => call("gpg", ["--batch", ...args], input);
  // The agent that gpg starts for this folder.
  workspace.onStop(() => call("gpgconf", ["--kill", "gpg-agent"]));
  return {
    gpg,
    newKey(name: string, flags: string[] = [], expiry = "never") {
      const user = `${name}@lab.invalid`;
      gpg([...flags, "--passphrase", "", "--quick-generate-key", user, "rsa2048", "sign", expiry]);
      return {
        user,
        sign: (content: string, more: string[] = []) => gpg([...more, "--local-user", user, "--sign"], content),
      };
    },
    keyring: (...keys: { user: string }[]) => gpg(["--armor", "--export", ...keys.map(({ user }) => user)]).toString(),
    stop: () => workspace.stop(),
  };
}

export async function startSkopeo() {
  const workspace = new Workspace("skopeo");

  workspace.write("default.yaml", { "default-docker": { "use-sigstore-attachments": true } });

  const passphrase = workspace.write("passphrase", "lab");
  let runs = 0;
  function skopeo(args: string[], registriesConf = "", env: Record<string, string> = {}) {
    const conf = workspace.write(`registries-${++runs}.conf`, registriesConf);
    return run([tool("skopeo"), "--registries.d", workspace.dir, "--registries-conf", conf, ...args], {
      env: { HOME: workspace.dir, XDG_RUNTIME_DIR: workspace.dir, ...env },
    });
  }
  async function must(args: string[]) {
    const { code, stderr } = await skopeo(args);
    if (code !== 0) throw new Error(`skopeo ${args.join(" ")}: ${stderr}`);
  }
  const noTlsChecks = ["--src-tls-verify=false", "--dest-tls-verify=false"];
  return {
    skopeo,
    write: workspace.write.bind(workspace),
    async newKey(name: string) {
      const prefix = workspace.path(name);
      await must(["generate-sigstore-key", "--output-prefix", prefix, "--passphrase-file", passphrase]);
      return {
        keyData: readFileSync(`${prefix}.pub`).toString("base64"),
        /** Stores a signature beside an image that is already in `repository`. */
        sign(repository: string, { digest }: Image, identity: string) {
          const place = `docker://${repository}@${digest}`;
          const signing = ["--sign-by-sigstore-private-key", `${prefix}.private`, "--sign-passphrase-file", passphrase];
          return must([
            "--insecure-policy",
            "copy",
            "--all",
            ...noTlsChecks,
            ...signing,
            "--sign-identity",
            identity,
            place,
            place,
          ]);
        },
      };
    },
    copy: (from: string, to: string) =>
      must(["--insecure-policy", "copy", "--preserve-digests", ...noTlsChecks, `docker://${from}`, `docker://${to}`]),
    stop: () => workspace.stop(),
  };
}
