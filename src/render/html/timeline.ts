// Each pool's rollout, from left to right in rounds of nodes that are down together.

import type { Step } from "../../report/plan.ts";
import { groupBy } from "../../util/collections.ts";
import { count, listOf } from "../../util/wording.ts";
import { type Content, type Markup, markup } from "../shared/markup.ts";
import { describePool, describeStep, range } from "../shared/rollout.ts";
import type { PoolTimeline, Rollout } from "./charts.ts";
import { foldedInPrint, foldedSection, percent } from "./parts.ts";

/** Past this, a row for each node would run over pages. */
const mostRows = 20;
const namedStalls = 5;

interface Turn extends Step {
  state: "updates" | "stalls" | "may-stall" | "later";
  /** What stops it, if anything does. */
  trouble?: string;
}

export function rolloutSection(rollout: Rollout | undefined): Content {
  if (!rollout || rollout.pools.length === 0) return false;
  const { partial, pools } = rollout;
  return foldedSection("Rollout", [
    markup`<p>Only the drains are rehearsed.</p>`,
    partial && markup`<p class="unknown"><b>Not all was read, so it may stall where none is drawn.</b></p>`,
    markup`<p class="key"><span><i class="turn updates"></i>drains and reboots</span>
<span><i class="turn stalls"></i>stalls, or has a blocker</span><span><i class="turn may-stall"></i>may stall</span>
<span><i class="turn later"></i>after the stall is fixed</span></p>`,
    pools.map((pool) => timeline(pool, turnsOf(pool, rollout))),
  ]);
}

/** A stalled node keeps its place among `maxUnavailable`, so the pool goes on until stalls hold every place. */
function turnsOf({ order, maxUnavailable }: PoolTimeline, { certainStalls, blockers }: Rollout): Turn[] {
  let held = 0;
  return order.map((step) => {
    const [budgets, codes] = [listOf(step.stalledBy, 3), blockers.get(step.node)];
    if (budgets && certainStalls.has(step.node)) {
      held++;
      return { ...step, state: "stalls", trouble: `Stalls on ${budgets}` };
    }
    if (codes) return { ...step, state: "stalls", trouble: `Blocker: ${listOf(codes)}` };
    if (budgets) return { ...step, state: "may-stall", trouble: `May stall on ${budgets}` };
    return { ...step, state: held >= maxUnavailable ? "later" : "updates" };
  });
}

function timeline(pool: PoolTimeline, turns: readonly Turn[]): Markup {
  const rounds = turns.reduce((most, { round }) => Math.max(most, round), 1);
  return markup`<div class="pool"><h3>${pool.name} pool <small>${describePool(pool)}</small></h3>
${turns.length <= mostRows ? rows(turns, rounds) : tiles(turns)}
<p class="muted">${count(rounds, "round")}, taking ${range(pool.duration)}, from ${pool.duration.basis}.</p></div>
`;
}

function describeTurn({ trouble, zone, moves }: Turn): string {
  const [waiting, lost] = [moves.filter(({ waits }) => waits).length, moves.filter(({ to }) => to === null).length];
  const fates = [
    zone,
    `${count(moves.length, "pod")} evicted`,
    waiting && `${waiting} waiting`,
    lost && `${lost} lost`,
  ];
  return trouble ?? fates.filter(Boolean).join(", ");
}

function rows(turns: readonly Turn[], rounds: number): Markup {
  const row = (turn: Turn): Markup => {
    const place = `margin-left:${percent(turn.round - 1, rounds)};width:${percent(1, rounds)}`;
    return markup`<div class="lane ${turn.state}"><span>${turn.node}</span>
<div class="track"><i class="turn ${turn.state}" style="${place}" title="${describeStep(turn, false)}">${turn.round}</i></div>
<small>${describeTurn(turn)}</small></div>
`;
  };
  return markup`<div class="lanes">${turns.map(row)}</div>`;
}

function tiles(turns: readonly Turn[]): Markup {
  const rounds = [...groupBy(turns, ({ round }) => round)].sort(([a], [b]) => a - b);
  const labelEvery = rounds.length > 40 ? 10 : 1;
  const columns = rounds.map(([round, together]) => {
    const cells = together.map(
      (turn) => markup`<i class="turn ${turn.state}" title="${turn.node}: ${describeTurn(turn)}"></i>`,
    );
    return markup`<div><small>${(round === 1 || round % labelEvery === 0) && round}</small>${cells}</div>`;
  });
  const item = (turn: Turn): Markup =>
    markup`<li class="${turn.state}">Round ${turn.round}, <b>${turn.node}</b>: ${describeTurn(turn)}</li>\n`;
  const stalls = turns.filter(({ trouble }) => trouble);
  const more = stalls.length > namedStalls && markup`<li>And ${stalls.length - namedStalls} more.</li>`;
  return markup`<div class="tiles${rounds.length > 40 && " dense"}">${columns}</div>
<ul class="turns">${stalls.slice(0, namedStalls).map(item)}${more}</ul>
${foldedInPrint("Every node, in order", markup`<ul class="turns">${turns.map(item)}</ul>`)}`;
}
