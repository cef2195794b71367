/** The plugin's arguments each time that a line of shell runs it. Quotes are removed, and nothing is expanded. */
export function invocationsIn(line: string): string[][] {
  return [...line.matchAll(/\boc upgrade-preflight\b((?:'[^']*'|"[^"]*"|[^'"#|&;>])*)/g)].map(([, rest]) =>
    (rest.match(/(?:'[^']*'|"[^"]*"|\S)+/g) ?? []).map((word) => word.replace(/(['"])(.*?)\1/g, "$2")),
  );
}
