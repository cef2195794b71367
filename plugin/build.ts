// Bundles the plugin into dist/, with every library and doc page inside.
import { chmodSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import path from "node:path";
import { build, type Plugin } from "esbuild";
import { noticesFor } from "./notices.ts";

const entry = "dist/kubectl-upgrade_preflight.cjs";
const absentModule = path.resolve("plugin/absent-module.cjs");

/** client-node is used for kubeconfigs alone. Its generated API clients are a third of the bundle, and slow its start. */
const withoutApiClients: Plugin = {
  name: "without-api-clients",
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\/gen\/index\.js|node-fetch)$/ }, ({ importer }) =>
      /client-node.dist.config\.js$/.test(importer) ? { path: absentModule } : undefined,
    );
  },
};

const { outputFiles, metafile } = await build({
  entryPoints: ["src/cli/main.ts"],
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  loader: { ".md": "text" },
  banner: { js: "#!/usr/bin/env node" },
  // The binary cannot load modules, so the optional ones that libraries try for must not be asked for.
  alias: {
    "supports-color": absentModule,
    // Its ES module build needs import.meta, which a CommonJS bundle lacks.
    openpgp: "./node_modules/openpgp/dist/node/openpgp.min.cjs",
  },
  plugins: [withoutApiClients],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "eof",
  write: false,
  metafile: true,
});

// Replaced in one step, so that a run in progress never loads half a file.
const draft = `${entry}.${process.pid}`;
mkdirSync("dist", { recursive: true });
writeFileSync(draft, outputFiles[0]?.contents ?? "");
chmodSync(draft, 0o755);
renameSync(draft, entry);

writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor(Object.keys(metafile.inputs)));
