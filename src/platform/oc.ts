import type { Shortfall } from "../cluster/reading.ts";
import { commandLine } from "../util/wording.ts";

/** An `oc` command as an argv. Only the template's own spaces part words, so a value from the cluster stays in one. */
export function oc(parts: TemplateStringsArray, ...values: (string | number)[]): string[] {
  const argv = ["oc", ""];
  for (const [index, part] of parts.entries()) {
    const [rest = "", ...words] = part.split(" ");
    argv.push(`${argv.pop()}${rest}`, ...words);
    argv.push(`${argv.pop()}${values[index] ?? ""}`);
  }
  return argv;
}

/** A gap's remedy that ends in a command for this cluster. The report adds the run's connection flags to it. */
export function byRunning(words: string, argv: readonly string[]): Pick<Shortfall, "remedy" | "endsInCommand"> {
  return { remedy: `${words}: ${commandLine(argv)}`, endsInCommand: true };
}
