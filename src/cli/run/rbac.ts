import { Document, isScalar, visit } from "yaml";
import { type ExtraGrantId, grantIds } from "../../rbac/grant-ids.ts";
import { type GrantId, grants } from "../../rbac/grants.ts";
import { manifestsOf, type Subject } from "../../rbac/manifests.ts";
import { renderJson } from "../../render/data.ts";
import type { PlainFormat } from "../flags/parsers.ts";

interface RbacRequest {
  extras: ExtraGrantId[];
  subjects: Subject[];
  format: PlainFormat;
}

export function rbac({ extras, subjects, format }: RbacRequest): string {
  const chosen: GrantId[] = ["read", ...extras];
  if (format === "json")
    return renderJson({ apiVersion: "v1", kind: "List", items: chosen.flatMap((id) => manifestsOf(id, subjects)) });

  const sections = chosen.flatMap((id) => {
    const { purpose, risk, without } = grants[id];
    const heading = `# ${id}: ${purpose}\n# ${risk}\n# Without it: ${without}\n`;
    return manifestsOf(id, subjects).map((manifest, index) => (index === 0 ? heading : "") + yamlOf(manifest));
  });
  const notes = [
    ...grantIds.filter((id) => !extras.includes(id)).map((id) => `# Without --grant ${id}: ${grants[id].without}\n`),
    ...(subjects.length > 0 ? [] : ["# Nobody is bound: add --bind-user, --bind-group or --bind-service-account.\n"]),
  ];
  return sections.join("---\n") + notes.join("");
}

/** Short lists of words stay on one line, as roles are usually written. */
function yamlOf(manifest: object): string {
  const document = new Document(manifest, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    Seq(_, list) {
      list.flow = list.items.length <= 4 && list.items.every(isScalar);
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
