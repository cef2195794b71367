const switches = ["--insecure-skip-tls-verify", "--disable-compression"];

/** Accepted so that a script can pass kubectl's flags along; nothing is cached. */
export const kubectlOnlyFlags = ["--cache-dir <dir>", ...switches.map((name) => name.replace("--", "--no-"))];

/** kubectl's switches also take `=true` and `=false`, which commander does not. Its `-v` takes a level. */
export function normaliseSwitches(args: readonly string[]): string[] {
  return args.flatMap((arg) => {
    const [name = "", value] = arg.split("=");
    if (/^--?v=\d+$/.test(arg)) return Number(value) > 0 ? ["-v"] : [];
    if (!switches.includes(name) || (value !== "true" && value !== "false")) return [arg];
    return value === "true" ? [name] : [name.replace("--", "--no-")];
  });
}

/** After a flag whose value is an empty variable, the next flag is taken for that value, and errors quote what follows. */
export function withoutSecretArguments(text: string, args: readonly string[]): string {
  const secrets = args.flatMap((arg, index) => {
    const [, flag, value = args[index + 1] ?? ""] = /^--?(notify|token)(?:=(.*))?$/s.exec(arg) ?? [];
    // A short one is no credential, and may be a word of the message.
    return flag && value.length >= 8 ? value : [];
  });
  return secrets.reduce((rest, secret) => rest.replaceAll(secret, "REDACTED"), text);
}
