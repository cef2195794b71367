// Joins what the files and any captures hold of an input into one reading.
import { budgets } from "../../cluster/inputs/budgets.ts";
import { clusterVersion } from "../../cluster/inputs/cluster-version.ts";
import { namespaces } from "../../cluster/inputs/namespaces.ts";
import { nodes } from "../../cluster/inputs/nodes.ts";
import { pods } from "../../cluster/inputs/pods.ts";
import { pools } from "../../cluster/inputs/pools.ts";
import { volumes } from "../../cluster/inputs/volumes.ts";
import { type KubeObject, nameOf, qualifiedName } from "../../cluster/meta.ts";
import type { Reading, Shortfall } from "../../cluster/reading.ts";
import { apiPath, type Resource, resourceName } from "../../cluster/resource.ts";
import { cached } from "../../util/collections.ts";
import { count, listOf, shell } from "../../util/wording.ts";
import { lackingIn, type Receipt, requestOf, shortfallIn } from "../collect/receipt.ts";
import { coverageOf, type Scope, wholeListName } from "./coverage.ts";
import type { Faults } from "./faults.ts";
import { blankedKeys, labelUsedBy, withTrueLabels } from "./insights.ts";
import { kindOf } from "./kinds.ts";
import { type Batch, newestObjects } from "./newest.ts";
import type { Holding, SavedState } from "./saved-state.ts";
import { contradictionsOf } from "./witnesses/index.ts";
import type { Contradiction, Files } from "./witnesses/witness.ts";

interface Captured {
  batch: Batch;
  reading: Reading<KubeObject>;
  time: number;
}

export class Readings {
  readonly #state: SavedState;
  readonly #faults: Faults;
  readonly #savedAt: number;
  readonly #merged = new Map<Resource, KubeObject[]>();

  constructor(state: SavedState, faults: Faults, savedAt: number) {
    this.#state = state;
    this.#faults = faults;
    this.#savedAt = savedAt;
  }

  // Objects were parsed with their kind's schema, which is what the casts in this class rest on.
  readonly #inFiles: Files["saved"] = <T extends KubeObject>(resource: Resource<T>) => {
    return cached(this.#merged, resource, () => newestObjects(this.#batches(resource))) as T[];
  };

  async byFile<T extends KubeObject>(resource: Resource<T>): Promise<{ path: string; objects: readonly T[] }[]> {
    const held = this.#state.holdingsOf(kindOf(resource));
    return [
      ...held.map(({ file, objects }) => ({ path: file.path, objects: objects as T[] })),
      ...(await this.#captured(resource)).map(({ batch }) => ({ path: batch.origin, objects: batch.objects as T[] })),
    ];
  }

  async read<T extends KubeObject>(resource: Resource<T>): Promise<Reading<T>> {
    const captured = await this.#captured(resource);
    const merged =
      captured.length > 0
        ? newestObjects([...this.#batches(resource), ...captured.map(({ batch }) => batch)])
        : this.#inFiles(resource);
    const items = merged.filter((object) => isAskedFor(resource, object)) as T[];
    // What a capture lacks counts unless the files hold a newer copy of each of its objects.
    const kept = new Set<KubeObject>(items);
    const older = captured.find(({ reading }) => reading.lacking && reading.items.some((object) => kept.has(object)));
    const receipt = this.#receiptFor(resource);
    const reading = {
      input: resourceName(resource),
      items,
      lacking: older?.reading.lacking ?? (receipt?.outcome === "whole" ? lackingIn(receipt, resource) : undefined),
      ...this.#extent(resource, items, captured, receipt),
    };
    // Checks take a named object that is there as read. The report's header needs the version, and its checks look.
    if (resource.name && reading.shortfall && resource.kind !== clusterVersion.kind) reading.items = [];
    return this.#withoutBlankedLabels(resource, reading);
  }

  #captured(resource: Resource): Promise<Captured[]> {
    return Promise.all(
      this.#state.captures.map(async ({ file, source }) => {
        const reading = await source.read(resource);
        const isWhole = !reading.shortfall && !reading.assumedComplete;
        const wouldHold = ({ metadata }: KubeObject): boolean =>
          isWhole && Date.parse(metadata.creationTimestamp) < source.observedAt();
        return { reading, time: source.observedAt(), batch: { origin: file.path, objects: reading.items, wouldHold } };
      }),
    );
  }

