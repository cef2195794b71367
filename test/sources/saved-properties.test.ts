// Seeded properties and a short fuzz run of the readers. `npm run fuzz:dumps` runs far more cases, on a new seed.
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import jsYaml from "js-yaml";
import { describe, expect, it } from "vitest";
import { Meter } from "../../src/sources/saved/limits.ts";
import { JsonSplitter } from "../../src/sources/saved/text/json.ts";
import { YamlSplitter } from "../../src/sources/saved/text/yaml.ts";
import { UserError } from "../../src/util/errors.ts";
import { Cluster } from "../fixtures/cluster.ts";
import {
  absencesOf,
  bytesOf,
  gatherExtraTree,
  hasXz,
  insightsTree,
  inspectTree,
  judgeFrom,
  kubeletsOf,
  listOf,
  served,
  tarOf,
  xzOf,
  yamlOf,
  zipOf,
} from "../fixtures/dumps.ts";
import { local } from "../fixtures/placement.ts";

const longRun = Number(process.env.FUZZ_RUNS);
const settings = (numRuns) => (longRun ? { numRuns: longRun } : { numRuns, seed: 7 });
const timeout = longRun ? 0 : undefined;
const check = (numRuns, ...parts) => fc.assert(fc.asyncProperty(...parts), settings(numRuns));

/** A report, or the one line of a refusal. Anything else is a crash. */
async function outcomeOf(paths, options) {
  try {
    return await judgeFrom(paths, options);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    expect(error.message).toMatch(/^.+\. .+$/);
    return { verdict: "refused" };
  }
}

function healthy() {
  const cluster = new Cluster();
  cluster.addApp("web/front", ["worker-0", "worker-1"], { budget: { maxUnavailable: 1 } });
  return cluster;
}

/** Each gives the one object that stands between its cluster and "ready". */
const faults = {
  version: (cluster) => cluster.set(cluster.version, "Failing", "True", { message: "It fails" }),
  operator: (cluster) => cluster.set(cluster.operator("network"), "Degraded", "True"),
  node: (cluster) => cluster.set(cluster.node("worker-2"), "DiskPressure", "True"),
  pool: (cluster) => cluster.set(cluster.pool("worker"), "NodeDegraded", "True", { message: "A node is degraded" }),
  etcd: (cluster) =>
    cluster.set(cluster.get("Etcd", "cluster"), "EtcdMembersAvailable", "True", {
      message: "2 of 3 members are available, master-1 is unhealthy",
    }),
  budget: (cluster) => cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 } }).budget,
  volume(cluster) {
    const { pods } = cluster.addApp("shop/db", ["worker-2", "worker-2"], { budget: { maxUnavailable: 1 } });
    for (const pod of pods) local(cluster, pod);
    return cluster.get("PersistentVolume", "pv-db-0");
  },
};

function blocked(name) {
  const cluster = healthy();
  const culprit = faults[name](cluster);
  served(cluster);
  const peers = [...cluster.all(culprit.kind).filter((object) => object !== culprit), culprit];
  const others = listOf(cluster.objects.filter(({ kind }) => kind !== culprit.kind));
  const rest = [JSON.stringify(others), absencesOf(cluster), kubeletsOf(cluster)].join("\n");
  return { cluster, culprit, peers, rest };
}

const typedList = (items) => ({ kind: `${items[0].kind}List`, apiVersion: items[0].apiVersion, metadata: {}, items });
const forms = {
  "a YAML list": (items) => yamlOf(listOf(items)),
  "a JSON list": (items) => JSON.stringify(listOf(items), null, 4),
  "the API's list": (items) => JSON.stringify(typedList(items)),
  "YAML documents": (items) => items.map(yamlOf).join("---\n"),
  "appended YAML": (items) => items.map(yamlOf).join(""),
  "JSON values": (items) => items.map((item) => JSON.stringify(item)).join("\n"),
};

const anyFault = fc.constantFrom(...Object.keys(faults));
const anyForm = fc.constantFrom(...Object.keys(forms));
const fraction = fc.noBias(fc.integer({ min: 0, max: 2 ** 20 - 1 })).map((value) => value / 2 ** 20);
const chunkBytes = fc.constantFrom(7, 509, 2 ** 16);

it("starts from clusters that are ready but for one object", async () => {
  const cluster = served(healthy());
  const whole = [forms["a JSON list"](cluster.objects), absencesOf(cluster), kubeletsOf(cluster)].join("\n");
  expect((await judgeFrom({ whole })).verdict).toBe("ready");
  for (const name of Object.keys(faults)) {
    const { peers, rest } = blocked(name);
    expect([name, (await judgeFrom({ rest, state: forms["YAML documents"](peers) })).verdict]).toEqual([
      name,
      "blocked",
    ]);
  }
});

