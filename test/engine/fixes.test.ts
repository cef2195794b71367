import { expect, test } from "vitest";
import { advise, type Change, fixOf, manual } from "../../src/engine/fixes.ts";
import { oc } from "../../src/platform/oc.ts";

const budget = { kind: "PodDisruptionBudget", namespace: "shop", name: "web" };
const scale: Change = { object: { ...budget, kind: "Deployment" }, path: ["spec", "replicas"], seen: 1, wanted: 2 };

test("the fields of one object change in one patch, and the undo puts back what was seen", () => {
  const changes: Change[] = [
    { object: budget, path: ["spec", "minAvailable"], seen: null, wanted: 1 },
    { object: budget, path: ["spec", "maxUnavailable"], seen: "0%", wanted: null },
    scale,
  ];
  const { commands, undo } = fixOf({ title: "Change it", risk: "downtime", changes }, []);
  expect([...commands, ...undo].map((argv) => argv.join(" "))).toEqual([
    'oc -n shop patch poddisruptionbudget web --type merge -p {"spec":{"minAvailable":1,"maxUnavailable":null}}',
    "oc -n shop scale deployment/web --replicas=2",
    "oc -n shop scale deployment/web --replicas=1",
    'oc -n shop patch poddisruptionbudget web --type merge -p {"spec":{"minAvailable":null,"maxUnavailable":"0%"}}',
  ]);
});

test("a name that looks like a flag stays a name", () => {
  const changes: Change[] = [
    { object: { ...budget, name: "--all" }, path: ["spec", "minAvailable"], seen: 1, wanted: 0 },
  ];
  const [argv] = fixOf({ title: "Relax it", risk: "downtime", changes }, []).commands;
  expect(argv?.slice(3, 6)).toEqual(["patch", "poddisruptionbudget/--all", "--type"]);
});

test("each oc command of a pipeline gets the flags, and it runs without a shell around it", () => {
  const pipeline = [oc`get ${"a b"} -o=${"json"}`, ["grep", "^x"], oc`replace -f -`];
  const { remedy, fixes } = advise([{ ...manual("Store"), pipeline }], ["--context", "c"]);
  const script = "oc get 'a b' -o=json --context c | grep '^x' | oc replace -f - --context c";
  expect([remedy, fixes[0].commands]).toEqual([`Store: ${script}`, [["sh", "-c", script]]]);
});

test("only this cluster's oc commands get its flags, and never after --", () => {
  const fixes = [
    manual("Look", ["oc", "debug", "node/a", "--", "df"], ["ssh", "core@a"]),
    { ...manual("Ask the hub", ["oc", "get", "nodepools"]), elsewhere: true as const },
    manual("Wait."),
  ];
  expect(advise(fixes, ["--context", "my prod"]).remedy).toBe(
    "Look: oc debug node/a --context 'my prod' -- df && ssh core@a; or ask the hub: oc get nodepools; or wait.",
  );
});