  /** What the collect script said of this read. A failure counts until other files hold the kind. */
  #receiptFor(resource: Resource): Receipt | undefined {
    const { receipts } = this.#state;
    const request = requestOf(resource);
    const own = receipts.filter(({ file, receipt }) => receipt.request === request && !this.#faults.brokenAround(file));
    const whole = own.find(({ receipt }) => receipt.outcome === "whole");
    if (whole || !own[0]) return whole?.receipt;
    const isScripts = (holding: Holding): boolean => receipts.some(({ file }) => file === holding.file);
    return this.#state.holdingsOf(kindOf(resource)).every(isScripts) ? own[0].receipt : undefined;
  }

  #batches(resource: Resource): Batch[] {
    const kind = kindOf(resource);
    const isWhole = kind !== undefined && this.#faults.holding(kind).length === 0;
    // On a tie the later batch wins, and Insights' copies are the poorer ones.
    const held = this.#state.holdingsOf(kind).toSorted((a, b) => Number(isInsights(b)) - Number(isInsights(a)));
    return held.map((holding) => ({
      origin: this.#state.dumpAround(holding.file)?.route ?? holding.file.origin,
      objects: holding.objects,
      wouldHold: isWhole && holding.version ? (object) => isOutdatedBy(holding, object) : undefined,
    }));
  }

  #extent(resource: Resource, items: readonly KubeObject[], captures: readonly Captured[], receipt?: Receipt): Extent {
    const kind = kindOf(resource);
    const coverage = kind ? coverageOf(kind, this.#state, this.#faults) : { scopes: [], doubts: [] };
    const captured = captures.filter(({ time }) =>
      coverage.doubts.every((fault) => this.#faults.isSuperseded(fault, time)),
    );
    const scopes = [...coverage.scopes, ...captured.flatMap(({ reading }) => scopesOf(resource, reading))];
    const proven = scopes.filter(({ basis }) => basis === "proven");
    const short = (reason: string, credible: readonly Scope[], remedy = saveIt(resource)): Extent => {
      const covered = [...new Set(credible.flatMap((scope) => scope.namespaces ?? []))];
      return { shortfall: { reason, remedy }, ...(covered.length > 0 && { namespaces: covered }) };
    };
    /** With no better account of why, the files merely lack it. */
    const lacking = (what: string, credible: readonly Scope[], told?: Shortfall): Extent => {
      const extent = short(coverage.lack ?? told?.reason ?? what, credible, told?.remedy);
      const isPlain = coverage.doubts.length === 0 && !told && !resource.holdsSecrets && !resource.onlyBySelector;
      return isPlain && extent.shortfall ? { ...extent, shortfall: { ...extent.shortfall, unsaved: true } } : extent;
    };
    if (coverage.spoiled) return short(coverage.spoiled, proven, saveIt(resource, "give it to --from in its place"));

    const isCaptured = captured.some(({ reading }) => !reading.shortfall && !reading.assumedComplete);
    if (receipt?.outcome === "whole" && coverage.doubts.length === 0) return {};
    if (receipt && receipt.outcome !== "whole" && !isCaptured) return { shortfall: shortfallIn(receipt, resource) };
    // A capture knows better than the files why something could not be read.
    const told = coverage.lack ? undefined : captured.map(({ reading }) => reading.shortfall).findLast(Boolean);
    if (resource.name) {
      const isKnown = items.length > 0 ? this.#isSound(resource) : resource.namespaces && reaches(proven, resource);
      if (isCaptured || isKnown) return {};
      const whole = scopes.filter(({ basis, isServed }) => basis === "proven" || isServed);
      const isUnlisted = !told && coverage.doubts.length === 0 && reaches(whole, resource);
      const extent = lacking(`the files hold no ${resource.kind} ${resource.name}`, [], told);
      return isUnlisted && extent.shortfall ? { shortfall: { ...extent.shortfall, unlisted: true } } : extent;
    }
    if (isCaptured || reaches(proven, resource)) return {};
    const unproven = scopes.filter(({ basis }) => basis !== "proven");
    const contradictions = (): Contradiction[] => {
      const files = { saved: this.#inFiles, now: this.#savedAt };
      return contradictionsOf(
        resource,
        items,
        files,
        unproven.some(({ isServed }) => isServed),
      );
    };
    if (reaches(scopes, resource) || this.#reachesEveryNamespace(resource, scopes)) {
      const found = contradictions();
      if (!found[0]) return { assumedComplete: true };
      const seen = new Set(items.map(({ metadata }) => metadata.namespace));
      // Whole namespaces of pods may have been left out. If one is there in part, any may be.
      const isByNamespace = resource === pods && !found.some(({ namespace }) => seen.has(namespace));
      return short(found[0].reason, isByNamespace ? [{ basis: "listed", namespaces: [...seen] }, ...proven] : proven);
    }
    const listed = new Set(unproven.flatMap((scope) => scope.namespaces ?? []));
    const filtered = listed.size > 0 ? contradictions().find(({ namespace }) => listed.has(namespace)) : undefined;
    if (filtered) return short(coverage.lack ?? filtered.reason, proven);
    const partial = short("", scopes).namespaces ?? [];
    return lacking(describePart(resource, partial, items), scopes, told);
  }

  /** Some copy of the named object came through no broken archive. */
  #isSound(resource: Resource): boolean {
    return this.#state
      .holdingsOf(kindOf(resource))
      .some(
        ({ file, objects }) => !this.#faults.brokenAround(file) && objects.some((one) => isAskedFor(resource, one)),
      );
  }

  /** Namespaces that were saved one by one add up to the cluster, if the files also list the namespaces. */
  #reachesEveryNamespace(resource: Resource, scopes: readonly Scope[]): boolean {
    const kind = kindOf(namespaces);
    if (!resource.namespaced || !kind) return false;
    const { scopes: listed, spoiled } = coverageOf(kind, this.#state, this.#faults);
    const names = this.#inFiles(namespaces).map(nameOf);
    const isList = !spoiled && listed.some(({ basis }) => basis !== "gathered") && names.includes("kube-system");
    return isList && reaches(scopes, { ...resource, namespaces: names });
  }

  /** Matching a selector against a label that Insights blanked would find stalls that are not there. */
  async #withoutBlankedLabels<T extends KubeObject>(resource: Resource<T>, reading: Reading<T>): Promise<Reading<T>> {
    const held = this.#state.holdingsOf(kindOf(nodes));
    if (!held.some(isInsights)) return reading;
    if ((resource as Resource) === nodes) {
      const others = [
        ...held.flatMap((holding) => (isInsights(holding) ? [] : holding.objects)),
        ...(await this.#captured(nodes)).flatMap(({ batch }) => batch.objects),
      ];
      const blanked = new Set(held.flatMap((holding) => (isInsights(holding) ? holding.objects : [])));
      return {
        ...reading,
        items: reading.items.map((node) => (blanked.has(node) ? (withTrueLabels(node, others) as T) : node)),
      };
    }
    if (![pods, volumes, pools].some((selecting: Resource) => selecting === resource)) return reading;
    const keys = blankedKeys((await this.read(nodes)).items);
    const affected = new Set(keys.length > 0 ? reading.items.filter((object) => labelUsedBy(object, keys)) : []);
    const [first] = affected;
    if (!first) return reading;
    const label = labelUsedBy(first, keys);
    const reason = `Insights blanked the node label ${label}, which ${resource.kind} ${qualifiedName(first)} selects by`;
    const unsure = new Set([...affected].map(({ metadata }) => metadata.namespace));
    const covered = reading.shortfall ? reading.namespaces : reading.items.map(({ metadata }) => metadata.namespace);
    return {
      input: reading.input,
      lacking: reading.lacking,
      // A pool's own conditions still count.
      items: (resource as Resource) === pools ? reading.items : reading.items.filter((object) => !affected.has(object)),
      shortfall: reading.shortfall ?? { reason, remedy: saveIt(nodes) },
      namespaces: [...new Set(covered)].filter((namespace) => namespace && !unsure.has(namespace)),
    };
  }
}

