import { type Command, InvalidArgumentError } from "commander";
import { type ExtraGrantId, extraGrantIds } from "../../rbac/grant-ids.ts";
import type { Subject } from "../../rbac/manifests.ts";
import { commaList } from "./common.ts";

export interface RbacFlags {
  grant?: ExtraGrantId[];
  bindUser?: Subject[];
  bindGroup?: Subject[];
  bindServiceAccount?: Subject[];
}

function grantList(value: string, earlier: ExtraGrantId[] = []): ExtraGrantId[] {
  const named = commaList(value, earlier);
  const known: string[] = ["read", ...extraGrantIds, "all"];
  if (!named.every((id) => known.includes(id))) throw new InvalidArgumentError(`Choose from ${known.join(", ")}.`);
  return extraGrantIds.filter((id) => named.includes(id) || named.includes("all"));
}

function subjects(kind: "User" | "Group"): (name: string, earlier?: Subject[]) => Subject[] {
  return (name, earlier = []) => {
    if (name.trim() === "") throw new InvalidArgumentError("Give a name.");
    return [...earlier, { kind, name }];
  };
}

function serviceAccounts(value: string, earlier: Subject[] = []): Subject[] {
  const [, namespace, name] = /^([a-z\d][a-z\d-]*)[/:]([a-z\d][a-z\d.-]*)$/.exec(value) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError("Give NAMESPACE/NAME, such as ops/upgrade-preflight.");
  return [...earlier, { kind: "ServiceAccount", name, namespace }];
}

export function addRbacCommand(program: Command): void {
  program
    .command("rbac")
    .configureHelp({ showGlobalOptions: false })
    .description("print the least roles that it needs, for oc apply -f -, offline")
    .option(
      "--grant <grants>",
      `what to add to read: ${extraGrantIds.join(", ")} or all (default: all, or none when binding)`,
      grantList,
    )
    .option("--bind-user <name>", "also bind the roles to this user (repeatable)", subjects("User"))
    .option("--bind-group <name>", "the same for a group", subjects("Group"))
    .option("--bind-service-account <namespace/name>", "the same for a service account", serviceAccounts)
    .allowExcessArguments(false)
    .action(async (_, command: Command) => {
      process.stdout.write((await import("../run/rbac.ts")).rbac(command.optsWithGlobals()));
    });
}
