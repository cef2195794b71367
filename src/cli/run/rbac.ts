import { Document, isScalar, visit } from "yaml";
import { extraGrantIds } from "../../rbac/grant-ids.ts";
import { type GrantId, grants } from "../../rbac/grants.ts";
import { manifestsOf } from "../../rbac/manifests.ts";
import { renderJson } from "../../render/data.ts";
import { UserError } from "../../util/errors.ts";
import type { ClusterFlags } from "../flags/common.ts";
import type { RbacFlags } from "../flags/rbac.ts";

export function rbac(flags: RbacFlags & ClusterFlags): string {
  if (flags.user !== undefined || flags.as !== undefined)
    throw new UserError("rbac connects to no cluster, so --user and --as do nothing. To bind a user, use --bind-user.");
  if (!["text", "yaml", "json"].includes(flags.output))
    throw new UserError(`rbac cannot print ${flags.output}. Use -o yaml or -o json.`);
  const subjects = [flags.bindUser, flags.bindGroup, flags.bindServiceAccount].flatMap((some) => some ?? []);
  // A role alone gives nobody anything. A binding does, so it goes beyond reading only when asked.
  const extras = flags.grant ?? (subjects.length > 0 ? [] : extraGrantIds);
  const chosen: GrantId[] = ["read", ...extras];
  if (flags.output === "json")
    return renderJson({ apiVersion: "v1", kind: "List", items: chosen.flatMap((id) => manifestsOf(id, subjects)) });

  const sections = chosen.flatMap((id) => {
    const { purpose, risk, without } = grants[id];
    const heading = `# ${id}: ${purpose}\n# ${risk}\n# Without it: ${without}\n`;
    return manifestsOf(id, subjects).map((manifest, index) => (index === 0 ? heading : "") + yamlOf(manifest));
  });
  const notes = [
    ...extraGrantIds
      .filter((id) => !extras.includes(id))
      .map((id) => `# Without --grant ${id}: ${grants[id].without}\n`),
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
