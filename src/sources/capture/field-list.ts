// The list of the fields that a section keeps, and what an older one lacks.
import type { Shape } from "../../cluster/shape.ts";
import { wildcardMatcher } from "../../util/wildcards.ts";

/** Such as `spec.containers[].image`, `spec.volumes[claims and emptyDirs].name` and `metadata.labels{*}`. */
export function fieldsOf(shape: Shape, path = ""): string[] {
  switch (shape.kind) {
    case "value":
      return [path];
    case "textMap":
      return shape.keys.map((key) => `${path}{${key}}`);
    case "list":
      return fieldsOf(shape.item, `${path}[${shape.which}]`);
    case "record":
      return fieldsOf(shape.item, `${path}{*}`);
    case "struct": {
      const fields = [...shape.members].flatMap(([name, member]) =>
        fieldsOf(member.shape, path ? `${path}.${name}` : name),
      );
      return fields.length > 0 ? fields : [path];
    }
  }
}

/** The fields of `shape` that `kept` does not hold whole. A list with another filter may lack some of its items. */
export function fieldsBeyond(kept: readonly string[], shape: Shape): string[] {
  const keptSteps = kept.map(stepsOf);
  return fieldsOf(shape).filter((field) => {
    const wanted = stepsOf(field);
    return !keptSteps.some(
      (steps) => steps.length === wanted.length && wanted.every((step, index) => holds(steps[index] ?? "", step)),
    );
  });
}

function stepsOf(field: string): string[] {
  return field.split(/(\[.*?\]|\{.*?\})/);
}

function holds(kept: string, wanted: string): boolean {
  if (kept === "[]") return wanted.startsWith("[");
  return kept === wanted || (kept.startsWith("{") && wildcardMatcher([kept])(wanted));
}
