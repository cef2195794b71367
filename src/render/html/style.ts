// A class such as `blocker` or `pass` sets --tone, and whatever is inside takes its colour from that.
export const style = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --rule: #d9dde3; --ink: #1b1f24; --muted: #59626e; --used: #9aa5b3;
  --red: #c4262e; --amber: #8f5b00; --green: #17753a; --violet: #7445c9; --blue: #1f66c7;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #14171c; --panel: #1e232a; --rule: #353c46; --ink: #e7eaee; --muted: #9ca6b3; --used: #5b6675;
    --red: #ff7b76; --amber: #e5b040; --green: #56c878; --violet: #bb9af7; --blue: #6aabff;
  }
}
.blocked, .block, .blocker, .stalls, .stop { --tone: var(--red); }
.warn, .warning, .may-stall { --tone: var(--amber); }
.ready, .pass { --tone: var(--green); }
.incomplete, .unknown { --tone: var(--violet); }
.skipped, .plain { --tone: var(--muted); }

* { box-sizing: border-box; print-color-adjust: exact; }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 1100px; margin: auto; padding: 24px 20px 48px; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.9em; line-height: 1.2; }
h2 { margin: 32px 0 12px; font-size: 1.25em; }
h3 { margin: 0 0 6px; font-size: 1em; }
p { margin: 6px 0; }
a, summary { color: var(--blue); }
small, .muted { color: var(--muted); font-size: .88em; font-weight: 400; }
code { font: .88em ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace; }
pre { margin: 4px 0; padding: 6px 10px; border-radius: 6px; background: var(--panel); white-space: pre-wrap; }
pre code { user-select: all; }
details { margin: 8px 0; }
summary { cursor: pointer; }

header {
  display: flex; flex-wrap: wrap; gap: 12px 32px; align-items: center; justify-content: space-between;
  padding: 20px 24px; border: 1px solid var(--tone); border-radius: 10px;
  background: color-mix(in srgb, var(--tone) 8%, var(--page));
}
header p { margin: 2px 0 0; }
.verdict strong { color: var(--tone); font-size: 1.9em; line-height: 1.2; letter-spacing: .03em; }
.facts { display: flex; flex-wrap: wrap; gap: 8px; margin: 12px 0; }
.facts div { flex: 1 1 auto; padding: 8px 14px; border-radius: 8px; background: var(--panel); }
.facts dt { color: var(--muted); font-size: .88em; }
.facts dd { margin: 0; font-size: 1.15em; font-weight: 600; }
.actions { margin: 0; padding-left: 1.8em; }
.actions li { margin: 8px 0; }
.actions p { margin: 0; }
.actions .stop { color: var(--tone); font-weight: 600; }
.part { margin: 0; padding: 8px 0; border-top: 1px solid var(--rule); }
.part > summary { font-weight: 600; }
.remark { padding: 8px 12px; border-radius: 6px; background: var(--panel); }

article {
  margin: 10px 0; padding: 12px 16px; border: 1px solid var(--rule); border-left: 4px solid var(--tone);
  border-radius: 6px;
}
.badge { margin-right: 4px; padding: 2px 8px; border-radius: 4px; background: var(--tone); color: var(--page); font-size: .85em; }
.fix { display: grid; grid-template-columns: 3.6em minmax(0, 1fr); align-items: baseline; }
.fix p { margin: 0; }
.symptoms, .entry + .entry { margin-top: 10px; padding-top: 8px; border-top: 1px solid var(--rule); }
.symptoms { font-size: .93em; }
.line code { color: var(--muted); }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 5px 16px 5px 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
.objects { margin: 6px 0 10px; }
.objects th { color: var(--muted); font-size: .88em; font-weight: 400; white-space: nowrap; }
.objects th::first-letter { text-transform: uppercase; }
.objects td:first-child { min-width: 7em; }
.checks th, .checks td:first-of-type { width: 1%; white-space: nowrap; }
td b, .disk b, summary b, p.unknown { color: var(--tone); }

.key { display: flex; flex-wrap: wrap; gap: 2px 18px; color: var(--muted); font-size: .88em; --tone: var(--green); }
.key i { position: static; display: inline-block; width: 18px; height: 11px; margin-right: 6px; vertical-align: -1px; }
.disks, .lanes { display: grid; gap: 5px 14px; align-items: center; margin: 8px 0; }
.disks { grid-template-columns: fit-content(32%) minmax(0, 1fr) auto auto; }
.lanes { grid-template-columns: fit-content(32%) minmax(0, 1fr) 32%; }
.disk, .lane { display: contents; }
.disk > span { grid-column: 1; }
.disk b { font-size: .88em; }
.bar { position: relative; display: flex; height: 16px; overflow: hidden; border-radius: 3px; background: var(--panel); }
.bar i { flex: none; }
.blank { border: 1px dashed var(--tone); }
.used { background: var(--used); }
.need { background: var(--tone); }
.most { opacity: .45; }
.reserve {
  position: absolute; inset: 0 0 0 auto; border-left: 2px solid var(--ink);
  background: color-mix(in srgb, var(--red) 14%, transparent);
}

