import { once } from "node:events";
import { Agent, createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { kubeletStats } from "../../src/cluster/inputs/kubelet.ts";
import { withoutPodDetails } from "../../src/sources/live/stats-text.ts";
import { getWhole, TooLargeError } from "../../src/sources/net/http.ts";
import { parseJson } from "../../src/util/json.ts";

describe("a kubelet's stats", () => {
  const node = { nodeName: "worker-0", fs: { availableBytes: 5 }, runtime: { imageFs: { availableBytes: 6 } } };
  const pod = (name, storage) => ({
    podRef: { name, namespace: "shop" },
    containers: [{ name: '\n   "podRef": {', "ephemeral-storage": { usedBytes: 99 } }],
    "ephemeral-storage": storage,
    swap: { usedBytes: 98 },
  });
  const pods = [pod("a"), pod("é", { usedBytes: 1 }), pod("c", {}), pod("d"), pod("e", { usedBytes: 2 }), pod("f")];
  const cut = (text) => withoutPodDetails(Buffer.from(text));

  it("lose the details of pods before they are parsed", () => {
    expect(cut(JSON.stringify({ node, pods }, null, 1))).not.toMatch(/containers|swap/);
  });

  it.each([0, 1, 2, "\t"])("read the same when indented by %j", (indent) => {
    for (const stats of [{ node, pods }, { pods, node }, { node, pods: [] }, { node, pods: null }, { node }]) {
      const text = JSON.stringify(stats, null, indent);
      expect(kubeletStats.parse(parseJson(cut(text)))).toEqual(kubeletStats.parse(stats));
    }
  });

  it("are no JSON, wherever they are cut off", () => {
    const text = JSON.stringify({ node, pods }, null, 1);
    for (let length = 0; length < text.length; length++) expect(parseJson(cut(text.slice(0, length)))).toBeUndefined();
  });
});

describe("a compressed reply", () => {
  const content = "pod ".repeat(50_000);
  async function fetched(body, maxBytes = 1e6) {
    const server = createServer((_, response) => response.writeHead(200, { "content-encoding": "gzip" }).end(body));
    onTestFinished(() => void server.close());
    await once(server.listen(0, "127.0.0.1"), "listening");
    const url = new URL(`http://127.0.0.1:${server.address().port}`);
    return (await getWhole(url, { agent: new Agent(), headers: {}, timeoutMs: 20_000 }, maxBytes)).body.toString();
  }

  it("is unpacked, although its last length is that of one part only", async () => {
    expect(await fetched(gzipSync(content))).toBe(content);
    expect(await fetched(Buffer.concat([gzipSync(content), gzipSync("end")]))).toBe(`${content}end`);
  });

  it("fails if it is cut off, or unpacks to more than the limit", async () => {
    await expect(fetched(gzipSync(content).subarray(0, -9))).rejects.toThrow("unexpected end");
    await expect(fetched(gzipSync(content), 100_000)).rejects.toThrow(TooLargeError);
  });
});
