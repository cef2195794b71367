// Writes the checksums and the krew manifest of the archives in dist/release/.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { stringify } from "yaml";
import { archiveName, binaryName, platforms, pluginName, releaseFolder, stop, version } from "./names.ts";

function webAddress(value: string): string {
  if (URL.canParse(value) && /^https?:\/\//.test(value)) return value.replace(/\/+$/, "");
  throw new InvalidArgumentError("Give an http or https URL.");
}

const { baseUrl, homepage } = new Command("npm run krew --")
  .requiredOption("--base-url <url>", "where the archives will be served", webAddress)
  .option("--homepage <url>", "the project's page", webAddress)
  .parse()
  .opts<{ baseUrl: string; homepage?: string }>();

const archives = platforms.flatMap((platform) => {
  const name = archiveName(platform);
  const file = path.join(releaseFolder, name);
  if (!existsSync(file)) return [];
  return [{ platform, name, sha256: createHash("sha256").update(readFileSync(file)).digest("hex") }];
});
if (archives.length === 0) stop(`${releaseFolder} has no archive of version ${version}. Run npm run archive first.`);

// krew names its link after the plugin, with "_" for "-": kubectl-upgrade_preflight. With no `files`, it keeps them all.
const manifest = {
  apiVersion: "krew.googlecontainertools.github.com/v1alpha2",
  kind: "Plugin",
  metadata: { name: pluginName },
  spec: {
    version: `v${version}`,
    homepage,
    shortDescription: "Say whether an OpenShift upgrade will finish",
    description: `Says whether an OpenShift upgrade will finish, and if not, where it will stop
and how to fix that. With --watch it stands guard while the upgrade runs.
It only reads, except for --auto-pause, pause, resume and --probe-node.
`,
    caveats: `krew links only the plugin itself. For completion, copy the two *_complete-*
scripts from ~/.krew/store/${pluginName}/v${version}/ to a folder on PATH.
`,
    platforms: archives.map(({ platform, name, sha256 }) => ({
      selector: { matchLabels: platform },
      uri: `${baseUrl}/${name}`,
      sha256,
      bin: binaryName(platform),
    })),
  },
};

const outputs = {
  "checksums.txt": archives.map(({ name, sha256 }) => `${sha256}  ${name}\n`).join(""),
  [`${pluginName}.yaml`]: stringify(manifest, { lineWidth: 0 }),
};
for (const [name, content] of Object.entries(outputs)) {
  writeFileSync(path.join(releaseFolder, name), content);
  console.log(path.join(releaseFolder, name));
}
