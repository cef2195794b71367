import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

const preamble = `upgrade-preflight bundles the libraries below, unmodified. To run it with another version of one, such as the
LGPL-licensed openpgp, install that version in a checkout of the source and run npm run binary.`;

/** The licence of every package that has a file in the bundle. */
export function noticesFor(bundledFiles: readonly string[]): string {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    return [
      `${name} ${version} (${license})`,
      ...files.map((file) => readFileSync(path.join(folder, file), "utf8").trim()),
    ].join("\n\n");
  });
  return `${[preamble, ...notices].join(`\n\n${"-".repeat(80)}\n`)}\n`;
}
