// The fault runs draw the inputs that they lose. This loses each in turn, on the same clusters, with no lab.
import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { unread } from "../../src/cluster/reading.ts";
import { exitCodeOf } from "../../src/engine/exit-codes.ts";
import { defaultSettings } from "../../src/engine/settings.ts";
import { advisory, blocked, clusterFor, healthy } from "../bench/faults/clusters.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { snapshotOf } from "../fixtures/judge.ts";
import { digestOf, object, releaseOf } from "../fixtures/objects.ts";
import { reportOf } from "../fixtures/report-of.ts";

const [patch, minor, stranger] = ["4.18.10", "4.19.3", "4.18.11"].map((version) => ({
  ...releaseOf(version),
  digest: digestOf(version),
  signature: Buffer.alloc(0),
}));
const needsRegistry = ({ name, blocker }) => name === "mirrored" || /^payload|predecessor/.test(blocker);

const refused = { reason: "lost", remedy: "", failed: true };
const failed = { ...refused, transient: true };

async function prepared(subject, skipped = ["payload"]) {
  const { cluster, flags } = clusterFor(subject, { patch, minor, stranger });
  // The lab makes this by itself.
  cluster.add(object("v1", "Namespace", "shop"));
  const target = { latest: flags.includes("--to-latest") };
  const leftOut = new Map(skipped.map((id) => [id, "--skip"]));
  const question = { checks, leftOut, target, settings: defaultSettings, clusterFlags: [] };
  const snapshot = await snapshotOf(cluster, { target });
  const judge = (inputs, asked) =>
    reportOf({ ...snapshot, inputs: { ...snapshot.inputs, ...inputs } }, { ...question, ...asked });
  const losing = (id, shortfall, asked) => judge({ [id]: unread(snapshot.inputs[id].input, shortfall) }, asked);
  return { inputs: snapshot.inputs, judge, losing };
}

it.each([...blocked, ...healthy].filter((subject) => !needsRegistry(subject)))(
  "no one lost input turns $name into its opposite",
  async (subject) => {
    const { inputs, judge, losing } = await prepared(subject);
    const [verdict, opposite] = subject.blocker ? ["blocked", "ready"] : ["ready", "blocked"];
    expect(judge().verdict).toBe(verdict);
    expect(Object.keys(inputs).filter((id) => losing(id, refused).verdict === opposite)).toEqual([]);
  },
);

it.each(advisory)("no one failed read makes $name ready", async (subject) => {
  const { inputs, judge, losing } = await prepared(subject);
  expect(judge().verdict).toBe("blocked");
  expect(Object.keys(inputs).filter((id) => losing(id, failed).verdict === "ready")).toEqual([]);
});

it("a failed read counts for every check that ran, whether it needs the input or wants it", async () => {
  const { judge, losing } = await prepared(healthy[0]);
  const ran = judge().checks.flatMap(({ id, status }) => (status === "skipped" ? [] : id));
  const read = new Set(checks.flatMap(({ id, inputs }) => (ran.includes(id) ? inputs : [])));
  expect([...read].filter((id) => losing(id, failed).verdict !== "incomplete")).toEqual([]);
});

it("a refusal, a check that is left out and a watch leave the verdict alone, and --allow-unknown the exit code", async () => {
  const { losing } = await prepared(healthy[0]);
  const report = losing("csrs", failed);
  const exits = [[], ["machines"]].map((allowUnknown) => exitCodeOf(report, { failOn: "blocker", allowUnknown }));
  expect(exits).toEqual([3, 0]);
  expect(losing("csrs", refused).verdict).toBe("ready");
  expect(losing("csrs", failed, { keepsReading: true }).verdict).toBe("ready");
  const without = await prepared(healthy[0], ["payload", "machines"]);
  expect(without.losing("csrs", failed).verdict).toBe("ready");
});

it("a kubelet that fails is a failed read, unless its node is rebooting", async () => {
  const { inputs, judge } = await prepared(healthy.find(({ name }) => name === "mid-upgrade"));
  const verdicts = ["worker-0", "worker-1"].map((node) => {
    const items = inputs.kubelets.items.map((one) => (one.node === node ? { node, shortfall: failed } : one));
    const { verdict, checks } = judge({ kubelets: { ...inputs.kubelets, items } });
    return [verdict, checks.flatMap(({ gaps }) => gaps.filter(({ transient }) => transient)).length];
  });
  expect(verdicts).toEqual([
    ["ready", 0],
    ["incomplete", 1],
  ]);
});

it("is incomplete when every chosen check is unknown, although each is advisory", async () => {
  const snapshot = await snapshotOf(new Cluster(), { unread: ["machines"] });
  const verdictOf = (...only) => {
    const leftOut = new Map(checks.flatMap(({ id }) => (only.includes(id) ? [] : [[id, "--only"]])));
    return reportOf(snapshot, { checks, leftOut, target: {}, settings: defaultSettings, clusterFlags: [] }).verdict;
  };
  expect([verdictOf("machines"), verdictOf("machines", "nodes")]).toEqual(["incomplete", "ready"]);
});
