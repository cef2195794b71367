// The fault runs draw the inputs that they lose. This loses each in turn, on the same clusters, with no lab.
import { expect, it } from "vitest";
import { checks } from "../../checks/index.ts";
import { unread } from "../../src/cluster/reading.ts";
import { defaultSettings } from "../../src/engine/settings.ts";
import { blocked, clusterFor, healthy } from "../bench/faults/clusters.ts";
import { snapshotOf } from "../fixtures/judge.ts";
import { digestOf, object, releaseOf } from "../fixtures/objects.ts";
import { reportOf } from "../fixtures/report-of.ts";

const [patch, minor] = ["4.18.10", "4.19.3"].map((version) => ({
  ...releaseOf(version),
  digest: digestOf(version),
  signature: Buffer.alloc(0),
}));
const needsRegistry = ({ name, blocker }) => name === "mirrored" || /^payload|predecessor/.test(blocker);

it.each([...blocked, ...healthy].filter((subject) => !needsRegistry(subject)))(
  "no one lost input turns $name into its opposite",
  async (subject) => {
    const { cluster, flags } = clusterFor(subject, { patch, minor });
    // The lab makes this by itself.
    cluster.add(object("v1", "Namespace", "shop"));
    const target = { latest: flags.includes("--to-latest") };
    const leftOut = new Map([["payload", "--skip"]]);
    const question = { checks, leftOut, target, settings: defaultSettings, clusterFlags: [] };
    const snapshot = await snapshotOf(cluster, { target });
    const [verdict, opposite] = subject.blocker ? ["blocked", "ready"] : ["ready", "blocked"];
    expect(reportOf(snapshot, question).verdict).toBe(verdict);

    const flipping = Object.entries(snapshot.inputs).filter(([id, { input }]) => {
      const inputs = { ...snapshot.inputs, [id]: unread(input, { reason: "lost", remedy: "", failed: true }) };
      return reportOf({ ...snapshot, inputs }, question).verdict === opposite;
    });
    expect(flipping.map(([id]) => id)).toEqual([]);
  },
);
