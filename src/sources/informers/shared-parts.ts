// A list's replicas share their parts. Those that a watch brings must too, or memory grows as pods are replaced.
import { controllerOf, type KubeObject, qualifiedName } from "../../cluster/meta.ts";

/** Keeps one living object of each controller, for the others to share with. */
export class Siblings<T extends KubeObject> {
  readonly #models = new Map<string, T>();

  constructor(objects: readonly T[] = []) {
    for (const object of objects) this.#note(object);
  }

  /** An equal object, made of its earlier version's parts, or else a sibling's, where it can be. */
  adopt(object: T, earlier: T | undefined): T {
    const adopted = withPartsOf(earlier ?? this.#models.get(familyOf(object)), object) as T;
    if (earlier) this.forget(earlier);
    this.#note(adopted);
    return adopted;
  }

  forget(object: T): void {
    const model = this.#models.get(familyOf(object));
    if (model && qualifiedName(model) === qualifiedName(object)) this.#models.delete(familyOf(object));
  }

  #note(object: T): void {
    const family = familyOf(object);
    if (family && !this.#models.has(family)) this.#models.set(family, object);
  }
}

function familyOf(object: KubeObject): string {
  return controllerOf(object)?.uid ?? "";
}

type Parts = Record<string, unknown>;

/** Neither is changed. */
function withPartsOf(model: unknown, value: unknown): unknown {
  if (model === value) return model;
  if (typeof model !== "object" || typeof value !== "object" || !model || !value) return value;
  if (Array.isArray(model) !== Array.isArray(value)) return value;
  const [keys, modelKeys] = [Object.keys(value), Object.keys(model)];
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Parts;
  let isSame = keys.length === modelKeys.length;
  for (const [index, key] of keys.entries()) {
    const part = (model as Parts)[key];
    copy[key] = withPartsOf(part, copy[key]);
    isSame &&= key === modelKeys[index] && copy[key] === part;
  }
  return isSame ? model : copy;
}
