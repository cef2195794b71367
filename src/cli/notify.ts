import { beforeExit } from "../exit-tasks.ts";
import type { Webhook } from "../notify/webhook.ts";

export interface NotifyFlags {
  notify?: string;
  from?: string[];
}

/** The receiver that --notify or the environment names, if any. The process waits a little for it before it exits. */
export async function openWebhook({ notify, from }: NotifyFlags): Promise<Webhook | undefined> {
  // Saved state is judged with no network call that was not asked for.
  const address = notify ?? ((!from && process.env.UPGRADE_PREFLIGHT_NOTIFY) || undefined);
  if (address === undefined) return undefined;
  const { Webhook } = await import("../notify/webhook.ts");
  const webhook = new Webhook(address, (line) => process.stderr.write(`warning: ${line}\n`));
  beforeExit(() => webhook.close());
  return webhook;
}
