import type { KubeObject } from "./meta.ts";

/** Finds objects by namespace and name, without building a key for each look-up. */
export class ObjectIndex<T extends KubeObject> {
  readonly #byNamespace = new Map<string, Map<string, T>>();

  constructor(objects: readonly T[]) {
    for (const object of objects) {
      const { namespace, name } = object.metadata;
      const byName = this.#byNamespace.get(namespace) ?? new Map<string, T>();
      this.#byNamespace.set(namespace, byName.set(name, object));
    }
  }

  get(namespace: string, name: string): T | undefined {
    return this.#byNamespace.get(namespace)?.get(name);
  }
}
