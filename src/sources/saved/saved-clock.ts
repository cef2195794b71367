import type { KubeObject } from "../../cluster/meta.ts";

interface Dated extends KubeObject {
  status?: { conditions?: { lastHeartbeatTime?: string; lastTransitionTime?: string }[] };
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

  /** `oc adm inspect` adds a line like `2021-08-03 12:11:56.91 +0200 CEST m=+1.65` as it starts and ends. */
  noteTimestampFile(text: string): void {
    for (const [, day, time, hours, minutes] of text.matchAll(/^(\S+) ([\d:]+)\S* ([+-]\d\d)(\d\d)/gm)) {
      this.#stamped = later(this.#stamped, `${day}T${time}${hours}:${minutes}`);
    }
  }

  noteObject({ metadata, status }: Dated): void {
    this.noteEvent(metadata.creationTimestamp);
    for (const condition of status?.conditions ?? []) {
      this.#heartbeat = later(this.#heartbeat, condition.lastHeartbeatTime);
      this.noteEvent(condition.lastTransitionTime);
    }
  }

  noteEvent(time: string | undefined): void {
    this.#event = later(this.#event, time);
  }

  read(): { time: number; basis: string } {
    // Files that were added later must not be judged by an older dump's time, which would make every age zero.
    const isLatest = (time: number): boolean => time > 0 && Math.max(this.#heartbeat, this.#event) - time <= lagMs;
    if (isLatest(this.#stamped)) return { time: this.#stamped, basis: "the timestamp file" };
    if (isLatest(this.#heartbeat)) return { time: this.#heartbeat, basis: "the newest node heartbeat" };
    if (this.#event) return { time: this.#event, basis: "the newest timestamp in the files" };
    return { time: Date.now(), basis: "now, as the files hold no timestamp" };
  }
}