type Extent = Pick<Reading<unknown>, "shortfall" | "namespaces" | "assumedComplete">;

function isInsights({ file }: Holding): boolean {
  return file.place.role === "insights";
}

function isAskedFor({ name, namespaces: wanted }: Resource, { metadata }: KubeObject): boolean {
  return (!name || metadata.name === name) && (wanted?.includes(metadata.namespace) ?? true);
}

/** The API's own list says which revision of the cluster it shows. */
function isOutdatedBy({ file, namespaces: seen, version = 0, objects }: Holding, { metadata }: KubeObject): boolean {
  const inspected = file.place.role === "list" ? file.place.namespace : undefined;
  const isInScope = metadata.namespace
    ? seen.size > 1 || seen.has(metadata.namespace) || inspected === metadata.namespace
    : objects.length > 0;
  return isInScope && metadata.resourceVersion !== "" && Number(metadata.resourceVersion) < version;
}

function scopesOf(resource: Resource, { shortfall, namespaces: covered, assumedComplete }: Reading<unknown>): Scope[] {
  if (shortfall) return covered ? [{ basis: "proven", namespaces: covered }] : [];
  return [{ basis: assumedComplete ? "listed" : "proven", namespaces: resource.namespaces }];
}

function reaches(scopes: readonly Scope[], { namespaces: wanted }: Resource): boolean {
  if (scopes.some((scope) => !scope.namespaces)) return true;
  const covered = new Set(scopes.flatMap((scope) => scope.namespaces ?? []));
  return wanted?.every((namespace) => covered.has(namespace)) ?? false;
}

