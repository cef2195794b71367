// A fleet has one terminal, which its progress and every cluster's credential plugin may want.
import pLimit from "p-limit";
import { type Connection, connect } from "../../sources/live/connection.ts";
import { resolveLogin } from "../../sources/live/kubeconfig.ts";
import { printable } from "../../util/wording.ts";
import { type ConnectionRequest, requestTimeoutOf } from "../input/read-cluster.ts";
import { startSpinner } from "./spinner.ts";

export interface FleetTerminal {
  connect(request: ConnectionRequest): Promise<Connection>;
  advance(): void;
  close(): void;
}

export async function openFleetTerminal(total: number): Promise<FleetTerminal> {
  let done = 0;
  const progress = (): string => `Judged ${done} of ${total} clusters`;
  const spinner = await startSpinner(progress());
  const inTurn = pLimit(1);
  return {
    // With a person there, plugins run one at a time and may take their time. With nobody, one that waits is dead.
    async connect(request) {
      const login = resolveLogin(request);
      const compression = !request.disableCompression;
      const attended = process.stdin.isTTY || process.stderr.isTTY;
      if (!login.user.exec || !attended) return connect(login, compression, requestTimeoutOf(request));
      return inTurn(async () => {
        spinner?.stop();
        process.stderr.write(`Logging in to ${printable(login.context ?? "")}\n`);
        return connect(login, compression).finally(() => spinner?.start());
      });
    },
    advance() {
      done++;
      if (spinner) spinner.text = progress();
    },
    close: () => spinner?.stop(),
  };
}
