import { type Command, InvalidArgumentError, Option } from "commander";
import type { DiskNeeds } from "../../platform/disk/need.ts";
import { isVersion, parseImage } from "../../platform/release/image-reference.ts";
import type { ConnectionFlags } from "../../sources/live/kubeconfig.ts";
import { traceRequests } from "../../sources/net/trace.ts";
import { parseDuration } from "../../util/duration.ts";

export const formats = ["text", "json", "yaml", "junit", "markdown", "html"] as const;
export type Format = (typeof formats)[number];

/** The flags of every command that reads a cluster. */
export interface ClusterFlags extends ConnectionFlags {
  to?: string;
  toLatest?: boolean;
  toImage?: string;
  via?: string;
  pool?: string[];
  from?: string[];
  online?: boolean;
  registryConfig?: string;
  probeNode?: string | true;
  /** In milliseconds. */
  requestTimeout?: number;
  output: Format;
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(",").map((item) => item.trim())];
}

function version(value: string): string {
  if (isVersion(value)) return value;
  throw new InvalidArgumentError("Give a whole version, such as 4.19.3.");
}

function image(value: string): string {
  if (parseImage(value)) return value;
  throw new InvalidArgumentError("Give a pull spec, such as quay.io/openshift-release-dev/ocp-release@sha256:DIGEST.");
}

function firstHop(value: string): string {
  if (value === "auto" || isVersion(value) || (value.includes("/") && parseImage(value))) return value;
  throw new InvalidArgumentError("Give a whole version such as 4.19.12, a release image, or auto.");
}

/** As in kubectl: `90s`, `1m30s`, or bare seconds. */
export function milliseconds(value: string): number {
  if (/^\d+$/.test(value)) return Number(value) * 1000;
  const parsed = parseDuration(value);
  if (parsed === undefined) throw new InvalidArgumentError("Give a duration, such as 30s or 2m.");
  return parsed;
}

export function diskNeeds(value: string, earlier: Partial<DiskNeeds> = {}): Partial<DiskNeeds> {
  const needs = { ...earlier };
  for (const item of value.split(",")) {
    const [, role, low, high = low] = /^(master|worker)=(\d+(?:\.\d+)?)(?:-(\d+(?:\.\d+)?))?$/.exec(item.trim()) ?? [];
    if ((role !== "master" && role !== "worker") || Number(low) > Number(high)) {
      throw new InvalidArgumentError("Give GB as ROLE=LOW-HIGH, such as master=13-16,worker=9-12.");
    }
    needs[role] = { low: Number(low) * 1e9, high: Number(high) * 1e9 };
  }
  return needs;
}

export function poolBudgets(value: string, earlier: [string, number | string][] = []): [string, number | string][] {
  const budgets = value.split(",").map((item): [string, number | string] => {
    const [, pool, amount, percent] = /^([^=]+)=([1-9]\d*)(%?)$/.exec(item.trim()) ?? [];
    if (!pool) throw new InvalidArgumentError("Give POOL=N, such as worker=2 or worker=10%.");
    return [pool, percent ? `${amount}%` : Number(amount)];
  });
  return [...earlier, ...budgets];
}

const switches = ["--insecure-skip-tls-verify", "--disable-compression"];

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

export function addClusterFlags(command: Command): Command {
  command
    .optionsGroup("Target (default: the update requested or under way, else the newest recommended one):")
    .addOption(
      new Option("--to <version>", "judge the update to this version").argParser(version).conflicts("toLatest"),
    )
    .addOption(new Option("--to-latest", "judge the update to the highest version on offer").conflicts("toImage"))
    .option("--to-image <ref>", "judge the update to this release image", image)
    .addOption(
      new Option("--via <hop>", "judge two minors at once, by way of this version or image, or auto")
        .argParser(firstHop)
        .conflicts(["toLatest", "pool"]),
    )
    .option("--pool <name>", "judge the unpausing of this pool (repeatable)", repeated)
    .optionsGroup("Input and output:")
    .option(
      "--from <path>",
      "judge a dump, a capture or oc get output: a file, folder or archive, or - for stdin (repeatable)",
      repeated,
    )
    .option("--online", "with --from, still look for the release in its registry")
    .option("--registry-config <file>", "registry credentials, for when the cluster's pull secret cannot be read")
    .option("--probe-node [node]", "have a node pull the release, in a pod that is created and then deleted")
    .addOption(new Option("-o, --output <format>", "the format of the report").choices(formats).default("text"))
    .optionsGroup("Connection, as in kubectl:")
    .option("--kubeconfig <file>", "the kubeconfig to use")
    .option("--context <name>", "the kubeconfig context to use")
    .option("--cluster <name>", "the kubeconfig cluster to use")
    .option("--user <name>", "the kubeconfig user to use")
    .option("-s, --server <url>", "the address of the API server")
    .option("--token <token>", "a bearer token")
    .option("--as <user>", "the user to impersonate")
    .option("--as-group <group>", "a group to impersonate (repeatable)", repeated)
    .option("--as-uid <uid>", "the UID to impersonate")
    .option("--certificate-authority <file>", "the API server's CA")
    .option("--client-certificate <file>", "a client certificate")
    .option("--client-key <file>", "its key")
    .option("--tls-server-name <name>", "the name to expect in the API server's certificate")
    .option("--insecure-skip-tls-verify", "do not verify the API server's certificate")
    .option("--disable-compression", "ask for uncompressed replies")
    .option("--request-timeout <duration>", "the deadline of each request (default: 30s)", milliseconds)
    .option("-v, --verbose", "show each request and its time on stderr")
    .on("option:verbose", () => traceRequests((line) => process.stderr.write(`${line}\n`)));
  // Accepted so that a script can pass kubectl's flags along; nothing is cached.
  for (const flags of ["--cache-dir <dir>", ...switches.map((name) => name.replace("--", "--no-"))]) {
    command.addOption(new Option(flags).hideHelp());
  }
  return command;
}
