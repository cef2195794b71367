import { expect, it } from "vitest";
import { problemsIn } from "../../src/engine/problems.ts";
import { compose } from "../../src/notify/message.ts";
import { renderFleetHtml } from "../../src/render/html/fleet.ts";
import { renderFleetMarkdown } from "../../src/render/markdown/report.ts";
import { renderFleetText } from "../../src/render/text/fleet.ts";
import { renderEventLines } from "../../src/render/text/watch-lines.ts";
import { renderScreen } from "../../src/render/text/watch-screen.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { report } from "../fixtures/judge.ts";

async function cordoned(context) {
  const cluster = new Cluster();
  cluster.node("worker-1").spec.unschedulable = true;
  return report(cluster, { clusterFlags: ["--context", context] });
}
const findingIn = async (context) => problemsIn((await cordoned(context)).checks)[0].root;
const uncordon = (context) => `oc adm uncordon worker-1 --context ${context}`;
const linesOf = (text) => text.split("\n").map((line) => line.trim());

it("a fleet says a shared finding once, with each cluster's own command", async () => {
  const clusters = [];
  for (const context of ["a", "b", "c", "d"])
    clusters.push({ context, verdict: "blocked", error: null, report: await cordoned(context) });
  const fleet = { verdict: "blocked", clusters };
  const text = renderFleetText(fleet, { colour: false });
  expect(text.match(/Fix: /g)).toHaveLength(1);
  expect(linesOf(text).filter((line) => line.includes("adm uncordon"))).toEqual(["a", "b", "c"].map(uncordon));
  expect(text).toContain("The commands for 1 more cluster are in");
  expect(linesOf(renderFleetMarkdown(fleet))).toContain(`- \`${uncordon("b")}\``);
  expect(renderFleetHtml(fleet, new Map())).toContain(`<code>${uncordon("d")}</code>`);
});

it("a watch keeps a command whole, in its log and on a screen that is narrower", async () => {
  const finding = await findingIn("prod");
  const event = { type: "finding", time: "2026-03-02T09:00:00.000Z", message: finding.message, finding };
  expect(renderEventLines(event)).toMatch(new RegExp(`^2026-03-02T09:00:00Z +${uncordon("prod")}$`, "m"));
  const lines = renderScreen({ open: [finding], actions: [], now: 0 }, { colour: false, columns: 30 }, 60);
  expect(linesOf(lines.join("\n"))).toContain(uncordon("prod"));
});

it("a notification ends with the first fix, unless escaping would change its command", async () => {
  const textFor = async (context) => compose("prod", ["BLOCKED."], [], await findingIn(context)).text;
  expect(linesOf(await textFor("prod"))).toContain(uncordon("prod"));
  expect(await textFor("a<b")).not.toContain("oc adm");
});
