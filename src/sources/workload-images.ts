// For --workload-images: which images to ask registries for, and with which of the namespaces' pull secrets.
import pLimit from "p-limit";
import type { Pod } from "../cluster/inputs/pods.ts";
import { type ImageAnswer, imageAnswersInput, podPullSecret } from "../cluster/inputs/workload-images.ts";
import type { Reading, Shortfall } from "../cluster/reading.ts";
import type { Inputs } from "../cluster/snapshot.ts";
import { barringRules, type mirrorInputs } from "../platform/images/causes.ts";
import {
  candidatesFor,
  containersOf,
  isInternal,
  isShortName,
  keyringOf,
  resolvedIn,
  searchListOf,
} from "../platform/images/names.ts";
import { workloadPodsOf } from "../platform/images/pulls.ts";
import { cached, groupBy } from "../util/collections.ts";
import type { RegistryAccess } from "./payload.ts";
import { ImageAsker } from "./registry/image-asker.ts";
import { type Keyring, keyringIn } from "./registry/keyring.ts";
import { readPullSettings } from "./registry/pull-settings.ts";
import type { Source } from "./source.ts";

type Facts = Pick<
  Inputs,
  "clusterVersion" | "pods" | "namespaces" | "operators" | "imageConfig" | (typeof mirrorInputs)[number]
>;

interface PodSecrets {
  keyring: Keyring;
  shortfall?: Shortfall;
}

const secretsAtOnce = 8;
/** A pod may name anything as its pull secret, and the name becomes part of a URL. */
const secretName = /^[a-z\d][a-z\d.-]*$/;

const grantIt = "Grant it with: oc upgrade-preflight rbac --grant workload-secrets";
const notSaved = {
  reason: "pods' pull secrets are not taken from saved state",
  remedy: "Run against the live cluster, or give credentials with --registry-config FILE.",
};

function secretsReader(source: Source): (pod: Pod) => Promise<PodSecrets> {
  const limit = pLimit(secretsAtOnce);
  const secrets = new Map<string, Promise<PodSecrets>>();
  async function read(namespace: string, name: string): Promise<PodSecrets> {
    const { items, shortfall } = await source.read({ ...podPullSecret, namespaces: [namespace], name });
    const told = shortfall?.failed ? { ...shortfall, ...(!shortfall.transient && { remedy: grantIt }) } : notSaved;
    return { keyring: keyringIn(items[0]?.data ?? {}), shortfall: shortfall && told };
  }
  return async ({ metadata: { namespace }, spec }) => {
    const own = await Promise.all(
      spec.imagePullSecrets
        .filter(({ name }) => secretName.test(name))
        .map(({ name }) => cached(secrets, `${namespace}/${name}`, () => limit(read, namespace, name))),
    );
    return { keyring: own.flatMap(({ keyring }) => keyring), shortfall: own.find((one) => one.shortfall)?.shortfall };
  };
}

export async function askForImages(
  source: Source,
  facts: Facts,
  { credentials, nodesReachSources }: RegistryAccess,
  timeoutMs: number,
): Promise<Reading<ImageAnswer>> {
  const pull = await readPullSettings(source, facts.clusterVersion.items[0], credentials);
  const reach = { reachesInternet: nodesReachSources ?? pull.reachesInternet, isCutOff: nodesReachSources === false };
  const asker = new ImageAsker({ ...pull, ...reach }, timeoutMs);
  const search = searchListOf(facts.imageConfig.items[0]?.spec.registrySources.containerRuntimeSearchRegistries);
  const barringRule = barringRules(facts);
  const secretsOf = secretsReader(source);
  const unreadSetting = pull.unread.find(({ affects }) => affects !== "trust");

  const uses = workloadPodsOf(facts).flatMap((pod) =>
    containersOf(pod)
      .filter(({ image, imagePullPolicy }) => imagePullPolicy !== "Never" && !isInternal(image))
      .map((container) => ({ pod, container })),
  );
  const distinct = groupBy(uses, ({ pod, container }) => `${container.image} ${keyringOf(pod)}`);
  const answers = [...distinct]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(async ([, own]): Promise<ImageAnswer[]> => {
      const { pod, container } = own[0];
      const { image } = container;
      const resolved = own.map((use) => resolvedIn(use.pod, use.container)).find(Boolean);
      const candidates = candidatesFor(image, search, resolved);
      // The snapshot alone has the answer.
      if (candidates.length > 0 && candidates.every(barringRule)) return [];
      const { keyring, shortfall = unreadSetting } = await secretsOf(pod);
      const result = await asker.ask(candidates, keyring);
      const isRefused = result.outcome === "missing" || result.outcome === "unauthorized";
      const unread = isRefused && shortfall ? { reason: shortfall.reason, remedy: shortfall.remedy } : undefined;
      const partial = result.partial || unread !== undefined || (isShortName(image) && !resolved);
      return [{ image, keyring: keyringOf(pod), ...result, partial, unread }];
    });
  try {
    return { input: imageAnswersInput, items: (await Promise.all(answers)).flat() };
  } finally {
    asker.close();
  }
}
