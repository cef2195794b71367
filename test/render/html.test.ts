import { expect, it } from "vitest";
import { renderFleetHtml } from "../../src/render/html/fleet.ts";
import { fleetOfForty } from "../fixtures/change-requests.ts";
import { largeCluster } from "../fixtures/large-cluster.ts";
import { save, saveCluster } from "../fixtures/plugin.ts";
import { allFormats, describeWith, sharedBrowser } from "../fixtures/readers.ts";
import { hostileCluster, hostileName, troubledCluster } from "../fixtures/troubled.ts";

const unfold = (page) =>
  page.evaluate(() => {
    for (const details of document.querySelectorAll("details")) details.open = true;
  });
/** What sticks out of the page, or has to be scrolled within it. */
const overflowing = (page) =>
  page.evaluate(() =>
    [...document.querySelectorAll("html, main, table, pre, article, .facts, .disks, .lanes, .tiles")]
      .filter((box) => box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > innerWidth)
      .map((box) => `${box.localName}.${box.className}`),
  );
/** A4, less its margins. */
const paper = 688;
async function expectToFit(page) {
  await unfold(page);
  for (const [media, width] of [
    ["screen", 1280],
    ["screen", 920],
    ["screen", 400],
    ["print", paper],
  ]) {
    await page.emulateMedia({ media });
    await page.setViewportSize({ width, height: 800 });
    expect(await overflowing(page), `${media} ${width}`).toEqual([]);
  }
}
const pagesIn = (pdf) => pdf.toString("latin1").match(/\/Type \/Page\b/g).length;

describeWith("chromium", "the HTML page", () => {
  const open = sharedBrowser();
  const pageOn = async (cluster, ...flags) =>
    open((await allFormats(["--from", saveCluster(cluster), "--skip", "payload", ...flags])).files.html);

  it("shows the verdict, the fixes, the disks and the rollout, offline", async () => {
    const { page, complaints } = await pageOn(troubledCluster());
    const box = (within, name, part) => page.locator(within, { hasText: name }).locator(part).first().boundingBox();
    expect(await page.innerText(".verdict")).toMatch(/BLOCKED\s+2 blockers, 1 warning/);
    expect(await page.locator("h2").allInnerTexts()).toEqual([
      "Applications that will be interrupted",
      "Fixes, in order",
      "Procedure",
      "Details",
    ]);
    const showsChecks = () => page.locator(".checks").evaluate((table) => table.checkVisibility());
    expect(await showsChecks()).toBe(false);
    await page.emulateMedia({ media: "print" });
    expect(await showsChecks()).toBe(true);
    await page.emulateMedia({ media: "screen" });
    await unfold(page);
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
    await expectToFit(page);
    expect(complaints).toEqual([]);
  });

  it("fits a fleet of 40 on any page, even with a column for every check", async () => {
    const { fleet, charts, outlooks } = await fleetOfForty();
    const { checks } = fleet.clusters[3].report;
    for (const check of checks) check.status = "unknown";
    // The other clusters' own parts are like these.
    const some = new Map([...charts].slice(0, 9));
    const { page } = await open(save("fleet.html", renderFleetHtml(fleet, some, outlooks)));
    expect(await page.locator(".matrix .check").count()).toBe(checks.length);
    await expectToFit(page);
  });

  it("draws 500 nodes in a few pages, with the unmeasured one first", async () => {
    const cluster = largeCluster(500, 1000);
    delete cluster.kubelets["worker-400"];
    const { page } = await pageOn(cluster);
    expect(await page.locator(".bar").count()).toBe(500);
    expect(await page.locator(".disk").first().textContent()).toBe("worker-400not measured");
    expect(await page.locator(".tiles .turn").count()).toBe(497);
    expect(await page.locator(".tiles .stalls").getAttribute("title")).toBe("worker-496: Stalls on shop/stuck");
    expect(pagesIn(await page.pdf())).toBeLessThanOrEqual(4);
    await unfold(page);
    expect(await overflowing(page)).toEqual([]);
  });

  it("draws nothing for checks that did not run", async () => {
    const { page } = await pageOn(troubledCluster(), "--only", "operators");
    expect(await page.locator("summary").allInnerTexts()).toEqual(expect.arrayContaining(["Checks"]));
    expect(await page.locator(".bar, .turn").count()).toBe(0);
  });

  it("keeps cluster text as text", async () => {
    const { page, complaints } = await pageOn(hostileCluster());
    await expectToFit(page);
    expect(await page.locator("script, img, a, .injected, h1 *, .disk > span i").count()).toBe(0);
    expect(await page.title()).toContain(`</title>${hostileName}`);
    expect(await page.innerText("main")).toContain('<img src=x onerror=alert(1)> "><b class=injected> ]]> &amp;');
    expect(complaints).toEqual([]);
  });
});
