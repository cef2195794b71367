import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

/** As in kubectl: the file of --kubeconfig, else those of KUBECONFIG, else the one in the home folder. */
export function kubeconfigFiles(named: string | undefined, env: NodeJS.ProcessEnv): string[] {
  if (named) return [named];
  const files = env.KUBECONFIG ? env.KUBECONFIG.split(path.delimiter) : inHomeFolder(env);
  return files.filter((file) => existsSync(file));
}

function inHomeFolder(env: NodeJS.ProcessEnv): string[] {
  try {
    return [path.join(env.HOME || homedir(), ".kube", "config")];
  } catch {
    // A container may run as a user that has none.
    return [];
  }
}
