import { mirrorResources } from "../../cluster/inputs/image-config.ts";
import type { Kubelet } from "../../cluster/inputs/kubelet.ts";
import type { Node } from "../../cluster/inputs/nodes.ts";
import { type KubeObject, nameOf } from "../../cluster/meta.ts";
import type { Reading } from "../../cluster/reading.ts";
import { type Resource, resourceName } from "../../cluster/resource.ts";
import { groupBy } from "../../util/collections.ts";
import { UserError } from "../../util/errors.ts";
import { count, listOf } from "../../util/wording.ts";
import type { Source } from "../source.ts";
import { describeAges } from "./ages.ts";
import { saveAgain, TableGiven } from "./damage.ts";
import { describeFault, Faults, refusalOf } from "./faults.ts";
import type { SavedFile } from "./files.ts";
import { requireOneCluster } from "./identity.ts";
import { kindOf } from "./kinds.ts";
import { type Limits, Meter } from "./limits.ts";
import { readSavedFeed, savedEtcdInfo } from "./monitoring.ts";
import { newerKubelet } from "./newest.ts";
import { readFiles } from "./read-files.ts";
import { Readings } from "./readings.ts";
import { SavedClock } from "./saved-clock.ts";

const saveKubelets =
  "Save them, and add the file to --from: for n in $(oc get nodes -o name | cut -d/ -f2); do for p in stats/summary configz; do oc get --raw /api/v1/nodes/$n/proxy/$p; done; done > kubelets.json";

export async function openSavedSource(
  files: AsyncIterable<SavedFile> | Iterable<SavedFile>,
  limits?: Limits,
): Promise<Source> {
  const state = await readFiles(files, new Meter(limits));
  const [only] = state.captures;
  const isAlone = state.captures.length === 1 && state.recognised === 0 && new Faults(state).all.length === 0;
  if (only && isAlone) return only.source;
  state.dropDamagedCaptures();
  const faults = new Faults(state);
  const captures = state.captures.map(({ source }) => source).sort((a, b) => a.observedAt() - b.observedAt());
  const table = faults.all.find(({ damage }) => damage instanceof TableGiven);
  if (table) throw refusalOf(table);
  if (state.recognised === 0 && captures.length === 0) {
    const [fault] = faults.all;
    throw fault ? refusalOf(fault) : new UserError(`No file holds a Kubernetes object. ${saveAgain}`);
  }
  const { time, basis } = SavedClock.joined(state.clocks.values()).read();
  const readings = new Readings(state, faults, time);
  await requireOneCluster((resource) => readings.byFile(resource));
  const assumed = new Set<string>();
  const assumedNone = new Set<string>();

  const isSaved = (resource: Resource): boolean =>
    state.holdingsOf(kindOf(resource)).some(({ form }) => form !== "empty-list");

  async function read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>> {
    const reading = await readings.read(resource);
    if (reading.assumedComplete) assumed.add(resource.plural);
    const isMirrorKind = mirrorResources.some((mirror: Resource) => mirror === resource);
    if (!isMirrorKind || !reading.shortfall || isSaved(resource) || faults.all.length > 0 || captures.length > 0)
      return reading;
    if (!mirrorResources.some(isSaved)) return reading;
    assumedNone.add(resource.plural);
    return { input: resourceName(resource), items: [], assumedComplete: true };
  }

  const kubelets = groupBy(
    state.kubelets.filter(({ file }) => !faults.brokenAround(file)),
    ({ kubelet }) => kubelet.node,
  );
  async function readKubelet(node: Node): Promise<Kubelet> {
    const doubts = faults.ofKubelets;
    const trusted = captures.filter((source) => doubts.every((one) => faults.isSuperseded(one, source.observedAt())));
    const captured = await Promise.all(trusted.map((source) => source.readKubelet(node)));
    const saved = kubelets.get(nameOf(node))?.map((found) => found.kubelet) ?? [];
    const kubelet = [...captured, ...saved].reduce(newerKubelet, { node: nameOf(node) });
    const [fault] = doubts;
    if (kubelet.stats && kubelet.config) return kubelet;
    const reason = fault ? describeFault(fault) : `the files hold no kubelet ${kubelet.stats ? "settings" : "stats"}`;
    const told = fault ? undefined : captured.at(-1)?.shortfall;
    return { ...kubelet, shortfall: told ?? { reason, remedy: saveKubelets, ...(!fault && { unsaved: true }) } };
  }

  const assumptions = (): string[] => [
    `Ages count from ${moment(time)}, ${basis}.`,
    ...describeAges(state),
    ...faults.lines(),
    ...(assumed.size > 0 ? [`The files are taken to hold all ${describeKinds([...assumed])}.`] : []),
    ...(assumedNone.size > 0
      ? [`One kind of mirror rule was saved, so there are taken to be no ${listOf([...assumedNone])}.`]
      : []),
    ...new Set(captures.flatMap((source) => source.assumptions())),
  ];
  return {
    read,
    readKubelet,
    readFeed: (feed) => readSavedFeed(feed, state, faults),
    etcdInfo: savedEtcdInfo(state, faults),
    captured: captures.at(-1)?.captured,
    observedAt: () => time,
    assumptions,
  };
}

function moment(time: number): string {
  return new Date(time).toISOString().replace(".000", "");
}

const shownKinds = 6;

function describeKinds(plurals: readonly string[]): string {
  if (plurals.length <= shownKinds + 1) return listOf(plurals, plurals.length);
  const rest = count(plurals.length - shownKinds, "other kind");
  return `${plurals.slice(0, shownKinds).join(", ")}, and all of ${rest} that appear in them`;
}
