import { withoutCredentials } from "./credentials.ts";

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** "a, b and c", or "a, b, c and 9 more" past the limit. */
export function listOf(names: readonly string[], limit = 5): string {
  const shown = names.length > limit ? [...names.slice(0, limit), `${names.length - limit} more`] : names;
  return shown.length <= 1 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export function duration(minutes: number): string {
  if (!Number.isFinite(minutes)) return "an unknown time";
  if (minutes < 1) return `${Math.floor(minutes * 60)} s`;
  if (minutes < 120) return `${Math.floor(minutes)} min`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h`;
  return `${Math.floor(minutes / (24 * 60))} days`;
}

export function toTheMinute(time: string): string {
  return time.replace(/T(\d\d:\d\d).*Z$/, " $1 UTC");
}

export function size(bytes: number): string {
  return Math.abs(bytes) >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}

export function withoutFullStop(sentence: string): string {
  return sentence.replace(/\.$/, "");
}

/** A cluster's own message as one line. A long one loses its middle, since Go wraps errors with the cause last. */
export function excerpt(message: string, limit = 600): string {
  const line = printable(withoutCredentials(message)).replace(/\s+/g, " ").trim().replace(/\.$/, "");
  if (line.length <= limit) return line;
  const head = Math.floor(limit / 3);
  return `${line.slice(0, head)}…${line.slice(head + 1 - limit)}`;
}

/** As `excerpt`, for an error that is read and not copied: twelve digits tell digests and container ids apart. */
export function quoted(message: string, limit?: number): string {
  return excerpt(
    withoutCredentials(message).replace(/(?<![0-9a-f])([0-9a-f]{12})[0-9a-f]{52}(?![0-9a-f])/g, "$1…"),
    limit,
  );
}

/** What an object says of its own trouble. */
export function explanation({ reason, message = "" }: { reason?: string; message?: string }, limit?: number): string {
  return quoted(message, limit) || reason || "no reason given";
}

/** Cluster text must not steer the terminal or reorder the line that it is shown in. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, (found) =>
    /\s/.test(found) ? " " : "\ufffd",
  );
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** One argv that runs a pipeline. */
export function piped(stages: readonly (readonly string[])[]): string[] {
  return ["sh", "-c", stages.map(commandLine).join(" | ")];
}

/** As it is typed into a shell, so a pipeline needs no second one. */
export function commandLine(argv: readonly string[]): string {
  const [program, flag, script, ...rest] = argv;
  if (program === "sh" && flag === "-c" && script && rest.length === 0) return script;
  return argv.map(shellWord).join(" ");
}

/** A command for the user to paste. Every inserted value is quoted, since names come from the cluster. */
export function shell(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw({ raw: parts }, ...values.map((value) => shellWord(String(value))));
}
