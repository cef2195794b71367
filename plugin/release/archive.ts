// Packs this machine's binary for a release. krew refuses links in an archive, so the other names are scripts.
import { createWriteStream, existsSync, mkdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import tar from "tar-stream";
import { archiveName, binaryName, releaseFolder, stop, thisPlatform } from "./names.ts";

const binary = binaryName(thisPlatform);

/** Completion takes the plugin from PATH, as its caller does, so that it can be copied or linked anywhere. */
const scripts: Record<string, string> =
  thisPlatform.os === "windows"
    ? {
        "kubectl-upgrade-preflight.cmd": `@"%~dp0${binary}" %*\r\n`,
        "kubectl_complete-upgrade_preflight.cmd": `@${binary} __complete %*\r\n`,
        "oc_complete-upgrade_preflight.cmd": `@${binary} __complete %*\r\n`,
      }
    : {
        "kubectl-upgrade-preflight": `#!/bin/sh\nexec "\${0%/*}/${binary}" "$@"\n`,
        "kubectl_complete-upgrade_preflight": `#!/bin/sh\nexec ${binary} __complete "$@"\n`,
        "oc_complete-upgrade_preflight": `#!/bin/sh\nexec ${binary} __complete "$@"\n`,
      };

/** The binary is a copy of Node, whose licence covers V8, OpenSSL and the rest of it. */
function nodeLicence(): string {
  const beside = ["../LICENSE", "LICENSE"].map((file) => path.join(path.dirname(process.execPath), file));
  const candidates = process.env.NODE_LICENSE
    ? [process.env.NODE_LICENSE]
    : [...beside, "/usr/share/doc/nodejs/LICENSE"];
  return (
    candidates.find(existsSync) ??
    stop(`Node's licence must go with the binary, and is not at ${candidates.join(" or ")}. Name it in NODE_LICENSE.`)
  );
}

const texts = {
  LICENSE: "LICENSE",
  "NODE-LICENSE.txt": nodeLicence(),
  "THIRD-PARTY-NOTICES.txt": "dist/THIRD-PARTY-NOTICES.txt",
};

const archive = tar.pack();
archive.entry({ name: binary, mode: 0o755 }, readFileSync(path.join("dist", binary)));
for (const [name, script] of Object.entries(scripts)) archive.entry({ name, mode: 0o755 }, script);
for (const [name, file] of Object.entries(texts)) archive.entry({ name, mode: 0o644 }, readFileSync(file));
archive.finalize();

const file = path.join(releaseFolder, archiveName(thisPlatform));
mkdirSync(releaseFolder, { recursive: true });
await pipeline(archive, createGzip(), createWriteStream(file));
console.log(file);
