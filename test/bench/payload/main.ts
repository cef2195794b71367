// npm run bench:payload: the whole payload check beside `oc adm release info --size`, on a release of 190 images.
// It exits 1 if the check is the slower.

import { cpus, loadavg } from "node:os";
import { Cluster } from "../../fixtures/cluster.ts";
import { config, configMap, mirrorSet } from "../../fixtures/objects.ts";
import { signatureMap } from "../../fixtures/signatures.ts";
import { run } from "../../lab/processes.ts";
import { startRegistry } from "../../lab/registry.ts";
import { startFront } from "../../lab/registry-front.ts";
import { buildRelease } from "../../lab/release-image.ts";
import { claimFor, startGpg } from "../../lab/signers.ts";
import { tool } from "../../lab/tools.ts";
import { Workspace } from "../../lab/workspace.ts";
import { fullSizeRelease } from "../full-size-release.ts";
import { median } from "../median.ts";
import { runtimes } from "../speed/runtime.ts";

const rounds = Number(process.env.ROUNDS ?? 7);

const contents = fullSizeRelease("4.18.10");

const workspace = new Workspace("bench");
try {
  const runtime = runtimes.release(workspace);
  const [registry, gpg] = [await startRegistry(), startGpg()];
  let delayMs = 0;
  const front = await startFront(registry, (_, __, forward) => setTimeout(forward, delayMs));
  for (const server of [registry, gpg, front]) workspace.onStop(server.stop);
  const key = gpg.newKey("bench");
  for (const component of Object.values(contents.components)) await registry.pushImage("ocp/art", component);

  async function contenders(host) {
    const release = buildRelease({ ...contents, componentRepository: `${host}/ocp/art` });
    await registry.pushImage("ocp/release", release);
    const image = `${host}/ocp/release@${release.digest}`;
    const managed = (name, data) => configMap(`openshift-config-managed/${name}`, data);
    const items = [
      ...new Cluster().objects,
      config("Image", "cluster", { spec: {} }),
      config("Proxy", "cluster", { spec: {} }),
      mirrorSet("unrelated.invalid/app", ["mirror.invalid/app"]),
      managed("trusted-ca-bundle", { "ca-bundle.crt": registry.ca }),
      managed("release-verification", { "verifier-public-key-bench": gpg.keyring(key) }),
      signatureMap(release.digest, key.sign(claimFor(release.digest))),
    ];
    const state = workspace.write("state.json", { apiVersion: "v1", items, kind: "List" });
    const ours = [...runtime.argv, "--from", state, "--online", "--only", "payload", "--to-image", image];
    return [
      { name: "upgrade-preflight", argv: ours, proof: /190 of 190 images.*signed/ },
      {
        name: "oc adm release info --size",
        argv: [tool("oc"), "adm", "release", "info", "--size", image],
        proof: /part-188/,
      },
    ];
  }

  console.log(`${cpus().length} × ${cpus()[0]?.model}, ${runtime.name}, medians of ${rounds} alternating runs`);
  for (const [label, host, delay] of [
    ["loopback", registry.host, 0],
    ["50 ms added", front.host, 50],
  ]) {
    delayMs = delay;
    const results = (await contenders(host)).map((contender) => ({ ...contender, seconds: [], requests: 0 }));
    for (let round = 0; round < rounds; round++) {
      for (const result of results) {
        const [start, before] = [performance.now(), front.requests.length];
        const { code, stdout, stderr } = await run(result.argv, {
          env: { HOME: workspace.dir, SSL_CERT_FILE: registry.caFile },
        });
        if (code !== 0 || !result.proof.test(stdout)) throw new Error(`${result.name} failed:\n${stdout}${stderr}`);
        result.seconds.push((performance.now() - start) / 1000);
        result.requests = front.requests.length - before;
      }
    }
    for (const { name, seconds, requests } of results) {
      const range = `${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)}`;
      console.log(
        `${label.padEnd(12)} ${name.padEnd(27)} ${median(seconds).toFixed(2)} s (${range})${requests ? `, ${requests} requests` : ""}`,
      );
    }
    const [ours, oc] = results.map(({ seconds }) => median(seconds));
    if (ours > oc) process.exitCode = 1;
  }
  console.log(`load average ${loadavg()[0].toFixed(1)}`);
} finally {
  await workspace.stop();
}
