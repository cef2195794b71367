// A fleet has one terminal, which its progress and every cluster's credential plugin may want.
import type { Ora } from "ora";
import pLimit from "p-limit";
import { type Connection, connect } from "../../sources/live/connection.ts";
import { resolveLogin } from "../../sources/live/kubeconfig.ts";
import { printable } from "../../util/wording.ts";
import type { ClusterFlags } from "../flags/common.ts";
import { requestTimeoutOf } from "../input/read-cluster.ts";
import { startSpinner } from "./spinner.ts";

export class FleetTerminal {
  readonly #spinner: Ora | undefined;
  readonly #total: number;
  readonly #inTurn = pLimit(1);
  #done = 0;

  static async open(total: number): Promise<FleetTerminal> {
    return new FleetTerminal(await startSpinner(progress(0, total)), total);
  }

  private constructor(spinner: Ora | undefined, total: number) {
    this.#spinner = spinner;
    this.#total = total;
  }

  /** With a person there, plugins run one at a time and may take their time. With nobody, one that waits is dead. */
  async connect(flags: ClusterFlags): Promise<Connection> {
    const login = resolveLogin(flags);
    const compression = !flags.disableCompression;
    const attended = process.stdin.isTTY || process.stderr.isTTY;
    if (!login.user.exec || !attended) return connect(login, compression, requestTimeoutOf(flags));
    return this.#inTurn(async () => {
      this.#spinner?.stop();
      process.stderr.write(`Logging in to ${printable(login.context ?? "")}\n`);
      return connect(login, compression).finally(() => this.#spinner?.start());
    });
  }

  advance(): void {
    this.#done++;
    if (this.#spinner) this.#spinner.text = progress(this.#done, this.#total);
  }

  close(): void {
    this.#spinner?.stop();
  }
}

function progress(done: number, total: number): string {
  return `Judged ${done} of ${total} clusters`;
}
