// Gathers a snapshot, and keeps each answer that the source gave on the way.
import type * as z from "zod";
import { imageConfig, pullSecret } from "../../cluster/inputs/image-config.ts";
import type { Feed } from "../../cluster/inputs/monitoring.ts";
import { payloadInput, payloadProbe } from "../../cluster/inputs/payload.ts";
import { caMap, settingResources } from "../../cluster/inputs/release-settings.ts";
import { imageAnswer } from "../../cluster/inputs/workload-images.ts";
import type { Reading } from "../../cluster/reading.ts";
import type { Resource } from "../../cluster/resource.ts";
import type { Snapshot } from "../../cluster/snapshot.ts";
import type { TargetRequest } from "../../cluster/target-request.ts";
import { gather, type Order } from "../gather.ts";
import { readingOnce, type Source } from "../source.ts";
import { type SectionHead, savedEtcdInfo, savedKubelet } from "./format.ts";

export interface Recorded {
  of: Pick<SectionHead, "feed" | "release"> & { resource?: Resource };
  schema: z.ZodType<unknown>;
  reading: Reading<unknown>;
}

export interface Recording {
  snapshot: Snapshot;
  target: TargetRequest;
  sections: Recorded[];
}

export async function record(source: Source, order: Order): Promise<Recording> {
  const sections: Recorded[] = [];
  function kept<T>(of: Recorded["of"], schema: z.ZodType<T>, reading: Reading<T>): Reading<T> {
    sections.push({ of, schema, reading });
    return reading;
  }
  const read = readingOnce(async (resource) => {
    const reading = await source.read(resource);
    return resource.kind === pullSecret.kind ? reading : kept({ resource }, resource.schema, reading);
  });
  const readFeed = source.readFeed?.bind(source);
  const snapshot = await gather(
    {
      ...source,
      read,
      readFeed: readFeed && (async <T>(feed: Feed<T>) => kept({ feed: feed.path }, feed.item, await readFeed(feed))),
    },
    {
      ...order,
      onProof: (release, probe) => kept({ release }, payloadProbe, { input: payloadInput, items: [probe] }),
    },
  );
  if (order.inputs.has("kubelets")) kept({}, savedKubelet, snapshot.inputs.kubelets);
  if (snapshot.inputs.imageAnswers.items.length > 0) kept({}, imageAnswer, snapshot.inputs.imageAnswers);
  if (source.etcdInfo) kept({}, savedEtcdInfo, snapshot.inputs.etcdInfo);
  if (order.inputs.has("payload")) await readSettings(read);
  return { snapshot, target: snapshot.request ?? order.target, sections };
}

/** Whatever this target needed of them, so that the capture can be judged for another. */
async function readSettings(read: Source["read"]): Promise<void> {
  const [images] = await Promise.all([read(imageConfig), ...settingResources.map(read)]);
  const names = images.items.map(({ spec }) => spec.additionalTrustedCA.name);
  await Promise.all(names.filter(Boolean).map((name) => read(caMap(name))));
}
