// The values of -n and --namespace-selector.
import { InvalidArgumentError } from "commander";
import type { Requirement } from "../../cluster/meta.ts";
import type { LabelQuery } from "../../platform/workloads/namespace-choice.ts";
import { commaList } from "./parsers.ts";

/** As in kubectl, an empty value names none. */
export function namespacePatterns(value: string, earlier: string[] = []): string[] {
  return commaList(value, earlier).filter(Boolean);
}

/** kubectl's syntax. A second selector adds to the first. */
export function labelQuery(value: string, earlier?: LabelQuery): LabelQuery {
  const text = [earlier?.text ?? [], value.trim()].flat().join(",");
  return { text, requirements: text.split(/,(?![^(]*\))/).map((term) => requirementIn(term.trim())) };
}

const termSyntax = /^(!?)\s*([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w.,\s-]+)\))?$/;

function requirementIn(term: string): Requirement {
  const [, not, key, sign, value = "", word, listed = ""] = termSyntax.exec(term) ?? [];
  if (!key || (not && (sign || word)))
    throw new InvalidArgumentError("Give a label selector, such as team=shop or 'env in (prod,stage),!legacy'.");
  if (sign) return { key, operator: sign === "!=" ? "NotIn" : "In", values: [value] };
  if (word) return { key, operator: word === "in" ? "In" : "NotIn", values: commaList(listed) };
  return { key, operator: not ? "DoesNotExist" : "Exists", values: [] };
}
