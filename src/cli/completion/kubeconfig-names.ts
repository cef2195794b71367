import { readFileSync } from "node:fs";
import jsYaml from "js-yaml";
import { kubeconfigFiles } from "../../sources/live/kubeconfig-files.ts";
import { decodeText } from "../../sources/text-file.ts";

/** A file that cannot be read offers nothing: the command itself will say what is wrong with it. */
export function kubeconfigNames(section: "contexts" | "clusters" | "users", kubeconfig: string | undefined): string[] {
  const names = kubeconfigFiles(kubeconfig, process.env).flatMap((file) => {
    try {
      const whole = decodeText(readFileSync(file));
      // Parsing all of a fleet's kubeconfig is slow for a keystroke. As the clients write it, a section stands alone.
      const alone = new RegExp(`^${section}:\\r?\\n(?:[ #-].*\\r?(?:\\n|$)|\\r?\\n)+`, "m").exec(whole)?.[0];
      const text = alone && !/[*&]/.test(alone) ? alone : whole;
      // Any other shape throws, or has no names.
      const config = jsYaml.load(text) as Record<typeof section, { name: unknown }[]>;
      return config[section].map(({ name }) => name);
    } catch {
      return [];
    }
  });
  return [...new Set(names.filter((name) => typeof name === "string"))];
}
