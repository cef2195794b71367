import { InvalidArgumentError } from "commander";
import { exitCodes } from "../../engine/exit-codes.ts";
import { extraGrantIds, grantIds, namedGrantIds } from "../../rbac/grant-ids.ts";
import type { Subject } from "../../rbac/manifests.ts";
import { UserError } from "../../util/errors.ts";
import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import { outputFlag } from "../flags/groups.ts";
import { listFrom, plainFormats } from "../flags/parsers.ts";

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

export const rbac = command({
  name: "rbac",
  description: "print the least roles that it needs, for oc apply -f -, offline",
  flags: {
    grants: flag(
      "--grant <grants>",
      `what to add to read: ${extraGrantIds.join(", ")} or all (default: all, or none when binding); ${namedGrantIds.join(", ")} only by name`,
      listFrom(["read", ...grantIds, "all"]),
    ),
    users: flag("--bind-user <name>", "also bind the roles to this user (repeatable)", subjects("User")),
    groups: flag("--bind-group <name>", "the same for a group", subjects("Group")),
    accounts: flag("--bind-service-account <namespace/name>", "the same for a service account", serviceAccounts),
    format: outputFlag(plainFormats, "the format to print; text is YAML"),
  },
  async run({ grants, users = [], groups = [], accounts = [], format }, _, { given }) {
    if (given.includes("--user") || given.includes("--as"))
      throw new UserError(
        "rbac connects to no cluster, so --user and --as do nothing. To bind a user, use --bind-user.",
      );
    const bound = [...users, ...groups, ...accounts];
    // A role alone gives nobody anything. A binding does, so it goes beyond reading only when asked.
    const named = grants ?? (bound.length > 0 ? [] : ["all"]);
    const extras = grantIds.filter((id) =>
      named.some((name) => name === id || (name === "all" && extraGrantIds.some((one) => one === id))),
    );
    process.stdout.write((await import("../run/rbac.ts")).rbac({ extras, subjects: bound, format }));
    return exitCodes.ready;
  },
});
