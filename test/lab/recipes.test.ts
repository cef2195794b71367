// The recipes of plugin/recipes/, run as docs/guides/pipelines.md says to.
import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { clusterOffering } from "../fixtures/live.ts";
import { underPressure } from "../fixtures/mid-upgrade.ts";
import { object } from "../fixtures/objects.ts";
import { contents } from "../fixtures/payload.ts";
import { root } from "../fixtures/plugin.ts";
import { startReceiver } from "../fixtures/receiver.ts";
import { beforeUpgrade, gate, startStandIns } from "../fixtures/upgrade.ts";
import { sharedLabs } from "../fixtures/watched-lab.ts";
import { everydayTools } from "./describe.ts";
import { runJobPod } from "./job-pods.ts";
import { describeLab } from "./lab.ts";
import { startRegistry } from "./registry.ts";
import { onPath, tool } from "./tools.ts";

const recipe = (name) => path.join(root, "plugin/recipes", name);
const target = contents.version;
const namespace = "upgrade-preflight";
const succeeded = { code: 0, stderr: "" };

function recipes() {
  const labWith = sharedLabs(3, { controllers: true });

  /** A cluster that is ready for `target`, whose release is in a real registry. */
  async function offered(context, options) {
    const registry = await startRegistry();
    context.onTestFinished(registry.stop);
    const cluster = clusterOffering(await registry.pushRelease("ocp/release", contents), [registry], options);
    const lab = await labWith(context, beforeUpgrade(undefined, cluster));
    const PATH = [...["oc", "jq"].map((name) => path.dirname(tool(name))), lab.PATH].join(":");
    return {
      ...lab,
      env: { PATH, REPORTS: path.join(lab.dir, "reports") },
      requests: () =>
        lab.requests().filter(({ verb, objectRef }) => verb === "patch" && objectRef.resource === "clusterversions"),
      setAvailable: (status) => lab.setCondition(cluster.all("ClusterOperator")[0], "Available", status, 60),
    };
  }

  /** Sets up a namespace that enforces restricted pod security, with the least roles and one template. */
  async function install(lab, name, grants, parameters) {
    const labels = Object.fromEntries(
      ["enforce", "warn"].map((mode) => [`pod-security.kubernetes.io/${mode}`, "restricted"]),
    );
    const roles = await lab.preflight([
      "rbac",
      "--grant",
      grants,
      "--bind-service-account",
      `${namespace}/upgrade-${name}`,
    ]);
    const platform = [...new Set(roles.stdout.match(/(?<=^ {2}namespace: )openshift.*/gm))];
    await lab.apply([
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels } },
      ...platform.map((each) => object("v1", "Namespace", each)),
    ]);
    const given = Object.entries({ IMAGE: "registry.invalid/plugin:1", ...parameters }).map(
      (pair) => `-p=${pair.join("=")}`,
    );
    const objects = await lab.oc(["process", "--local", "-f", recipe(`${name}.yaml`), ...given]);
    expect(await lab.oc(["apply", "-f", "-"], { input: roles.stdout })).toMatchObject(succeeded);
    // A warning of pod security would go to stderr.
    expect(
      await lab.oc(["-n", namespace, "apply", "--validate=strict", "-f", "-"], { input: objects.stdout }),
    ).toMatchObject(succeeded);
  }

  const scheduledPod = (lab, job) =>
    lab.waitFor(`a pod of ${job}`, () =>
      lab.view.pods
        .all()
        .find(
          ({ metadata, spec, status }) =>
            metadata.labels?.["job-name"] === job && spec.nodeName && status.phase === "Pending",
        ),
    );
  const jobStatus = async (lab, name) =>
    (await lab.request("GET", `/apis/batch/v1/namespaces/${namespace}/jobs/${name}`)).body.status;

  it.concurrent("gate.sh starts only a ready upgrade, once, and sees it through", async (context) => {
    const lab = await offered(context, { shape: "compact" });
    const rebooted = gate();
    const upgrade = await startStandIns(lab, { onNodeBack: () => rebooted.opened });
    const run = (args, command = recipe("gate.sh")) => lab.run(command, args, { user: "preflight", env: lab.env });

    await lab.setAvailable("False");
    expect(await run([target])).toMatchObject({ code: 2, stdout: expect.stringContaining("\nBLOCKED") });
    await lab.setAvailable("True");
    expect(await run([target, "--skip", "disk"])).toMatchObject({
      code: 3,
      stderr: expect.stringContaining("no upgrade command"),
    });
    expect(await run([target, "--", "--grase", "1s"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("--grase"),
    });
    expect(lab.requests()).toEqual([]);

    const { url, texts } = await startReceiver(context.onTestFinished);
    const first = await run([target, "--context", "lab", "--notify", url, "--", "--timeout", "2s"]);
    // The trial of the watch's flags wakes nobody.
    expect(texts.filter((text) => text.includes("timed out"))).toEqual([expect.stringContaining("after 2 s")]);
    expect(first).toMatchObject({ code: 5, stdout: expect.stringContaining(`Requested update to ${target}`) });
    expect(first.stdout).toContain(`+ 'oc' 'adm' 'upgrade' '--context' 'lab' '--to' '${target}'`);
    expect(readFileSync(path.join(lab.env.REPORTS, "preflight.html"), "utf8")).toContain("READY");

    // Tekton is not here, so its step is run by hand, as the retry of a task that was cut short.
    const [{ command, args }] = parse(readFileSync(recipe("tekton.yaml"), "utf8")).spec.steps;
    const params = { "$(params.target)": [target], "$(params.flags[*])": ["--", "--grace", "1s"] };
    await upgrade.reaches("down", "master-0");
    const retry = run(
      args.flatMap((arg) => params[arg]),
      recipe(command[0]),
    );
    await lab.waitFor(
      "the retry's report",
      () => JSON.parse(readFileSync(path.join(lab.env.REPORTS, "preflight.json"))).targetStage === "under-way",
    );
    rebooted.open();
    expect(await retry).toMatchObject({ ...succeeded, stdout: expect.stringContaining("The upgrade has finished") });
    expect((await lab.get(lab.cluster.version)).status.history[0]).toMatchObject({
      version: target,
      state: "Completed",
    });
    expect(lab.requests()).toHaveLength(1);
  });

  it.concurrent("the guard's Job survives the drain of its node, and the nightly one does not retry a verdict", async (context) => {
    const cluster = underPressure();
    for (const { metadata } of cluster.all("Node")) metadata.labels["kubernetes.io/os"] = "linux";
    for (const { metadata } of cluster.nodes("master")) metadata.labels["node-role.kubernetes.io/control-plane"] = "";
    const lab = await labWith(context, cluster);
    const CONFIG = "checks: { skip: [payload] }\nguard: { grace: 1s }";
    await install(lab, "guard", "node-proxy,pause", { TARGET: target, CONFIG });
    const firstPod = await scheduledPod(lab, "upgrade-guard");
    const first = await runJobPod(lab, firstPod);
    await lab.waitFor("the pause", async () => (await lab.pool()).spec.paused);

    const { nodeName } = firstPod.spec;
    const drain = await lab.oc(["adm", "drain", nodeName, "--pod-selector=job-name=upgrade-guard", "--timeout=60s"]);
    expect(drain).toMatchObject({ code: 0, stdout: expect.stringContaining(`pod/${firstPod.metadata.name} evicted`) });
    expect(await first.ended, first.log()).toBe(4);
    const secondPod = await scheduledPod(lab, "upgrade-guard");
    expect(secondPod.spec.nodeName).toMatch(/^master/);
    expect(secondPod.spec.nodeName).not.toBe(nodeName);
    expect((await jobStatus(lab, "upgrade-guard")).failed).toBeUndefined();
    const second = await runJobPod(lab, secondPod);

    await install(lab, "nightly", "node-proxy", { CONFIG });
    expect(await lab.oc(["-n", namespace, "create", "job", "tonight", "--from=cronjob/upgrade-nightly"])).toMatchObject(
      succeeded,
    );
    const nightly = await runJobPod(lab, await scheduledPod(lab, "tonight"));
    expect(await nightly.ended, nightly.log()).toBe(2);
    // The guard's own pod is nothing to report.
    expect(nightly.log()).not.toContain("upgrade-guard");
    const failure = await lab.waitFor("the verdict", async () =>
      (await jobStatus(lab, "tonight")).conditions?.find(({ type }) => type === "Failed"),
    );
    expect(failure.reason).toBe("PodFailurePolicy");

    await lab.setCondition(lab.cluster.node("worker-0"), "DiskPressure", "False");
    await second.logs("resumed");
    expect(await lab.pauseHistory()).toEqual(["paused+note", "running"]);
    for (const job of ["upgrade-guard", "tonight"])
      await lab.request("DELETE", `/apis/batch/v1/namespaces/${namespace}/jobs/${job}`, {
        propagationPolicy: "Background",
      });
  });

  // ansible-core is too large to install for one test.
  it.concurrent.runIf(onPath("ansible-playbook"))(
    "the playbook starts only a ready upgrade, and sees it through",
    async (context) => {
      const lab = await offered(context, { shape: "compact" });
      await startStandIns(lab);
      const variables = JSON.stringify({ target, context: "lab", watch_flags: ["--grace", "1s"] });
      const play = (...args) =>
        lab.run(onPath("ansible-playbook"), [recipe("ansible.yaml"), "-e", variables, ...args], {
          user: "preflight",
          env: { ...lab.env, LC_ALL: "C.UTF-8" },
        });

      await lab.setAvailable("False");
      expect(await play()).toMatchObject({ code: 2, stdout: expect.stringMatching(/blocked\. +operators: /) });
      await lab.setAvailable("True");
      expect(await play("--check")).toMatchObject({ code: 0, stdout: expect.stringContaining("changed=0") });
      expect(await play("-e", JSON.stringify({ watch_flags: ["--grase", "1s"] }))).toMatchObject({
        code: 2,
        stdout: expect.stringContaining("--grase"),
      });
      expect(lab.requests()).toEqual([]);
      expect(await play()).toMatchObject({ code: 0, stdout: expect.stringContaining("changed=1") });
      expect((await lab.get(lab.cluster.version)).status.history[0]).toMatchObject({
        version: target,
        state: "Completed",
      });
      expect(await play()).toMatchObject({ code: 0, stdout: expect.stringContaining("changed=0") });
    },
  );
}

describeLab("recipes", recipes, [...everydayTools, "jq"]);
