/** An `oc` command as an argv. Only the template's own spaces part words, so a value from the cluster stays in one. */
export function oc(parts: TemplateStringsArray, ...values: (string | number)[]): string[] {
  const argv = ["oc", ""];
  for (const [index, part] of parts.entries()) {
    const [rest = "", ...words] = part.split(" ");
    argv.push(`${argv.pop()}${rest}`, ...words);
    argv.push(`${argv.pop()}${values[index] ?? ""}`);
  }
  return argv;
}
