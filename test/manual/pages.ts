import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { marked, type Token } from "marked";
import { root } from "../fixtures/plugin.ts";

/** The manual's pages, by their paths from the project's root. */
export const pages: string[] = [
  "README.md",
  ...readdirSync(path.join(root, "docs"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".md"))
    .map((file) => path.join("docs", file)),
];

export const textOf = (page: string): string => readFileSync(path.join(root, page), "utf8");

/** Every token of a page, the nested ones included. */
export function tokensOf(page: string): Token[] {
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(textOf(page)), (token) => void tokens.push(token));
  return tokens;
}
