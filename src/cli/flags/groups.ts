// The flags that several commands have, and the part of a request that they make.
import { type ExitPolicy, failOnLevels } from "../../engine/exit-codes.ts";
import type { TeamConfig } from "../input/config.ts";
import type { JudgeRequest } from "../run/judge.ts";
import { Flag, flag, group, type Values } from "./flag.ts";
import { labelQuery, namespacePatterns } from "./namespaces.ts";
import {
  commaList,
  diskNeeds,
  firstHop,
  image,
  milliseconds,
  minuteRange,
  repeated,
  reportFile,
  version,
} from "./parsers.ts";

export const checkFlags = group("Checks:", {
  only: flag("--only <checks>", "run only these checks", commaList),
  skip: flag("--skip <checks>", "leave these checks out", commaList),
  failOn: flag<ExitPolicy["failOn"]>(
    "--fail-on <level>",
    "what makes the exit code non-zero; blocker by default",
  ).choices(failOnLevels),
  allowUnknown: flag("--allow-unknown <checks>", "exit 0 even if these checks are unknown", commaList),
  diskNeed: flag("--disk-need <role=GB>", "what the update adds (default: master=13-16,worker=9-12)", diskNeeds),
  nodeMinutes: flag("--node-minutes <N>", "how long a node's update takes, such as 40 or 10-20", minuteRange),
});

export const configFlags = group("Policy:", {
  file: flag("--config <file>", "thresholds, checks, waivers and the guard's policy, in YAML; flags win over it"),
  waive: flag("--waive <code>", "accept the findings with this code, or this one id (repeatable)", commaList),
});

export const notifyFlag = flag(
  "--notify <url>",
  "post what should wake a person to this webhook (default: $UPGRADE_PREFLIGHT_NOTIFY)",
).helpGroup("Policy:");

export const targetFlags = group("Target (default: the update requested or under way, else the newest recommended):", {
  version: flag("--to <version>", "judge the update to this version; X.Y is its newest recommended", version).conflicts(
    "toLatest",
  ),
  latest: flag<true>("--to-latest", "judge the update to the highest version on offer").conflicts("toImage"),
  image: flag("--to-image <ref>", "judge the update to this release image", image),
  via: flag(
    "--via <hop>",
    "judge an EUS-to-EUS (Control Plane Only) update, by way of this version or image, or auto",
    firstHop,
  ).conflicts(["toLatest", "pool"]),
  pools: flag("--pool <name>", "judge the unpausing of this MachineConfigPool (repeatable)", repeated),
});

export const sourceFlags = group("Input:", {
  savedState: flag(
    "--from <path>",
    "judge a dump, a capture or oc get output: a file, folder or archive, or - for stdin (repeatable)",
    repeated,
  ),
  online: flag<true>("--online", "with --from, still ask the release's registry and the update service"),
  graphs: flag(
    "--graph <path>",
    "the update graph, for route and --via: a URL, a saved reply or an oc-mirror workspace (repeatable)",
    repeated,
  ),
  registryConfig: flag("--registry-config <file>", "registry credentials, if the cluster's pull secret cannot be read"),
  workloadImages: flag<true>("--workload-images", "ask registries for the images of workloads and add-ons too"),
  probeNode: flag<string | true>("--probe-node [node]", "have a node pull the release, in a short-lived pod"),
});

export function outputFlag<const Format extends string>(
  formats: readonly Format[],
  description = "the format to print",
): Flag<Format> {
  return new Flag<Format>("-o, --output <format>", description).choices(formats).default("text").helpGroup("Output:");
}

export const reportFlags = group("Output:", {
  files: flag("--report <format=file>", "also write it to a file, in any format of -o (repeatable)", reportFile),
  all: flag<true>("--all", "in text, show every check, finding and gap by itself, in full"),
  baseline: flag("--baseline <file>", "mark findings as new, unchanged or gone since this JSON report"),
  namespaces: flag(
    "-n, --namespace <names>",
    "show only these namespaces' findings, with * and ? as wildcards; the verdict is still the cluster's",
    namespacePatterns,
  ),
  namespaceSelector: flag("--namespace-selector <labels>", "the same, for namespaces with these labels", labelQuery),
});

export const connectionFlags = group("Connection, as in kubectl:", {
  kubeconfig: flag("--kubeconfig <file>", "the kubeconfig to use"),
  context: flag("--context <name>", "the kubeconfig context to use"),
  cluster: flag("--cluster <name>", "the kubeconfig cluster to use"),
  user: flag("--user <name>", "the kubeconfig user to use"),
  server: flag("-s, --server <url>", "the address of the API server"),
  token: flag("--token <token>", "a bearer token"),
  as: flag("--as <user>", "the user to impersonate"),
  asGroup: flag("--as-group <group>", "a group to impersonate (repeatable)", repeated),
  asUid: flag("--as-uid <uid>", "the UID to impersonate"),
  certificateAuthority: flag("--certificate-authority <file>", "the API server's CA"),
  clientCertificate: flag("--client-certificate <file>", "a client certificate"),
  clientKey: flag("--client-key <file>", "its key"),
  tlsServerName: flag("--tls-server-name <name>", "the name to expect in the API server's certificate"),
  insecureSkipTlsVerify: flag<boolean>("--insecure-skip-tls-verify", "do not verify the API server's certificate"),
  disableCompression: flag<boolean>("--disable-compression", "ask for uncompressed replies"),
  requestTimeoutMs: flag("--request-timeout <duration>", "the deadline of each request (default: 30s)", milliseconds),
  verbose: flag<true>("-v, --verbose", "show each request and its time on stderr"),
});

/** Of every command that reads a cluster for the checks. */
export const judgeFlags = {
  target: targetFlags,
  checks: checkFlags,
  config: configFlags,
  source: sourceFlags,
  connection: connectionFlags,
};

/** A flag wins over the file. */
export function judgeRequest(
  { target, checks, source, connection }: Values<typeof judgeFlags>,
  { checks: filed, thresholds, nodesReachSources, waivers, contextTargets, file }: TeamConfig,
): JudgeRequest {
  return {
    connection,
    source: { ...source, nodesReachSources },
    target,
    contextTargets,
    only: checks.only ?? filed?.only,
    // --only says exactly what to run.
    skip: checks.skip ?? (checks.only ? undefined : filed?.skip),
    exitPolicy: {
      failOn: checks.failOn ?? filed?.failOn ?? "blocker",
      allowUnknown: checks.allowUnknown ?? filed?.allowUnknown,
    },
    thresholds: {
      ...thresholds,
      diskNeed: { ...thresholds?.diskNeed, ...checks.diskNeed },
      nodeMinutes: checks.nodeMinutes ?? thresholds?.nodeMinutes,
    },
    waivers,
    inputFiles: [source.savedState, source.graphs, connection.kubeconfig, source.registryConfig, file].flatMap(
      (some) => some ?? [],
    ),
    policyFlags: [
      ...(file === undefined ? [] : ["--config", file]),
      ...(waivers ?? []).flatMap(({ code, reason }) => (reason === null ? ["--waive", code] : [])),
    ],
  };
}
