import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { collectScript } from "../../src/sources/collect/script.ts";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { startLive } from "../fixtures/live.ts";
import { config, object } from "../fixtures/objects.ts";
import { plugin, run, save, scratch } from "../fixtures/plugin.ts";
import { everydayTools } from "./describe.ts";
import { describeLab } from "./lab.ts";
import { tool } from "./tools.ts";

const script = collectScript();
const secret = "hunter2-hunter2";
const flags = ["--skip", "payload,alerts"];

function collecting() {
  let live;
  beforeAll(async () => {
    live = await startLive();
    const cluster = new Cluster({ now: Date.now() });
    cluster.set(cluster.operator("ingress"), "Degraded", "True", { message: `GET https://me:${secret}@idp.invalid/` });
    const containers = [
      { name: "main", image: "registry.invalid/app:1", args: [secret], env: [{ name: "KEY", value: secret }] },
    ];
    const { owner } = cluster.addApp("shop/db", ["worker-2"], { budget: { minAvailable: 1 }, spec: { containers } });
    owner.metadata.annotations = { "kubectl.kubernetes.io/last-applied-configuration": secret, note: secret };
    cluster.add(
      config("Proxy", "cluster", { spec: {}, status: { httpsProxy: `http://me:1/${secret}@proxy.invalid:3128` } }),
      object("v1", "Secret", "openshift-config/pull-secret", { stringData: { key: secret } }),
    );
    await live.load(cluster);
  });
  afterAll(() => live?.stop());

  async function collect(user, text, ...args) {
    const folder = path.join(scratch(), "saved state");
    const env = {
      PATH: `${path.dirname(tool("oc"))}:/usr/bin:/bin`,
      HOME: live.dir,
      KUBECONFIG: live.kubeconfig(user),
    };
    return { folder, ...(await run("sh", [save("collect.sh", text), ...args, folder], { env })) };
  }
  const judge = async (folder) => JSON.parse((await plugin(["--from", folder, ...flags, "-o", "json"])).stdout);
  const outcome = ({ verdict, checks }) => ({
    verdict,
    checks: checks.map(({ id, status, summary, findings }) => ({
      id,
      status,
      summary,
      findings: findings.map((one) => [one.id, one.severity, one.fixes]),
    })),
  });

  it("passes shellcheck", async () => {
    const file = save("collect.sh", collectScript("it's/prod"));
    expect(await run(tool("shellcheck"), [file])).toEqual({ code: 0, stdout: "", stderr: "" });
  });

  it("saves a folder that is judged as the live cluster is, holds no credential, and takes no denial for an empty list", async () => {
    const { folder, code, stderr } = await collect("admin", script);
    // The lab has no Prometheus pod.
    expect(stderr.match(/(?<=^not saved: )[\w-]+/gm)).toEqual(["alerts", "node_filesystem-metrics", "etcd-metrics"]);
    expect(code).toBe(3);
    const report = await judge(folder);
    const expected = await live.judge(flags);
    // The one difference, which the report names: the bodies of MachineConfigs hold secrets, and are not saved.
    expected.checks.find(({ id }) => id === "target-config").summary += " in what was read";
    expect(outcome(report)).toEqual(outcome(expected));
    expect(resultIn(report, "drains").found).toContainEqual(expect.stringMatching(/^blocker .* db$/));
    expect(report.checks.flatMap(({ gaps }) => gaps.filter(({ decisive }) => decisive))).toEqual([]);
    for (const file of readdirSync(folder))
      expect(readFileSync(path.join(folder, file), "utf8"), file).not.toContain(secret);

    const budgets = "poddisruptionbudgets_policy";
    rmSync(path.join(folder, `${budgets}.json`));
    expect(resultIn(await judge(folder), "drains").status).toBe("unknown");

    // oc prints an empty list when it is refused.
    const refused = await collect(
      "user-a",
      script.replace(new RegExp(`^save(?! ${budgets} )\\S* [^{].*$|^save_kubelets$`, "gm"), ""),
    );
    expect(refused.code).toBe(3);
    cpSync(refused.folder, folder, { recursive: true });
    const denied = "list poddisruptionbudgets.policy in all namespaces";
    const { gaps } = resultIn(await judge(folder), "drains");
    expect(gaps).toContainEqual(expect.objectContaining({ denied, decisive: true }));
  });

  it("saves nothing from a context that does not exist", async () => {
    expect(await collect("admin", script, "--context", "gone")).toMatchObject({ code: 1, stdout: "" });
  });
}

describeLab("the collect script, with the real oc", collecting, [...everydayTools, "shellcheck"]);
