// A capture as a source. It answers only what was asked when it was taken.
import * as z from "zod";
import { checked } from "../../cluster/fields.ts";
import { etcdInfoInput } from "../../cluster/inputs/etcd-info.ts";
import { pullSecret } from "../../cluster/inputs/image-config.ts";
import { type Kubelet, kubeletInput } from "../../cluster/inputs/kubelet.ts";
import { nodes } from "../../cluster/inputs/nodes.ts";
import { type PayloadProbe, payloadInput, payloadProbe } from "../../cluster/inputs/payload.ts";
import { settingResources } from "../../cluster/inputs/release-settings.ts";
import { imageAnswer, imageAnswersInput } from "../../cluster/inputs/workload-images.ts";
import { type KubeObject, nameOf } from "../../cluster/meta.ts";
import { captureAgain, covers, type Lacking, type Reading, type Shortfall, unread } from "../../cluster/reading.ts";
import { type Resource, resourceName } from "../../cluster/resource.ts";
import { shapeOf } from "../../cluster/shape.ts";
import { withPartsOf } from "../../util/equal-parts.ts";
import { parseJson } from "../../util/json.ts";
import { listOf } from "../../util/wording.ts";
import { limitHeapGrowth } from "../memory.ts";
import type { ProofQuestion, Source } from "../source.ts";
import { fieldsBeyond } from "./field-list.ts";
import { type Request, savedEtcdInfo, savedKubelet } from "./format.ts";
import { type Section, splitCapture } from "./sections.ts";

const noSecret = {
  reason: "a capture holds no Secret",
  remedy: "Give your own credentials with --registry-config FILE.",
};

const worthCompiling = 200;

export interface CaptureSource extends Source {
  /** Why nothing is taken from it, to follow its name. */
  fault?: string;
}

