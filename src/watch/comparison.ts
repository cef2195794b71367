// What `verify` compares, between a watch's start and its end.
import { verifyInputs } from "../../checks/verify/index.ts";
import { verification } from "../../checks/verify/verification.ts";
import type { Resource } from "../cluster/resource.ts";
import { type InputId, resources, type Snapshot } from "../cluster/snapshot.ts";
import { noTarget } from "../cluster/target-request.ts";
import type { Question } from "../engine/runner.ts";
import { type Inventory, inventoryOf } from "../platform/inventory/inventory.ts";
import type { Verified } from "../report/events.ts";
import { gather } from "../sources/gather.ts";
import type { Link } from "../sources/informers/link.ts";
import { openMonitoredSource } from "../sources/monitoring/monitored-source.ts";
import { defaultThanosTimeoutMs } from "../sources/monitoring/thanos.ts";
import type { Source } from "../sources/source.ts";
import { messageOf } from "../util/errors.ts";
import { verifiedBy } from "./guard/regressions.ts";

export class Comparison {
  readonly #link: Link;
  readonly #question: Question;
  readonly #watched: ReadonlySet<Resource>;
  #start?: { source: Source; inventory: Promise<Inventory> };

  constructor(link: Link, question: Question, watched: ReadonlySet<InputId>) {
    this.#link = link;
    // Whoever leaves out the alerts does not want Thanos asked.
    const flag = question.leftOut.get("alerts");
    this.#question = { ...question, leftOut: new Map(flag ? [["verify-alerts", flag]] : []) };
    this.#watched = new Set(Object.entries(resources).flatMap(([id, one]) => (watched.has(id as InputId) ? one : [])));
  }

  /** The guard does not wait for it. */
  begin(source: Source): void {
    const inventory = this.#read(source).then(inventoryOf);
    inventory.catch(() => {});
    this.#start = { source, inventory };
  }

  async conclude(): Promise<Verified> {
    try {
      if (!this.#start) throw new Error("the cluster was never seen");
      const before = await this.#start.inventory;
      const after = await this.#read(this.#start.source);
      return verifiedBy(verification(after, { before, regressionsOnly: true }, this.#question).report);
    } catch (error) {
      return { verdict: "incomplete", findings: [], unknown: [messageOf(error)] };
    }
  }

  /** What the watch keeps current is taken as it stands. The rest is listed once, and let go. */
  #read(watching: Source): Promise<Snapshot> {
    const { connection, timeoutMs } = this.#link;
    const live = openMonitoredSource(connection, timeoutMs, Math.min(timeoutMs, defaultThanosTimeoutMs));
    const source: Source = {
      ...watching,
      read: async (resource) => {
        const kept = this.#watched.has(resource) ? await watching.read(resource) : undefined;
        return kept && !kept.shortfall ? kept : (await live).read(resource);
      },
      readFeed: async (feed) => (await live).readFeed(feed),
    };
    const inputs = verifyInputs((id) => !this.#question.leftOut.has(id));
    return gather(source, { inputs, target: noTarget, skipsPayload: true });
  }
}