describe("a file that is cut off", { timeout }, () => {
  it.each(Object.keys(faults))("at any line of the %s at fault never gives ready", async (name) => {
    const { culprit, peers, rest } = blocked(name);
    const before = peers.slice(0, -1).map((peer) => `${yamlOf(peer)}---\n`);
    const lines = yamlOf(culprit).split(/(?<=\n)/);
    for (let kept = 1; kept < lines.length; kept++) {
      const state = [...before, ...lines.slice(0, kept)].join("");
      expect([state, (await outcomeOf({ rest, state })).verdict]).not.toEqual([state, "ready"]);
    }
  });

  it("at any byte inside an object never gives ready", () =>
    check(120, anyFault, anyForm, fraction, async (name, form, where) => {
      const { peers, rest } = blocked(name);
      const whole = forms[form](peers);
      const state = whole.slice(0, Math.floor(where * whole.length));
      const { verdict } = await outcomeOf({ rest, state });
      // Nothing tells a file that ends with a whole object, in all that is read of it, from one that was saved so.
      const isList = form.includes("list");
      if (!isList && verdict === "ready") {
        const count = peers.findIndex((_, index) => forms[form](peers.slice(0, index + 1)).length + 4 >= state.length);
        const shorter = forms[form](peers.slice(0, count + 1));
        expect((await outcomeOf({ rest, state: shorter })).verdict).toBe("ready");
      } else expect(verdict).not.toBe("ready");
    }));
});

const packers = {
  tar: tarOf,
  "tar.gz": async (tree) => gzipSync(await tarOf(tree)),
  zip: zipOf,
  ...(hasXz && { "tar.xz": async (tree) => xzOf(await tarOf(tree)) }),
};
const anyPacker = fc.constantFrom(...Object.keys(packers));

describe("an archive", { timeout }, async () => {
  // Without its last file, this cluster would be ready.
  const { culprit, peers, rest } = blocked("budget");
  const tree = { "rest.json": rest, "a.yaml": peers.slice(0, -1).map(yamlOf).join("---\n"), "b.yaml": yamlOf(culprit) };
  const packed = {};
  for (const [name, pack] of Object.entries(packers)) packed[name] = await pack(tree);

  it("that is cut off never gives ready, even between two files", () =>
    check(80, anyPacker, fraction, fc.boolean(), async (packer, where, atBlock) => {
      const length = Math.floor(where * packed[packer].length);
      const dump = packed[packer].subarray(0, atBlock ? length - (length % 512) : length);
      expect((await outcomeOf({ dump })).verdict).not.toBe("ready");
    }));

  it("that is damaged never gives ready, if it has a checksum", () =>
    check(120, anyPacker, fraction, fc.integer({ min: 1, max: 255 }), async (packer, where, flip) => {
      const dump = Buffer.from(packed[packer]);
      dump[Math.floor(where * dump.length)] ^= flip;
      const { verdict } = await outcomeOf({ dump });
      if (packer !== "tar") expect(verdict).not.toBe("ready");
    }));
});

const habits = {
  "a prompt": (text) => `[me@bastion ~]$ oc get all -o yaml\n${text}`,
  "a PowerShell prompt": (text) => `PS C:\\Users\\me> oc get all -o json\n${text}`,
  "a prompt below": (text) => `${text}\nme@bastion:~$ `,
  "a warning": (text) => `Warning: apps.openshift.io/v1 DeploymentConfig is deprecated in v4.14+\n${text}`,
  "a log line": (text) => `I0302 09:00:00.1  71 request.go:697] Waited for 1.1s, request: GET:https://x/y\n${text}`,
  "a code fence": (text) => `\`\`\`yaml\n${text}\n\`\`\`\n`,
  "blank lines": (text) => `\n\n${text}\n\n`,
  "no last line break": (text) => text.trimEnd(),
};
const encodings = {
  "UTF-8": (text) => Buffer.from(text),
  "with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "big-endian": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  gzip: (text) => gzipSync(text),
};

it("gives one report however people save a file", { timeout }, async () => {
  const { cluster, rest } = blocked("budget");
  const peers = cluster.all("PodDisruptionBudget");
  const expected = await judgeFrom({ rest, state: forms["a JSON list"](peers) });
  await check(
    80,
    anyForm,
    fc.subarray(Object.keys(habits)),
    fc.constantFrom("\n", "\r\n"),
    fc.constantFrom(...Object.keys(encodings)),
    fc.constantFrom("STATE.YAML", "state.Json", "state", "state.txt"),
    chunkBytes,
    async (form, chosen, lineEnd, encoding, name, size) => {
      const text = chosen.reduce((so, habit) => habits[habit](so), forms[form](peers)).replaceAll("\n", lineEnd);
      const folder = { tree: { [name]: encodings[encoding](text) } };
      expect(await judgeFrom({ rest, folder }, { chunkBytes: Math.max(size, 61) })).toEqual(expected);
    },
  );
});

