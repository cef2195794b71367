// A list's replicas share their parts. Those that a watch brings must too, or memory grows as pods are replaced.
import { controllerOf, type KubeObject, qualifiedName } from "../../cluster/meta.ts";
import { withPartsOf } from "../../util/equal-parts.ts";

/** Keeps one living object of each controller, for the others to share with. */
export class Siblings<T extends KubeObject> {
  readonly #models = new Map<string, T>();

  constructor(objects: readonly T[] = []) {
    for (const object of objects) this.#note(object);
  }

  /** An equal object, made of its earlier version's parts, or else a sibling's, where it can be. */
  adopt(object: T, earlier: T | undefined): T {
    const adopted = withPartsOf(earlier ?? this.#models.get(familyOf(object)), object);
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
