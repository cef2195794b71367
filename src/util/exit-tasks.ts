// What must be done however the process ends.
const tasks = new Set<() => Promise<void>>();

/** The task runs once: when the returned function is called, or before the process exits. It must not reject. */
export function beforeExit(task: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  const once = (): Promise<void> => {
    running ??= task().finally(() => tasks.delete(once));
    return running;
  };
  tasks.add(once);
  return once;
}

export async function runExitTasks(): Promise<void> {
  await Promise.all([...tasks].map((task) => task()));
}
