// `npm run screenshot`: the README's picture of the HTML report on the example cluster. It needs chromium on PATH.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const example = ["--from", "plugin/example", "--skip", "payload", "--fail-on", "never", "-o", "html"];
const html = execFileSync(process.execPath, ["dist/kubectl-upgrade_preflight.cjs", ...example], { encoding: "utf8" });
const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-lcd-text", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"],
});
try {
  const page = await browser.newPage({ offline: true, viewport: { width: 1000, height: 600 } });
  await page.setContent(html);
  const fix = await page.locator("article").first().boundingBox();
  if (!fix) throw new Error("The report has no fix to show.");
  const clip = { x: 0, y: 0, width: 1000, height: fix.y + fix.height + 8 };
  await page.screenshot({ path: "docs/change-request.png", fullPage: true, clip });
} finally {
  await browser.close();
}