export async function openCapture(path: string, chunks: AsyncIterable<Buffer>): Promise<CaptureSource> {
  const { header, sections, fault } = await splitCapture(path, chunks);
  limitHeapGrowth(sections.find(({ input }) => input === resourceName(nodes))?.items ?? 0);
  const assumptions = new Set(header.assumptions);
  if (fault) assumptions.add(`The capture ${path} ${fault}, so nothing is taken from it.`);

  const broken = (how: string): Shortfall => ({
    reason: `the capture ${path} ${how}`,
    remedy: "Copy it again, or take a new one.",
  });
  const capture = `the capture ${path}, of release ${header.writtenBy},`;
  const lacks = (what: string): Shortfall =>
    fault ? broken(fault) : { reason: `${capture} lacks ${what}`, remedy: captureAgain };

  function readingOf<T>(input: string, schema: z.ZodType<T>, section: Section | undefined): Reading<T> {
    if (!section) return unread(input, lacks(input));
    const fields = section.items > 0 ? fieldsBeyond(section.fields, shapeOf(schema)) : [];
    const lacking = fields.length > 0 ? { fields, capture } : undefined;
    const items: T[] = [];
    const parser = section.items >= worthCompiling ? z.compile(schema) : schema;
    for (const line of section.lines) {
      const item = checked(parser, parseJson(line));
      // Neighbours are mostly replicas, which share their parts as those of a live list do.
      if ("data" in item) items.push(withPartsOf(items.at(-1), item.data));
      else if (lacking) return unread(input, lacks(`what ${input} must have (${item.mismatch})`));
      else return unread(input, broken(`is damaged (${input}: ${item.mismatch})`));
    }
    const { shortfall, namespaces, assumedComplete, absent } = section;
    return { input, items, shortfall, namespaces, assumedComplete, absent, lacking };
  }

  async function read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>> {
    const input = resourceName(resource);
    if (resource.kind === pullSecret.kind) return unread(input, noSecret);
    const unasked = (section?: Section): readonly string[] => namespacesBeyond(section?.resource?.namespaces, resource);
    const candidates = sections.filter((section) => section.resource && isAlike(section.resource, resource));
    const section = candidates.find((one) => unasked(one).length === 0) ?? candidates[0];
    if (!section) return unread(input, lacks(resource.name ? `${resource.kind} ${resource.name}` : input));

    const saved = readingOf(input, resource.schema, section);
    const items = saved.items.filter(({ metadata }) => resource.namespaces?.includes(metadata.namespace) ?? true);
    if (unasked(section).length === 0) return { ...saved, items };
    return {
      input,
      items,
      lacking: saved.lacking,
      shortfall: lacks(`the ${input} of ${listOf(unasked(section))}`),
      namespaces: section.resource?.namespaces?.filter((namespace) => covers(saved, namespace)),
    };
  }

  function byName<T>(name: string, schema: z.ZodType<T>): Reading<T> {
    const section = sections.find(({ input, resource }) => input === name && !resource);
    return readingOf(name, schema, section);
  }

  let kubelets: { byNode: Map<string, Kubelet>; shortfall?: Shortfall; lacking?: Lacking } | undefined;
  function kubeletOf(node: string): Kubelet {
    if (!kubelets) {
      const { items, shortfall, lacking } = byName(kubeletInput, savedKubelet);
      kubelets = { byNode: new Map(items.map((kubelet) => [kubelet.node, kubelet])), shortfall, lacking };
    }
    return kubelets.byNode.get(node) ?? { node, shortfall: kubelets.shortfall ?? lacks("this node's kubelet") };
  }

  async function proofOf(question: ProofQuestion, judged: Source): Promise<Reading<PayloadProbe> | undefined> {
    const { image, whole, nodesReachSources } = question;
    if (fault) return unread(payloadInput, broken(fault));
    const section = sections.find(({ release }) => release?.image === image && (release.whole || !whole));
    if (!section) {
      const others = sections.flatMap(({ release }) => (release?.whole ? [release.image] : []));
      if (whole && others.length > 0)
        assumptions.add(`The capture's proof is of ${listOf(others)}, and does not count for ${image}.`);
      return undefined;
    }
    const changed = whole ? await changedSettings(read, judged) : [];
    if (whole && nodesReachSources !== undefined && nodesReachSources !== section.release?.nodesReachSources)
      changed.push("nodesReachSources");
    if (changed.length === 0) return readingOf(payloadInput, payloadProbe, section);
    assumptions.add(`The capture's proof does not count, since it was made with other ${listOf(changed)}.`);
    return undefined;
  }

  return {
    fault,
    read,
    readKubelet: async (node) => kubeletOf(nameOf(node)),
    readFeed: async ({ input, item, path: asked }) =>
      readingOf(
        input,
        item,
        sections.find(({ feed }) => feed === asked),
      ),
    etcdInfo: byName(etcdInfoInput, savedEtcdInfo).items[0],
    captured: {
      target: header.target,
      proofOf,
      imageAnswers: () =>
        sections.some(({ input }) => input === imageAnswersInput) ? byName(imageAnswersInput, imageAnswer) : undefined,
      lackingOfKubelets: () => kubelets?.lacking,
    },
    observedAt: () => Date.parse(header.observedAt),
    assumptions: () => [...assumptions],
  };
}

/** The settings of which merged files hold another state than the one that was proved. */
async function changedSettings(read: Source["read"], judged: Source): Promise<string[]> {
  const changes = settingResources.map(async (resource) => {
    const [proved, now] = await Promise.all([read(resource), judged.read(resource)]);
    const statesIn = ({ items }: Reading<KubeObject>): string =>
      items
        // Saved files are not filtered by label.
        .filter(({ metadata }) => !resource.labelSelector || resource.labelSelector in metadata.labels)
        .map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`)
        .sort()
        .join();
    return statesIn(proved) === statesIn(now) ? [] : [resource.plural];
  });
  return [...new Set((await Promise.all(changes)).flat())];
}

/** The same objects were asked for, though perhaps in other namespaces. */
function isAlike(saved: Request, wanted: Resource): boolean {
  const terms = ["group", "version", "plural", "name", "fieldSelector", "labelSelector"] as const;
  return terms.every((term) => saved[term] === wanted[term]);
}

function namespacesBeyond(asked: readonly string[] | undefined, { namespaces }: Resource): readonly string[] {
  return asked ? (namespaces?.filter((name) => !asked.includes(name)) ?? ["most namespaces"]) : [];
}
