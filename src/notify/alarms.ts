// Picks, from a watch's events, those that should wake a person.
import type { WatchEvent } from "../report/events.ts";
import type { Finding } from "../report/report.ts";
import type { codes } from "../watch/guard/codes.ts";
import { compose, linesFor, type Message } from "./message.ts";

const always: readonly WatchEvent["type"][] = [
  "paused",
  "pause-changed",
  "would-pause",
  "resumed",
  "overridden",
  "finished",
];
/** Only a person can help, and the night is lost if nobody does. */
const urgentWarnings: readonly (keyof typeof codes)[] = [
  "watch/window-overrun",
  "watch/soak-failing",
  "watch/pause-needs-a-person",
];

function isUrgent({ severity, code, waiver }: Finding): boolean {
  return !waiver && (severity === "blocker" || urgentWarnings.some((urgent) => urgent === code));
}

/** The API server comes and goes in every upgrade. */
const usualOutageMs = 120_000;
const mostEvents = 50;

export class Alarms {
  readonly #post: (message: Message) => void;
  readonly #outageMs: number;
  #cluster: string | null;
  /** One fault on many nodes is one message, so blockers that are found together wait for each other. */
  readonly #blockers: WatchEvent[] = [];
  #outage?: { timer: NodeJS.Timeout; isTold: boolean };

  /** `context` names the cluster until it has been seen. */
  constructor(post: (message: Message) => void, context: string | undefined, graceMs = usualOutageMs) {
    this.#post = post;
    this.#cluster = context || null;
    this.#outageMs = graceMs;
  }

  hear(event: WatchEvent): void {
    if (event.type === "started") this.#cluster = event.cluster.name;
    else if (event.type === "disconnected") this.#awaitReturn(event);
    else if (event.type === "reconnected" && this.#endOutage()) this.#raise(event);
    else if (event.type === "finding" && isUrgent(event.finding)) {
      if (this.#blockers.push(event) === 1) setImmediate(() => this.#raiseBlockers());
    } else if (always.includes(event.type)) this.#raise(event);
    if (event.type === "finished") this.#endOutage();
  }

  /** A watch that fails has no last event, and leaves the upgrade unguarded all the same. */
  fail(reason: string): void {
    this.#endOutage();
    this.#post(compose(this.#cluster, [`The watch failed, and guards nothing. ${reason}`]));
  }

  #awaitReturn(event: WatchEvent): void {
    const tell = (): void => {
      outage.isTold = true;
      this.#raise(event);
    };
    const outage = { timer: setTimeout(tell, Math.min(this.#outageMs, usualOutageMs)), isTold: false };
    this.#outage = outage;
  }

  /** Whether anyone was told of it. */
  #endOutage(): boolean {
    const outage = this.#outage;
    clearTimeout(outage?.timer);
    this.#outage = undefined;
    return outage?.isTold === true;
  }

  #raise(event: WatchEvent): void {
    this.#raiseBlockers();
    this.#post(compose(this.#cluster, linesFor(event), [event]));
  }

  #raiseBlockers(): void {
    const events = this.#blockers.splice(0);
    if (events.length > 0) this.#post(compose(this.#cluster, events.flatMap(linesFor), events.slice(0, mostEvents)));
  }
}
