// A bar for each node's disk: what is used, what the update adds, and the eviction threshold that it must stay under.

import type { DiskAssessment } from "../../platform/disk/room.ts";
import { count, size } from "../../util/wording.ts";
import { type Content, type Markup, markup } from "../shared/markup.ts";
import type { NodeDisks } from "./charts.ts";
import { foldedInPrint, foldedSection, percent } from "./parts.ts";

const shownNodes = 12;

const fits: Record<DiskAssessment["fit"], { rank: number; tone: string; word: string }> = {
  "past-threshold": { rank: 0, tone: "blocker", word: "past the threshold" },
  no: { rank: 0, tone: "blocker", word: "no room" },
  maybe: { rank: 1, tone: "warning", word: "tight" },
  "after-collection": { rank: 3, tone: "pass", word: "fits after cleanup" },
  yes: { rank: 4, tone: "pass", word: "fits" },
};
const unmeasuredRank = 2;

export function diskSection(nodes: readonly NodeDisks[]): Content {
  if (nodes.length === 0) return false;
  const sorted = nodes.toSorted((a, b) => rankOf(a) - rankOf(b) || spareOf(a) - spareOf(b) || 0);
  const rest = sorted.slice(shownNodes);
  const troubled = rest.filter((node) => rankOf(node) <= unmeasuredRank).length;
  const state = troubled > 0 ? `${troubled} of them short, tight or not measured` : "all with room";
  return foldedSection("Disk", [
    markup`<p class="key"><span><i class="used"></i>used</span><span><i class="need"></i>the update adds</span>
<span><i class="need most"></i>and may add</span><span><i class="reserve"></i>past the eviction threshold</span></p>
<div class="disks">${sorted.slice(0, shownNodes).map(rowsOf)}</div>`,
    rest.length > 0 &&
      foldedInPrint(
        `${count(rest.length, "more node")}, ${state}`,
        markup`<div class="disks">${rest.map(rowsOf)}</div>`,
      ),
  ]);
}

function rankOf({ disks }: NodeDisks): number {
  return disks.length === 0 ? unmeasuredRank : Math.min(...disks.map(({ fit }) => fits[fit].rank));
}

function spareOf({ disks }: NodeDisks): number {
  return Math.min(...disks.filter(({ unit }) => unit === "bytes").map(({ headroom, need }) => headroom - need.high));
}

function rowsOf({ node, disks }: NodeDisks): Content {
  if (disks.length === 0)
    return markup`<div class="disk unknown"><span>${node}</span><div class="bar blank"></div><b>not measured</b></div>\n`;
  // Inodes are seldom what runs out.
  return disks.filter(({ unit, fit }) => unit === "bytes" || fit !== "yes").map((disk) => row(node, disk));
}

function row(node: string, { mount, unit, gauge, headroom, need, fit }: DiskAssessment): Markup {
  const { capacity, available, threshold } = gauge;
  const amount = (value: number): string => (unit === "bytes" ? size(value) : Math.round(value).toLocaleString("en"));
  const used = capacity - available;
  const which = [mount !== "shared" && mount, unit !== "bytes" && unit].filter(Boolean).join(" ");
  const room = `${amount(Math.abs(headroom))} ${headroom < 0 ? "over" : "left"}`;
  const whole = `${amount(used)} of ${amount(capacity)} used; the update adds ${amount(need.low)} to ${amount(need.high)}`;
  const part = (kind: string, value: number): Markup =>
    markup`<i class="${kind}" style="width:${percent(value, capacity)}"></i>`;
  const parts = [part("used", used), part("need", need.low), part("need most", need.high - need.low)];
  return markup`<div class="disk ${fits[fit].tone}"><span>${node}${which && markup` <small>${which}</small>`}</span>
<div class="bar" role="img" title="${whole}">${parts}${part("reserve", threshold)}</div>
<b>${fits[fit].word}</b><small>${room}, needs up to ${amount(need.high)}</small></div>
`;
}