function describePart({ plural }: Resource, covered: readonly string[], items: readonly KubeObject[]): string {
  if (covered.length === 0) return `the files hold ${items.length > 0 ? "only some" : "no"} ${plural}`;
  const where =
    covered.length > 3
      ? count(covered.length, "namespace")
      : `namespace${covered.length > 1 ? "s" : ""} ${listOf(covered.toSorted())}`;
  return `the files hold the ${plural} of ${where} only`;
}

function saveIt(resource: Resource, then = "add the file to --from"): Shortfall["remedy"] {
  if (resource.holdsSecrets) return "Take a capture of the cluster, which keeps none of their secrets.";
  if (resource.onlyBySelector) return "Take a capture of the cluster, which asks only for those that matter.";
  return `Save it, and ${then}: ${saveCommand(resource)}`;
}

const namesOnly = String.raw`{{range .items}}{"apiVersion":"{{.apiVersion}}","kind":"{{.kind}}","metadata":{"name":"{{.metadata.name}}"}}{{"\n"}}{{end}}`;

function fileFor(resource: Resource): string {
  // It must not replace the nodes' own file.
  if (resource.name && resource.plural === nodes.plural) return "node-config.json";
  if (resource.name) return `${resource.namespaced ? resource.name : resource.plural}.json`;
  // The platform alone has these in several namespaces.
  const isPlainlyWhole = !resource.namespaced || resource === pods || resource === budgets;
  return isPlainlyWhole ? `${resource.plural}.json` : wholeListName(resource);
}

function saveCommand(resource: Resource): string {
  const file = fileFor(resource);
  // Whole, these would hold the pull secret.
  if (resource.metadataOnly) return shell`oc get ${resource.plural} -o go-template=${namesOnly} > ${file}`;
  // `oc get` prints an empty list without its kind, which would prove nothing.
  if (!resource.name) return shell`oc get --raw ${apiPath(resource)} > ${file}`;
  const scope = resource.namespaces ? shell` -n ${resource.namespaces.join()}` : "";
  return `oc get${scope} ${shell`${resourceName(resource)} ${resource.name} -o json > ${file}`}`;
}
