import type { KubeObject } from "../../cluster/meta.ts";

interface Dated extends KubeObject {
  status?: { conditions?: { lastHeartbeatTime?: string; lastTransitionTime?: string }[] };
}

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
    if (this.#stamped) return { time: this.#stamped, basis: "the timestamp file" };
    if (this.#heartbeat) return { time: this.#heartbeat, basis: "the newest node heartbeat" };
    if (this.#event) return { time: this.#event, basis: "the newest timestamp in the files" };
    return { time: Date.now(), basis: "now, as the files hold no timestamp" };
  }
}
