import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";

/** Every page of docs/checks/, with the finding codes that it explains. */
export function explainedTopics(): { id: string; codes: string[] }[] {
  return readdirSync("docs/checks").map((file) => {
    const id = path.basename(file, ".md");
    const page = readFileSync(path.join("docs/checks", file), "utf8");
    return { id, codes: page.match(new RegExp(`(?<=^## )${id}/\\S+`, "gm")) ?? [] };
  });
}
