import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parseAllDocuments } from "yaml";
import { grants } from "../../src/rbac/grants.ts";
import { compact } from "../../src/rbac/rules.ts";
import { plugin, root } from "../fixtures/plugin.ts";

async function printed(...args) {
  const { code, stdout, stderr } = await plugin(["rbac", ...args]);
  expect([code, stderr]).toEqual([0, ""]);
  const objects = parseAllDocuments(stdout).map((document) => document.toJS());
  return {
    stdout,
    objects,
    ids: [...new Set(objects.map(({ metadata }) => metadata.labels["upgrade-preflight/grant"]))],
  };
}

/** One line for each thing that the rules allow. */
const permissions = (rules) =>
  rules.flatMap(({ namespace = "*", apiGroups, resources, resourceNames = ["*"], verbs }) =>
    resources.flatMap((resource) =>
      resourceNames.flatMap((name) => verbs.map((verb) => `${verb} ${apiGroups}/${resource} ${namespace}/${name}`)),
    ),
  );

describe.concurrent("rbac", () => {
  it("prints each grant as roles of its own, with what is lost without it, and binds nobody", async () => {
    const { stdout, objects, ids } = await printed();
    expect(ids).toEqual([
      "read",
      "node-proxy",
      "monitoring",
      "pull-secret",
      "machine-configs",
      "routes",
      "pause",
      "probe",
    ]);
    expect(new Set(objects.map(({ kind }) => kind))).toEqual(new Set(["ClusterRole", "Role"]));
    for (const id of ids) expect(stdout).toContain(`# Without it: ${grants[id].without}`);
    expect(JSON.parse((await plugin(["rbac", "-o", "json"])).stdout).items).toEqual(objects);
  });

  it("binds read alone unless more is asked for, and then nothing that writes or holds a secret", async () => {
    const { stdout, objects, ids } = await printed("--bind-group", "auditors");
    expect(ids).toEqual(["read"]);
    expect(stdout).toContain("# Without --grant pull-secret: payload is unknown");
    const rules = objects.flatMap((object) => object.rules ?? []);
    expect(new Set(rules.flatMap(({ verbs }) => verbs))).toEqual(new Set(["get", "list", "watch"]));
    expect(
      rules.flatMap(({ resources }) => resources).filter((name) => /secrets|machineconfigs|[/*]/.test(name)),
    ).toEqual([]);
    const wide = objects.find(({ kind }) => kind === "ClusterRole").rules.flatMap(({ resources }) => resources);
    expect(wide).not.toContain("configmaps");
  });

  it("gives each subject bindings of its own, under a name that the API takes", async () => {
    const users = ["CN=a/b", "CN=a%b", "yes"];
    const { objects, ids } = await printed("--grant=pause", ...users.map((user) => `--bind-user=${user}`));
    expect(ids).toEqual(["read", "pause"]);
    const bindings = objects.filter(({ roleRef }) => roleRef?.name === "upgrade-preflight-pause");
    expect(bindings.map(({ subjects }) => subjects[0].name)).toEqual(users);
    expect(new Set(bindings.map(({ metadata }) => metadata.name)).size).toBe(3);
    for (const { metadata } of bindings) expect(metadata.name).not.toMatch(/[/%]/);
  });

  it.each([
    [["--grant", "admin"], /Choose from read, node-proxy/],
    [["--bind-service-account", "robot"], /NAMESPACE\/NAME/],
    [["--bind-user", ""], /Give a name/],
    [["--user", "alice"], /use --bind-user/],
  ])("refuses %j", async (args, message) => {
    expect(await plugin(["rbac", ...args])).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
  });

  it("allows no more by joining rules", () => {
    for (const { rules } of Object.values(grants))
      expect(permissions(rules)).toEqual(expect.arrayContaining(permissions(compact(rules))));
  });

  it("is described in the manual in its own words", () => {
    const manual = readFileSync(`${root}/docs/reference/usage.md`, "utf8").replaceAll("`", "");
    for (const { without } of Object.values(grants)) expect(manual).toContain(without.replace(/\.$/, ""));
  });
});
