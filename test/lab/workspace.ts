import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Daemon, type Env, startDaemon } from "./processes.ts";
import { type Predicate, waitFor } from "./wait.ts";

/** A temporary folder and everything that was started in it, so that one call cleans up. */
export class Workspace {
  readonly dir: string;
  private readonly daemons: Daemon[] = [];
  private readonly cleanups: (() => unknown)[] = [];

  constructor(name: string, parent = tmpdir()) {
    this.dir = mkdtempSync(join(parent, `lab-${name}-`));
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  /** Anything but a string is written as JSON, which every YAML reader takes too. */
  write(name: string, content: string | object): string {
    writeFileSync(this.path(name), typeof content === "string" ? content : JSON.stringify(content, null, 2));
    return this.path(name);
  }

  start(name: string, argv: readonly string[], env?: Env): Daemon {
    const daemon = startDaemon(argv, this.path(`${name}.log`), { HOME: this.dir, ...env });
    this.daemons.push(daemon);
    this.onStop(daemon.stop);
    return daemon;
  }

  onStop(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  waitFor<T>(description: string, predicate: Predicate<T>, timeoutMs?: number): Promise<T> {
    const abortIf = () => {
      for (const daemon of this.daemons) daemon.assertRunning();
    };
    return waitFor(description, predicate, { timeoutMs, abortIf });
  }

  async stop(): Promise<void> {
    const failures: unknown[] = [];
    for (const cleanup of this.cleanups.splice(0).reverse()) {
      try {
        await cleanup();
      } catch (error) {
        failures.push(error);
      }
    }
    if (process.env.LAB_KEEP) console.error(`lab: kept ${this.dir}`);
    else rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
    if (failures.length > 0) throw failures[0];
  }

  /** Runs a start-up, and leaves nothing behind if it fails. */
  async orStop<T>(startUp: () => Promise<T>): Promise<T> {
    try {
      return await startUp();
    } catch (error) {
      await this.stop();
      throw error;
    }
  }
}