describe("a splitter", { timeout }, () => {
  const value = fc.dictionary(fc.string({ unit: "grapheme", maxLength: 8 }), fc.jsonValue({ maxDepth: 3 }), {
    maxKeys: 4,
  });
  const lists = fc.array(fc.array(value, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 });
  function split(Splitter, text, size) {
    const [documents, items] = [[], []];
    const sink = {
      item: (item) => items.push(item),
      document: (document) => documents.push({ ...document, items: [...items.splice(0), ...(document.items ?? [])] }),
    };
    const splitter = new Splitter("file", sink, new Meter(), 1);
    for (let at = 0; at < text.length; at += size) splitter.write(text.slice(at, at + size));
    splitter.end();
    return JSON.stringify(documents);
  }

  it("of JSON gives what JSON.parse gives, wherever the chunks end", () =>
    check(150, lists, fc.integer({ min: 1, max: 40 }), fc.nat(2), async (all, size, indent) => {
      const text = all.map((items) => JSON.stringify(listOf(items), null, indent)).join("");
      expect(split(JsonSplitter, text, size)).toBe(JSON.stringify(all.map(listOf)));
    }));

  it("of YAML gives what js-yaml gives, wherever the chunks end", () =>
    check(150, lists, fc.integer({ min: 1, max: 40 }), async (all, size) => {
      const text = all.map((items) => yamlOf(listOf(items))).join("---\n");
      expect(split(YamlSplitter, text, size)).toBe(
        JSON.stringify(jsYaml.loadAll(text, null, { schema: jsYaml.CORE_SCHEMA })),
      );
    }));
});

describe("fuzzed", { timeout }, () => {
  const { cluster } = blocked("volume");
  const plain = {
    "all.json": listOf(cluster.objects),
    "all.yaml": yamlOf(listOf(cluster.all("Node"))),
    k: kubeletsOf(cluster),
  };
  const small = Object.assign(Object.create(cluster), {
    objects: cluster.objects.filter(({ metadata }) => !metadata.namespace || metadata.namespace === "openshift-etcd"),
  });
  const trees = [plain, inspectTree(small), insightsTree(cluster), gatherExtraTree(cluster)];
  const token = fc.constantFrom(
    ...'{}[]":,-#&*!|>\n\r\t\0\\',
    "\n---\n",
    "\nitems:\n",
    "null",
    "<<: ",
    "&a [*a]",
    "\ufeff",
  );

  it("text gives a report or a clear error", () =>
    check(
      80,
      fc.constantFrom(...trees),
      fraction,
      fc.array(fc.tuple(fraction, fc.nat(40), fc.oneof(token, fc.string({ unit: "binary", maxLength: 4 }))), {
        minLength: 1,
        maxLength: 4,
      }),
      async (tree, which, edits) => {
        const name = Object.keys(tree)[Math.floor(which * Object.keys(tree).length)];
        const edit = (bytes, [where, removed, added]) => {
          const at = Math.floor(where * bytes.length);
          return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
        };
        const { verdict } = await outcomeOf({
          dump: { tree: { ...tree, [name]: edits.reduce(edit, bytesOf(tree[name])) } },
        });
        expect(verdict).not.toBe("ready");
      },
    ));

  it("fields give a report or a clear error", () => {
    const documents = [
      listOf(cluster.objects),
      ...kubeletsOf(cluster)
        .split("\n")
        .map((line) => JSON.parse(line)),
    ];
    const pathsIn = (value, path = []) =>
      Object.entries(typeof value === "object" ? (value ?? {}) : {}).flatMap(([key, child]) => [
        [...path, key],
        ...pathsIn(child, [...path, key]),
      ]);
    const odd = fc.constantFrom(
      undefined,
      null,
      "",
      -1,
      1e308,
      "1e999%",
      "+275760-09-14",
      [],
      [null],
      {},
      { toString: 1 },
      "__proto__",
      "constructor",
    );
    const change = fc.tuple(
      fc.noBias(fc.constantFrom(...pathsIn(documents))),
      fc.oneof(odd, fc.jsonValue({ maxDepth: 1 })),
    );
    return check(120, fc.array(change, { minLength: 1, maxLength: 3 }), async (changes) => {
      const copy = JSON.parse(JSON.stringify(documents));
      for (const [path, value] of changes) {
        const parent = path.slice(0, -1).reduce((at, key) => at?.[key], copy);
        if (typeof parent === "object" && parent !== null) parent[path.at(-1)] = structuredClone(value);
      }
      const state = copy.map((document) => JSON.stringify(document)).join("\n");
      expect(await outcomeOf({ state, absences: absencesOf(cluster) })).toHaveProperty("verdict");
    });
  });
});
