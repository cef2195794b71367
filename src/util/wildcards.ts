/** In a pattern, `*` stands for any text, slashes included, and `?` for one character. */
export function wildcardMatcher(patterns: readonly string[]): (text: string) => boolean {
  if (patterns.includes("*")) return () => true;
  if (patterns.length === 0) return () => false;
  const sources = patterns.map((pattern) =>
    pattern
      .replace(/[^\w*?]/g, "\\$&")
      .replaceAll("?", ".")
      .replace(/\*+/g, ".*"),
  );
  const expression = new RegExp(`^(?:${sources.join("|")})$`, "s");
  return (text) => expression.test(text);
}
