// Splits the plugin at every `import()`, with every library and doc page inside.
import path from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { build, type Metafile, type Plugin, transform } from "esbuild";
import { explainedTopics } from "./topics.ts";

const absentModule = path.resolve("plugin/absent-module.cjs");

export const forNode = { platform: "node", target: "node20", minifyWhitespace: true, minifySyntax: true } as const;

/** client-node is used for kubeconfigs alone. Its generated API clients are a third of the bundle, and slow its start. */
const withoutApiClients: Plugin = {
  name: "without-api-clients",
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\/gen\/index\.js|node-fetch)$/ }, ({ importer }) =>
      /client-node.dist.config\.js$/.test(importer) ? { path: absentModule } : undefined,
    );
  },
};

/** Each chunk is the source of a function of what a CommonJS module is given, under the name that imports it. */
export async function buildChunks(): Promise<{ chunks: Map<string, string>; metafile: Metafile }> {
  // esbuild splits only ES modules. Node 20 can neither cache those nor run them in a binary, so each is converted.
  const { outputFiles, metafile } = await build({
    ...forNode,
    entryPoints: ["src/cli/main.ts"],
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: "dist",
    define: { EXPLAINED_TOPICS: JSON.stringify(explainedTopics()) },
    loader: { ".md": "text" },
    // The binary cannot load modules, so the optional ones that libraries try for must not be asked for.
    alias: {
      "supports-color": absentModule,
      // Its ES module build needs import.meta, which CommonJS lacks.
      openpgp: "./node_modules/openpgp/dist/node/openpgp.min.cjs",
    },
    plugins: [withoutApiClients],
    legalComments: "eof",
    write: false,
    metafile: true,
  });
  const chunks = outputFiles.map(async (file): Promise<[string, string]> => {
    const name = path.basename(file.path);
    const { code } = await transform(file.text, { ...forNode, format: "cjs", supported: { "dynamic-import": false } });
    // A CommonJS library that is imported lazily would otherwise have no named exports.
    const isCommonJs = metafile.inputs[metafile.outputs[`dist/${name}`]?.entryPoint ?? ""]?.format === "cjs";
    const unwrap = isCommonJs ? "module.exports=module.exports.default;" : "";
    return [`./${name}`, `(function(require,module,exports,__filename,__dirname){"use strict";${code}${unwrap}})\n`];
  });
  return { chunks: new Map(await Promise.all(chunks)), metafile };
}

/** V8's bytecode for every function of the chunk, and not only its top level. */
export function codeCacheOf(source: string, filename: string): Buffer {
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  // Restored first, since V8 refuses a cache that was saved under other flags than its own.
  setFlagsFromString("--lazy");
  return script.createCachedData();
}
