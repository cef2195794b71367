import { readFileSync } from "node:fs";
import jsYaml from "js-yaml";
import { kubeconfigFiles } from "../../sources/live/kubeconfig-files.ts";
import { decodeText } from "../../sources/text-file.ts";

/** A file that cannot be read offers nothing: the command itself will say what is wrong with it. */
export function kubeconfigNames(section: "contexts" | "clusters" | "users", kubeconfig: string | undefined): string[] {
  const names = kubeconfigFiles(kubeconfig, process.env).flatMap((file) => {
    try {
      // Certificates are most of a kubeconfig, and of the time that parsing it takes.
      const text = decodeText(readFileSync(file)).replace(/-data: [\w+/=]+$/gm, "-data:");
      // Any other shape throws, or has no names.
      const config = jsYaml.load(text) as Record<typeof section, { name: unknown }[]>;
      return config[section].map(({ name }) => name);
    } catch {
      return [];
    }
  });
  return [...new Set(names.filter((name) => typeof name === "string"))];
}
