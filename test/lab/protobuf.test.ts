import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import * as z from "zod";
import { struct, text } from "../../src/cluster/fields.ts";
import { pods } from "../../src/cluster/inputs/pods.ts";
import { metadata } from "../../src/cluster/meta.ts";
import { ApiClient } from "../../src/sources/live/api-client.ts";
import { connect } from "../../src/sources/live/connection.ts";
import { resolveLogin } from "../../src/sources/live/kubeconfig.ts";
import { listAll } from "../../src/sources/live/list.ts";
import { itemsDecoder } from "../../src/sources/live/protobuf/decoder.ts";
import { Envelope, protobufType } from "../../src/sources/live/protobuf/envelope.ts";
import fieldNumbers from "../../src/sources/live/protobuf/field-numbers.json";
import { get, readAll } from "../../src/sources/net/http.ts";
import { describeLab, startLab } from "./lab.ts";
import { deriveFieldNumbers, largeResources } from "./protobuf/descriptors.ts";
import { specimensOf } from "./protobuf/specimens.ts";
import { entryOf, store } from "./store.ts";

const regenerate = "A kept field has changed. Run: npx vitest run test/lab/protobuf.test.ts -u";

describeLab("lists in protobuf", () => {
  let lab;
  let table;
  const connectAs = (user) => connect(resolveLogin({ kubeconfig: lab.kubeconfig(user) }), true);
  const clientOf = async (user) => new ApiClient(await connectAs(user), 30_000);

  /** As a server does that has no protobuf. */
  async function listAsJson(resource) {
    const client = await clientOf("preflight");
    client.getProtobuf = client.get;
    return (await listAll(client, resource)).items;
  }

  beforeAll(async () => {
    lab = await startLab({ openshift: false });
    table = deriveFieldNumbers();
    // A file that is out of date fails the first test alone, and one run with -u mends it.
    Object.assign(fieldNumbers.kinds, table.kinds);
    Object.assign(fieldNumbers.messages, table.messages);
    for (const [, resource] of largeResources) await store(lab.etcd, specimensOf(resource, table).map(entryOf));
  });
  afterAll(() => lab?.stop());

  it("know the numbers that the real API server gives the kept fields", async () => {
    const file = "../../src/sources/live/protobuf/field-numbers.json";
    await expect(`${JSON.stringify(table, null, 2)}\n`, regenerate).toMatchFileSnapshot(file);
  });

  it.each(largeResources)(
    "give the same %s as JSON, with every kept field set, zero or absent",
    async (_, resource) => {
      const client = await clientOf("preflight");
      const asked = vi.spyOn(client, "getProtobuf");
      const { items } = await listAll(client, resource);
      expect(asked.mock.settledResults[0]?.value).toBeInstanceOf(Envelope);
      expect(items).toEqual(await listAsJson(resource));
      // Nothing that was set got lost on its way to the server.
      const [full] = specimensOf(resource, table);
      const { metadata: wanted, ...body } = resource.schema.parse(full);
      const stored = items.find((item) => item.metadata.name === wanted.name);
      expect(stored).toMatchObject({
        ...body,
        metadata: { ...wanted, resourceVersion: expect.stringMatching(/^\d+$/) },
      });
    },
  );

  it("give way to JSON for a kept field whose number is not known", async () => {
    const schema = z.object({ metadata: metadata(), spec: struct({ dnsPolicy: text }) });
    const { items } = await listAll(await clientOf("preflight"), { ...pods, schema });
    expect(items.map(({ spec }) => spec.dnsPolicy)).toContain("ClusterFirst");
  });

  it("give way to JSON for a schema that does more than keep fields", () => {
    const whole = z.object({ metadata: metadata(), spec: z.unknown() });
    for (const schema of [whole, pods.schema.refine(() => false), pods.schema.loose()])
      expect(itemsDecoder({ ...pods, schema })).toBeUndefined();
  });

  it("are whole or refused, wherever the body is cut", async () => {
    const { server, agent, headers } = await connectAs("preflight");
    onTestFinished(() => agent.destroy());
    const options = { agent, headers: { ...headers, accept: protobufType }, timeoutMs: 30_000 };
    const { body } = await get(new URL(`${server}/api/v1/pods`), options, (reply) => readAll(reply, 1e7));
    const decode = itemsDecoder(pods);
    const counts = new Set();
    for (let length = 0; length <= body.length; length++) {
      try {
        counts.add(decode(new Envelope(body.subarray(0, length)).message).length);
      } catch (error) {
        counts.add(error.message);
      }
    }
    expect([...counts]).toEqual(["the protobuf reply is cut off or malformed", 5]);
  });

  it("quote the server's refusal", async () => {
    await expect(listAll(await clientOf("user-a"), pods)).rejects.toThrow(
      /^HTTP 403: pods is forbidden: User "user-a"/,
    );
  });
});
