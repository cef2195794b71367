import { installMissingTools } from "./install.ts";
import { installAdvice, missingTools } from "./tools.ts";

/** Vitest's globalSetup: installs once, before any worker looks for a tool. */
export default function setup(): void {
  const problems = installMissingTools();
  const missing = missingTools();
  if (missing.length === 0) return;
  const message = [...problems, installAdvice(missing)].join("\n");
  if (process.env.CI) throw new Error(message);
  console.error(`\nLAB TESTS WILL BE SKIPPED\n${message}\n`);
}