.pool { margin-top: 18px; }
.track { border-radius: 3px; background: var(--panel); }
.turn { display: block; border-radius: 3px; background: var(--tone); color: var(--page); font: 600 11px/18px system-ui, sans-serif; text-align: center; }
.turn.updates { --tone: var(--blue); }
.turn.later { background: none; color: var(--muted); box-shadow: inset 0 0 0 1px var(--used); }
.lane.stalls > small, .lane.may-stall > small, li.stalls, li.may-stall { color: var(--tone); font-weight: 600; }
.tiles { display: flex; flex-wrap: wrap; gap: 6px 3px; }
.tiles > div { flex: 1 0 18px; }
.tiles.dense > div { flex: 0 0 12px; min-width: 0; }
.tiles small { display: block; height: 16px; font-size: 11px; white-space: nowrap; }
.tiles i { height: 7px; margin-top: 2px; border-radius: 2px; }
.tiles.dense i { height: 12px; }
.turns { margin: 8px 0; padding: 0; list-style: none; font-size: .93em; }

.matrix { font-size: .93em; }
.matrix th, .matrix td { padding: 3px 12px 3px 0; vertical-align: middle; }
.matrix .word, .matrix:not(.wide) [data-column] { white-space: nowrap; }
.matrix tbody th { width: 26%; min-width: 7em; }
.matrix.wide tbody th { width: 16%; }
.matrix td:not(.mark) { min-width: 5em; }
.matrix thead th { vertical-align: bottom; overflow-wrap: normal; }
.matrix.wide { font-size: .85em; }
.matrix.wide tr > :not(.mark, .check) { padding-right: 6px; }
.matrix .check, .matrix .mark { width: 26px; line-height: 1.15; padding: 3px 0; text-align: center; }
.check span { display: inline-block; writing-mode: vertical-rl; rotate: 180deg; font-weight: 400; white-space: nowrap; }
.mark { color: var(--tone); font-weight: 700; }
.mark:not(.pass, .skipped) { background: color-mix(in srgb, var(--tone) 16%, transparent); }
.cluster { margin: 0; padding: 8px 0; border-bottom: 1px solid var(--rule); }
.cluster > summary { color: var(--ink); font-weight: 600; }
.cluster > div { padding: 0 0 16px 16px; scroll-margin-top: 48px; }
.cluster h2 { margin-top: 20px; font-size: 1.1em; }

/* Too narrow for columns: each cluster names the checks that did not pass. */
@media screen and (max-width: 900px) {
  .matrix thead, .matrix :is(.mark.pass, .mark.skipped, .unjudged .mark, .unjudged [data-column]) { display: none; }
  .matrix, .matrix tbody { display: block; }
  .matrix tr { display: flex; flex-wrap: wrap; gap: 2px 8px; padding: 6px 0; border-bottom: 1px solid var(--rule); }
  .matrix tr > * { padding: 0; border: 0; }
  .matrix tbody th { flex: 1 1 60%; }
  .matrix .word { text-align: right; }
  .matrix .mark { width: auto; padding: 3px 6px; border-radius: 4px; }
  .matrix .mark::after { content: " " attr(data-check); font-weight: 400; }
  .matrix [data-column]::before { content: attr(data-column) ": "; color: var(--muted); }
}
@media screen and (max-width: 640px) {
  .objects thead { display: none; }
  .objects tr { display: flex; flex-wrap: wrap; gap: 0 12px; padding: 5px 0; border-bottom: 1px solid var(--rule); }
  .objects tr > td { min-width: 0; padding: 0; border: 0; }
  .objects td::before { content: attr(data-column) ": "; color: var(--muted); }
  .cluster > div { padding-left: 0; }
  .disks { grid-template-columns: fit-content(40%) minmax(0, 1fr) auto; }
  .lanes { grid-template-columns: fit-content(40%) minmax(0, 1fr); }
  .checks tr { display: flex; flex-wrap: wrap; border-bottom: 1px solid var(--rule); }
  .checks tr > * { width: auto !important; padding-block: 2px; border: 0; }
  .checks td:last-child { flex-basis: 100%; }
  .disk > small, .lane > small { grid-column: 2 / -1; }
}
@page { margin: 14mm; }
@media print {
  body { font-size: 11px; }
  main { max-width: none; padding: 0; }
  h2 { margin-top: 20px; }
  th, td { padding-block: 2px; }
  pre { padding-block: 3px; }
  h2, h3, .key, summary { break-after: avoid; }
  article:not(:has(.entry)), .entry, tr, .pool:not(:has([open])) { break-inside: avoid; }
  .bar { height: 11px; }
  .matrix .check, .matrix .mark { width: 14px; }
  details:not(.bulk)::details-content { content-visibility: visible; }
  details:not(.bulk) > summary { display: block; color: var(--ink); font-weight: 600; }
  .actions li { break-inside: avoid; }
  .cluster + .cluster { break-before: page; }
  .cluster > summary { font-size: 1.4em; }
}
`;
