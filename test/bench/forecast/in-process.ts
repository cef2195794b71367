// What `--only drains --from` reads and asks, without the cost of a process for each recording.
import { Readable } from "node:stream";
import { drainsCheck } from "../../../checks/drains/index.ts";
import { defaultSettings } from "../../../src/engine/settings.ts";
import { gather } from "../../../src/sources/gather.ts";
import { openSavedSource } from "../../../src/sources/saved/saved-source.ts";
import { spanningNamespaces } from "./forecast.ts";

export const aboutDrains = {
  checks: [drainsCheck],
  leftOut: new Map(),
  target: {},
  settings: defaultSettings,
  clusterFlags: [],
};

export async function snapshotOf(state) {
  const name = "state.json";
  const open = () => Readable.from([Buffer.from(JSON.stringify(state.map(spanningNamespaces)))]);
  const source = await openSavedSource([{ path: name, route: name, origin: name, named: true, open }]);
  return gather(source, { inputs: new Set(drainsCheck.inputs), target: {} });
}
