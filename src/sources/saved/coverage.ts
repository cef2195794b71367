// How much of a kind the files can be taken to hold. Absence is never health: it means something only within a scope.
import * as z from "zod";
import { list, struct, text } from "../../cluster/fields.ts";
import { groupBy } from "../../util/collections.ts";
import { describeFault, type Faults } from "./faults.ts";
import { insightsAccount } from "./insights.ts";
import { type Kind, kindsNamedBy } from "./kinds.ts";
import type { Fault, Holding, PlacedFile, SavedState } from "./saved-state.ts";

/** Where some files hold every object of a kind: in these namespaces, or anywhere. */
export interface Scope {
  namespaces?: readonly string[];
  /** `listed` rests on a list that may have been filtered, and `gathered` on lone objects that show no end. */
  basis: "proven" | "listed" | "gathered";
  /** The list is the API's own, as `oc get --raw` prints it. */
  isServed?: boolean;
}

export interface Coverage {
  scopes: Scope[];
  /** The damaged files that held this kind, or may have. */
  doubts: Fault[];
  /** Why the scopes fall short, if there is more to say than that the files lack the rest. */
  lack?: string;
  /** A damaged file of the user's that held this kind. No scope makes up for it. */
  spoiled?: string;
}

/** The kinds that must-gather and the operators' related objects name whole, which inspect saves one object a file. */
const inspectedWhole =
  /^(?:apirequestcounts|certificatesigningrequests|clusteroperators|csinodes|image\w+(?:policies|sets)|kubeletconfigs|machine\w*|nodes|persistentvolumes|securitycontextconstraints|storageclasses)$/;

export function coverageOf(kind: Kind, state: SavedState, faults: Faults): Coverage {
  const all = state.holdingsOf(kind);
  const damaged = faults.holding(kind);
  const damagedRoutes = new Set(damaged.map(({ file }) => file.route));
  const held = all.filter(({ file }) => !faults.brokenAround(file) && !damagedRoutes.has(file.route));
  const own = held.filter(({ file }) => faults.isUsersOwn(file));
  const dumped = held.filter(({ file }) => !faults.isUsersOwn(file));
  const damagedIn = (root: string): boolean => damaged.some(({ file }) => file.route.startsWith(`${root}/`));

  const scopes: Scope[] = [];
  const lacks: string[] = [];
  for (const { file, form } of dumped) {
    if (form === "objects") continue;
    if (file.place.role === "list" && file.place.kinds.includes(kind))
      scopes.push({ basis: "proven", namespaces: file.place.namespace ? [file.place.namespace] : undefined });
    else if (state.roots.layoutBeside(file.route) === "gather-extra" && isNamedFor(kind, file))
      scopes.push({ basis: "listed" });
  }
  for (const { file } of inspectedWhole.test(kind.plural) ? dumped : []) {
    if (file.place.role === "object" && !damagedIn(file.place.root))
      scopes.push({ basis: "gathered", namespaces: file.place.namespace ? [file.place.namespace] : undefined });
  }
  for (const root of state.roots.of("insights")) {
    const inRoot = dumped.filter(({ file }) => file.route.startsWith(`${root}/`));
    const isBroken = faults.brokenAround({ route: `${root}/` }) !== undefined;
    const account = isBroken || damagedIn(root) ? undefined : insightsAccount(state, root, kind, inRoot);
    if (!account) continue;
    if ("lack" in account) lacks.push(account.lack);
    else {
      const namespaces = account.covers === "all" ? undefined : namespacesIn(inRoot);
      scopes.push({ basis: account.isProven ? "proven" : "gathered", namespaces });
    }
  }
  const { boundless } = faults;
  if (boundless.length === 0) scopes.push(...ownScopes(kind, own, namespacesIn(dumped)));
  if (all.length === 0 && damaged.length === 0 && isUnserved(kind, state, faults)) scopes.push({ basis: "proven" });

  const broken = new Set(all.flatMap(({ file }) => faults.brokenAround(file) ?? []));
  const doubts = [...damaged, ...broken, ...boundless];
  const [cause] = doubts;
  const spoiled = damaged.find(({ file }) => faults.isUsersOwn(file));
  return { scopes, doubts, lack: cause ? describeFault(cause) : lacks[0], spoiled: spoiled && describeFault(spoiled) };
}

/** gather-extra lists each kind across all namespaces, in a file called by its plural. */
function isNamedFor(kind: Kind, { route }: PlacedFile): boolean {
  return kind.namespaced ? route.includes(`/${kind.plural}.json`) : kindsNamedBy(route).includes(kind);
}

function namespacesIn(holdings: readonly Holding[]): string[] {
  return [...new Set(holdings.flatMap(({ namespaces }) => [...namespaces]))];
}

/** A list does not say how it was asked for, and all of a kind may lie in one namespace. Its file's name can say so. */
export function wholeListName({ plural }: Kind): string {
  return `${plural}.all-namespaces.json`;
}

/** In the output of `oc get`, a kind that appears is complete: for one namespace only, if it looks like `oc get -n`. */
function ownScopes(kind: Kind, holdings: readonly Holding[], dumpedNamespaces: readonly string[]): Scope[] {
  // oc prints an empty list even when it was refused.
  const shown = holdings.filter(({ form }) => form !== "empty-list");
  if (shown.length === 0) return [];
  const byForm = groupBy(shown, ({ form }) => form === "objects");
  const [lone = [], lists = []] = [byForm.get(true), byForm.get(false)];
  const basis = lists.length > 0 ? "listed" : "gathered";
  const namespaces = namespacesIn(shown);
  const spansAll = ({ file, namespaces }: Holding): boolean =>
    !kind.namespaced || namespaces.size > 1 || file.route.endsWith(`/${wholeListName(kind)}`);
  const isEverywhere =
    !kind.namespaced ||
    lists.some(spansAll) ||
    (dumpedNamespaces.every((namespace) => namespaces.includes(namespace)) &&
      (namespaces.length === 0 || namespacesIn(lone).length > 1));
  const served = shown.filter(({ form }) => form === "typed-list");
  const isServed = served.length === shown.length || served.some(spansAll);
  return [{ basis, namespaces: isEverywhere ? undefined : namespaces, isServed }];
}

const discovery = z.object({
  kind: z.literal("APIGroupDiscoveryList"),
  items: z
    .array(
      z.object({
        metadata: struct({ name: text }),
        versions: list(z.object({ freshness: text, resources: list(z.object({ resource: text })) })),
      }),
    )
    .min(1),
});

/** An API is absent only when discovery says so, and inspect saves what it said. */
function isUnserved({ group, plural }: Kind, { extras }: SavedState, faults: Faults): boolean {
  const saved = extras.filter(({ extra }) => extra === "discovery");
  return (
    group !== "" &&
    saved.length > 0 &&
    saved.every(({ file, value }) => {
      const groups = faults.brokenAround(file) ? undefined : discovery.safeParse(value).data?.items;
      const versions = groups?.filter(({ metadata }) => metadata.name === group).flatMap((found) => found.versions);
      return versions?.every(
        ({ freshness, resources }) => freshness === "Current" && resources.every(({ resource }) => resource !== plural),
      );
    })
  );
}
