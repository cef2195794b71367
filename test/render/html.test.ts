import { expect, it } from "vitest";
import { largeCluster } from "../fixtures/large-cluster.ts";
import { saveCluster } from "../fixtures/plugin.ts";
import { allFormats, describeWith, sharedBrowser } from "../fixtures/readers.ts";
import { hostileCluster, hostileName, troubledCluster } from "../fixtures/troubled.ts";

const overflows = (page) => page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
const pagesIn = (pdf) => pdf.toString("latin1").match(/\/Type \/Page\b/g).length;

describeWith("chromium", "the HTML page", () => {
  const open = sharedBrowser();
  const pageOn = async (cluster, ...flags) =>
    open((await allFormats(["--from", saveCluster(cluster), "--skip", "payload", ...flags])).files.html);

  it("shows the verdict, the fixes, the disks and the rollout, offline", async () => {
    const { page, complaints } = await pageOn(troubledCluster());
    const box = (within, name, part) => page.locator(within, { hasText: name }).locator(part).first().boundingBox();
    expect(await page.innerText(".verdict")).toMatch(/BLOCKED\s+2 blockers, 1 warning/);
    expect(await page.locator("article pre").allInnerTexts()).toContain(
      "oc debug node/master-0 -- chroot /host crictl rmi --prune",
    );

    // 18 of 30 GB are used, and the eviction threshold is at 85%.
    expect(await page.locator(".bar").count()).toBe(6);
    const [bar, used, need, line] = await Promise.all(
      [".bar", ".used", ".need", ".reserve"].map((part) => box(".disk", "master-0", part)),
    );
    expect(used.width / bar.width).toBeCloseTo(0.6);
    expect((line.x - bar.x) / bar.width).toBeCloseTo(0.85);
    expect(need.x + need.width).toBeGreaterThan(line.x);

    const turns = await Promise.all([0, 1, 2].map((index) => box(".lane", `worker-${index}`, ".turn")));
    expect(turns[1].x).toBeCloseTo(turns[0].x + turns[0].width, 0);
    expect(turns[2].x).toBeCloseTo(turns[1].x + turns[1].width, 0);
    expect(await page.locator(".lane.stalls small").allInnerTexts()).toEqual([
      "Blocker: disk/no-room",
      "Stalls on shop/db",
    ]);
    expect(await page.locator(".lane.later > span").allInnerTexts()).toEqual(["worker-2"]);

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).toBe("rgb(20, 23, 28)");
    await page.emulateMedia({ media: "print" });
    expect(await background()).toBe("rgb(255, 255, 255)");
    await page.emulateMedia({ media: "screen" });
    await page.setViewportSize({ width: 380, height: 800 });
    expect([await overflows(page), complaints]).toEqual([false, []]);
  });

  it("draws 500 nodes in a few pages, with the unmeasured one first", async () => {
    const cluster = largeCluster(500, 1000);
    delete cluster.kubelets["worker-400"];
    const { page } = await pageOn(cluster);
    expect(await page.locator(".bar").count()).toBe(500);
    expect(await page.locator(".disk").first().textContent()).toBe("worker-400not measured");
    expect(await page.locator(".tiles .turn").count()).toBe(497);
    expect(await page.locator(".tiles .stalls").getAttribute("title")).toBe("worker-496: Stalls on shop/stuck");
    expect(await overflows(page)).toBe(false);
    expect(pagesIn(await page.pdf())).toBeLessThanOrEqual(4);
  });

  it("draws nothing for checks that did not run", async () => {
    const { page } = await pageOn(troubledCluster(), "--only", "operators");
    expect(await page.locator("h2").allInnerTexts()).toEqual(expect.arrayContaining(["Checks"]));
    expect(await page.locator(".bar, .turn").count()).toBe(0);
  });

  it("keeps cluster text as text", async () => {
    const { page, complaints } = await pageOn(hostileCluster());
    expect(await page.locator("script, img, a, .injected, h1 *, .disk > span i").count()).toBe(0);
    expect(await page.title()).toContain(`</title>${hostileName}`);
    expect(await page.innerText("main")).toContain('<img src=x onerror=alert(1)> "><b class=injected> ]]> &amp;');
    expect(complaints).toEqual([]);
  });
});
