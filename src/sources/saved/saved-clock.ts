import type { KubeObject } from "../../cluster/meta.ts";

interface Dated extends KubeObject {
  status?: { conditions?: { status?: string; lastHeartbeatTime?: string; lastTransitionTime?: string }[] };
}

/** A node's heartbeat is written this seldom. */
const lagMs = 5 * 60_000;

function later(known: number, time: string | undefined): number {
  return Math.max(known, Date.parse(time ?? "") || 0);
}

/** Works out when state was saved, from the best evidence in it. */
export class SavedClock {
  #stamped = 0;
  #heartbeat = 0;
  #event = 0;
  #archived = 0;
  #captured = 0;

  /** One clock for all that several have seen. */
  static joined(clocks: Iterable<SavedClock>): SavedClock {
    const joined = new SavedClock();
    for (const clock of clocks) {
      joined.#stamped = Math.max(joined.#stamped, clock.#stamped);
      joined.#heartbeat = Math.max(joined.#heartbeat, clock.#heartbeat);
      joined.#event = Math.max(joined.#event, clock.#event);
      joined.#archived = Math.max(joined.#archived, clock.#archived);
      joined.#captured = Math.max(joined.#captured, clock.#captured);
    }
    return joined;
  }

  /** An Insights archive is named like `insights-2024-08-28-045506.tar.gz`, in UTC. People rename them. */
  noteInsights(route: string, modified: number | undefined): void {
    const [, day, ...time] = /insights-(\d{4}-\d\d-\d\d)-(\d\d)(\d\d)(\d\d)/.exec(route) ?? [];
    this.#archived = Math.max(this.#archived, day ? later(0, `${day}T${time.join(":")}Z`) : (modified ?? 0));
  }

  /** `oc adm inspect` adds a line like `2021-08-03 12:11:56.91 +0200 CEST m=+1.65` as it starts and ends. */
  noteTimestampFile(text: string): void {
    for (const [, day, time, hours, minutes] of text.matchAll(/^(\S+) ([\d:]+)\S* ([+-]\d\d)(\d\d)/gm)) {
      this.#stamped = later(this.#stamped, `${day}T${time}${hours}:${minutes}`);
    }
  }

  noteCapture(time: number): void {
    this.#captured = Math.max(this.#captured, time);
  }

  noteObject({ metadata, status }: Dated): void {
    this.noteEvent(metadata.creationTimestamp);
    for (const condition of status?.conditions ?? []) {
      // A silent node's last heartbeat says nothing of when it was saved.
      if (condition.status !== "Unknown") this.#heartbeat = later(this.#heartbeat, condition.lastHeartbeatTime);
      this.noteEvent(condition.lastTransitionTime);
    }
  }

  noteEvent(time: string | undefined): void {
    this.#event = later(this.#event, time);
  }

  /** Undefined unless the files say when they were saved. The newest event alone may be months before that. */
  savedAt(): number | undefined {
    return this.#captured || this.#stamped || this.#heartbeat ? this.read().time : undefined;
  }

  /** The files were saved no earlier than this. Zero if they hold no time. */
  notBefore(): number {
    return this.savedAt() ?? this.#event;
  }

  read(): { time: number; basis: string } {
    // Files that were added later must not be judged by an older dump's time, which would make every age zero.
    const isLatest = (time: number): boolean => time > 0 && Math.max(this.#heartbeat, this.#event) - time <= lagMs;
    if (isLatest(this.#captured) && this.#captured >= this.#stamped)
      return { time: this.#captured, basis: "when the capture was taken" };
    if (isLatest(this.#stamped)) return { time: this.#stamped, basis: "the timestamp file" };
    // Copying or repacking gives files a later time, which would make young things look old.
    if (isLatest(this.#archived) && this.#archived - Math.max(this.#heartbeat, this.#event) <= 12 * lagMs)
      return { time: this.#archived, basis: "when the Insights archive was written" };
    if (isLatest(this.#heartbeat)) return { time: this.#heartbeat, basis: "the newest node heartbeat" };
    if (this.#event) return { time: this.#event, basis: "the newest timestamp in the files" };
    return { time: Date.now(), basis: "now, as the files hold no timestamp" };
  }
}
