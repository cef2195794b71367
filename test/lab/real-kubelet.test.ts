import { afterAll, beforeAll, expect, it } from "vitest";
import { describeRealKubelet, type RealKubelet, startRealKubelet } from "./real-kubelet.ts";
import { tool } from "./tools.ts";

describeRealKubelet("the real kubelet", () => {
  let kubelet: RealKubelet;
  beforeAll(async () => {
    kubelet = await startRealKubelet({ evictionHard: { "nodefs.available": "30%" } });
  }, 180_000);
  afterAll(() => kubelet?.stop());

  it("tells a command in its network what its thresholds are", async () => {
    const { stdout } = await kubelet.run(tool("kubectl"), [
      "get",
      "--raw",
      `/api/v1/nodes/${kubelet.nodeName}/proxy/configz`,
    ]);
    expect(JSON.parse(stdout).kubeletconfig.evictionHard).toEqual({ "nodefs.available": "30%" });
  }, 30_000);

  it("reports DiskPressure when its disk is filled", async () => {
    expect(await kubelet.diskPressure()).toBe(false);
    await kubelet.fill(0.28);
    await kubelet.waitFor("DiskPressure", kubelet.diskPressure);
  }, 120_000);
});
