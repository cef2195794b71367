import { existsSync } from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { root } from "../fixtures/plugin.ts";
import { pages, tokensOf } from "./pages.ts";

/** The anchor that GitHub gives a heading. */
const anchorOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

const tokens = new Map(pages.map((page) => [page, tokensOf(page)]));

const links = [...tokens].flatMap(([page, all]) =>
  all
    .flatMap((token): string[] => {
      if (token.type === "link" || token.type === "image") return [token.href];
      return token.type === "html" ? (token.raw.match(/(?<=src=")[^"]+/g) ?? []) : [];
    })
    .filter((href) => !URL.canParse(href))
    .map((href) => {
      const [file, anchor] = href.split("#");
      return { page, target: file ? path.join(path.dirname(page), file) : page, anchor };
    }),
);

it("every relative link leads to a file, and every anchor to a heading", () => {
  const broken = links.filter(({ target, anchor }) =>
    anchor === undefined
      ? !existsSync(path.join(root, target))
      : !tokens.get(target)?.some((token) => token.type === "heading" && anchorOf(token.text) === anchor),
  );
  expect(links).not.toEqual([]);
  expect(broken).toEqual([]);
});

it("the README leads to every page but those of the checks", () => {
  const listed = links.filter(({ page }) => page === "README.md").map(({ target }) => target);
  expect(pages.filter((page) => !listed.includes(page) && !/^README|^docs\/checks\//.test(page))).toEqual([]);
});
