// What dumps hold of a cluster's monitoring and of etcd's own reports. Each is a state, so the newest stands alone.
import { alerts, alertsReply } from "../../cluster/inputs/alerts.ts";
import type { EtcdInfo } from "../../cluster/inputs/etcd-info.ts";
import { etcdMetrics } from "../../cluster/inputs/metrics.ts";
import type { Feed } from "../../cluster/inputs/monitoring.ts";
import { etcd } from "../../cluster/inputs/operators.ts";
import { type Reading, unread } from "../../cluster/reading.ts";
import { shortfallIn } from "../collect/receipt.ts";
import { etcdInfoIn, etcdSizesIn } from "./etcd-files.ts";
import { describeFault, type Faults } from "./faults.ts";
import { kindOf } from "./kinds.ts";
import type { PlacedFile, SavedExtra, SavedState } from "./saved-state.ts";

const mostInsightsAlerts = 1000;
const saveAlerts =
  "Save them, and add the file to --from: oc -n openshift-monitoring exec prometheus-k8s-0 -c prometheus -- curl -s localhost:9090/api/v1/alerts > alerts.json";
const captureIt = "Judge the live cluster, or save it whole: oc upgrade-preflight capture FILE";

/** A file that does not say when it was saved is taken as new: it was most likely added to fill a gap. */
function timeOf(state: SavedState, file: PlacedFile): number {
  return state.savedAt(file) ?? Number.MAX_SAFE_INTEGER;
}

function newestExtras(state: SavedState, faults: Faults, isWanted: (extra: SavedExtra) => boolean): SavedExtra[] {
  const sound = state.extras.filter((extra) => isWanted(extra) && !faults.brokenAround(extra.file));
  const newest = Math.max(...sound.map(({ file }) => timeOf(state, file)));
  return sound.filter(({ file }) => timeOf(state, file) === newest);
}

const isEtcd = ({ file }: SavedExtra): boolean => file.route.includes("/etcd_info/");

function inFiles<T>(feed: Feed<T>, state: SavedState, faults: Faults): { reading: Reading<T>; time: number } {
  const { input } = feed;
  if (input === etcdMetrics.input) {
    const files = newestExtras(state, faults, isEtcd);
    const items = etcdSizesIn(files).map((member) => feed.item.parse(member));
    const shortfall = { reason: "a must-gather holds no sync times", remedy: captureIt };
    if (files[0] && items.length > 0)
      return { reading: { input, items, shortfall }, time: timeOf(state, files[0].file) };
  }
  if (input !== alerts.input)
    return {
      reading: unread(input, { reason: `the files hold no ${input}`, remedy: captureIt, unsaved: true }),
      time: 0,
    };

  const files = newestExtras(state, faults, ({ extra }) => extra === "alerts");
  // Two replicas of Prometheus, or a reply saved twice, hold the same alerts.
  const found = files.flatMap(({ value }) => alertsReply.parse(value));
  const items = [
    ...new Map(found.map((alert) => [JSON.stringify([alert.labels, alert.state]), alert])).values(),
  ] as T[];
  const fault = faults.all.find(({ file }) => /\/(?:alerts|rules)\.json$/.test(file.route));
  const isCapped = files.some(({ value }) => Array.isArray(value) && value.length === mostInsightsAlerts);
  const reason = isCapped
    ? `Insights stopped at its limit of ${mostInsightsAlerts} alerts`
    : files.length === 0 && (fault ? describeFault(fault) : "the files hold no alerts");
  const unsaved = files.length === 0 && !fault && { unsaved: true as const };
  const reading = { input, items, ...(reason && { shortfall: { reason, remedy: saveAlerts, ...unsaved } }) };
  return { reading, time: files[0] ? timeOf(state, files[0].file) : 0 };
}

/** What the collect script asked Prometheus. Where that failed, other files may still hold it. */
function collected<T>(feed: Feed<T>, state: SavedState, faults: Faults): { reading: Reading<T>; time: number } {
  const { input, path } = feed;
  const other = inFiles(feed, state, faults);
  const own = state.receipts.filter(({ file, receipt }) => receipt.request === path && !faults.brokenAround(file));
  const [newest] = own.sort((a, b) => timeOf(state, b.file) - timeOf(state, a.file));
  if (!newest) return other;
  const [items, time] = [feed.reply.safeParse(newest.receipt.reply).data, timeOf(state, newest.file)];
  if (items && (other.reading.shortfall || time >= other.time)) return { reading: { input, items }, time };
  return other.reading.shortfall?.unsaved
    ? { reading: unread(input, shortfallIn(newest.receipt, input)), time }
    : other;
}

export async function readSavedFeed<T>(feed: Feed<T>, state: SavedState, faults: Faults): Promise<Reading<T>> {
  let best = collected(feed, state, faults);
  for (const { source } of state.captures) {
    const reading = await source.readFeed?.(feed);
    const time = source.observedAt();
    if (!reading) continue;
    const isBetter =
      Boolean(reading.shortfall) === Boolean(best.reading.shortfall) ? time > best.time : !reading.shortfall;
    if (isBetter) best = { reading, time };
  }
  return best.reading;
}

/** Undefined if a later path holds the etcd operator's own account. */
export function savedEtcdInfo(state: SavedState, faults: Faults): EtcdInfo | undefined {
  const files = newestExtras(state, faults, isEtcd);
  const accounts = [
    ...(files[0] ? [{ time: timeOf(state, files[0].file), info: etcdInfoIn(files) }] : []),
    ...state.captures.map(({ source }) => ({ time: source.observedAt(), info: source.etcdInfo })),
    ...state.holdingsOf(kindOf(etcd)).map(({ file }) => ({ time: state.savedAt(file) ?? 0, info: undefined })),
  ];
  // On a tie the first stays first, and a must-gather holds both.
  return accounts.sort((a, b) => b.time - a.time)[0]?.info;
}
