import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

/** As in kubectl: the file of --kubeconfig, else those of KUBECONFIG, else the one in the home folder. */
export function kubeconfigFiles(named: string | undefined, env: NodeJS.ProcessEnv): string[] {
  if (named) return [named];
  const files = env.KUBECONFIG
    ? env.KUBECONFIG.split(path.delimiter)
    : [path.join(env.HOME || homedir(), ".kube", "config")];
  return files.filter((file) => existsSync(file));
}
