import { expect, it, onTestFinished } from "vitest";
import { Cluster } from "../fixtures/cluster.ts";
import { resultIn } from "../fixtures/judge.ts";
import { entry } from "../fixtures/plugin.ts";
import { describeRealKubelet, startRealKubelet } from "./real-kubelet.ts";

describeRealKubelet("the eviction line", () => {
  it.for([
    ["its defaults", 0.15, undefined],
    ["a custom threshold", 0.3, { "nodefs.available": "30%" }],
  ])("is where a real kubelet with %s has it", async ([, line, evictionHard]) => {
    const kubelet = await startRealKubelet({ evictionHard });
    onTestFinished(kubelet.stop);
    await kubelet.apply(new Cluster({ now: Date.now() }).version);
    async function disk(needGB) {
      const { stdout } = await kubelet.run(process.execPath, [
        entry,
        "--only",
        "disk",
        "--disk-need",
        `worker=${needGB}`,
        "-o",
        "json",
      ]);
      return resultIn(JSON.parse(stdout), "disk");
    }
    const hundredth = kubelet.capacityBytes / 100;

    await kubelet.fill(line + 0.01);
    await kubelet.settle();
    expect(await kubelet.diskPressure()).toBe(false);
    expect((await disk(0)).status).toBe("pass");
    const [{ evidence }] = (await disk(0.1)).findings;
    expect(evidence.threshold / hundredth).toBeCloseTo(line * 100, 3);
    expect(evidence.headroom / hundredth).toBeCloseTo(1, 0);

    await kubelet.fill(line - 0.01);
    await kubelet.waitFor("DiskPressure", kubelet.diskPressure);
    expect((await disk(0)).found).toEqual([`blocker past-eviction-line ${kubelet.nodeName}`]);
  });
});
