import { describe, it } from "vitest";
import { installAdvice, missingTools, type Tool } from "./tools.ts";

export const everydayTools: readonly Tool[] = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "kube-scheduler",
  "kubectl",
  "oc",
  "docker-registry",
  "tinyproxy",
  "openssl",
  "perl",
  "setpriv",
];

/** `describe` for tests that need the lab. A missing tool skips them loudly, and fails them in CI. */
export function describeLab(name: string, body: () => void, needs: readonly Tool[] = everydayTools): void {
  const missing = missingTools(needs);
  if (missing.length === 0) {
    describe(name, body);
  } else if (process.env.CI) {
    it(name, () => {
      throw new Error(installAdvice(missing));
    });
  } else {
    skipLoudly(name, installAdvice(missing));
  }
}

export function skipLoudly(name: string, reason: string): void {
  // Vitest may drop the console output of a file whose tests are all skipped.
  process.stderr.write(`\nSKIPPED: ${name}\n${reason}\n`);
  it.skip(`${name}: ${reason}`);
}
