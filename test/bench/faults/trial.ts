// Runs seeds on one cluster, and holds each run to what must be true under any fault.
import type { LimitFunction } from "p-limit";
import { Random } from "../forecast/generator/random.ts";
import { clusterFor, type Subject } from "./clusters.ts";
import { runThrough, type Site } from "./site.ts";
import { calm, lostReadFor, weatherFor } from "./weather.ts";

export interface Trial {
  seed: number;
  subject: string;
  kind: string;
  description: string;
  code: number | null;
  tookMs: number;
  /** The promises that it broke. */
  breaches: string[];
  output: string;
}

export interface TrialOptions {
  limit: LimitFunction;
  /** The plugin's --request-timeout, in the runs where a request may hang. */
  timeoutSeconds: number;
  /** The blocker is an advisory check's. That check runs alone, so that no other can make the verdict incomplete. */
  isAdvisory?: boolean;
}

/** Up to ten requests wait for each other, and each may take two deadlines and three waits that a 429 asks for. */
export const deadlineMsFor = (timeoutSeconds: number) => 10 * (2 * timeoutSeconds + 3) * 1000;

export async function trialsOn(site: Site, subject: Subject, seeds: number[], options: TrialOptions): Promise<Trial[]> {
  const { cluster, flags: own } = clusterFor(subject, site);
  const flags = options.isAdvisory ? [...own, "--only", subject.blocker.split("/")[0]] : own;
  await site.live.load(cluster);
  const deadlineMs = deadlineMsFor(options.timeoutSeconds);
  const { code, stdout, stderr, requests } = await runThrough(site, {
    flags: [...flags, "-o", "json"],
    weather: calm,
    deadlineMs,
  });
  const findings = code === 1 ? [] : JSON.parse(stdout).checks.flatMap((check) => check.findings);
  const blockers = findings.filter(({ severity }) => severity === "blocker").map((finding) => finding.code);
  const vital = requests.filter((request) => subject.restsOn?.test(request));
  if (code !== (subject.blocker ? 2 : 0) || blockers.join() !== (subject.blocker ?? "") || (code && !vital[0]))
    throw new Error(`With no fault, "${subject.name}" exits ${code} with [${blockers}]:\n${stdout}${stderr}`);

  async function trial(seed: number): Promise<Trial> {
    const random = new Random(seed);
    const weather = (options.isAdvisory ? lostReadFor : weatherFor)(random, {
      requests,
      vital,
      isHealthy: !subject.blocker,
    });
    const format = options.isAdvisory ? "json" : random.pick(["text", "json"]);
    const timeout = weather.stalls ? ["--request-timeout", `${options.timeoutSeconds}s`] : [];
    const all = [...flags, "-o", format, ...timeout, ...(random.chance(0.2) ? ["-v"] : [])];
    const result = await runThrough(site, { flags: all, weather, deadlineMs });
    const { kind, description } = weather;
    const breaches = breachesIn(result, kind, subject, site.secrets, options);
    const output = result.stdout + result.stderr;
    return { seed, subject: subject.name, kind, description, ...result, breaches, output };
  }
  return Promise.all(seeds.map((seed) => options.limit(trial, seed)));
}

function breachesIn({ code, stdout, stderr, struck }, kind: string, { blocker }: Subject, secrets, { isAdvisory }) {
  const namesLostRead = () => JSON.parse(stdout).checks.some(({ gaps }) => gaps.some(({ transient }) => transient));
  const changesNothing = kind === "single" || kind === "skewed clock";
  const breaches = {
    "exit 0 on a blocked cluster": blocker && code === 0,
    "a lost read that the report does not give as the reason": isAdvisory && !(code === 3 && namesLostRead()),
    "exit 2 on a healthy cluster": !blocker && code === 2,
    "a single fault or a wrong clock changed the answer": changesNothing && code !== (blocker ? 2 : 0),
    "the single fault was never met": kind === "single" && struck !== 1,
    "past its deadline": code === null,
    "a stack trace or an unforeseen error": /^\s+at .*:\d+|Unexpected failure|node:internal/m.test(stdout + stderr),
    "no report, and no one-line error": code === 1 ? !/^error: .*\n$/m.test(stderr) : !stdout || code > 3,
    "a credential in the output": secrets.some((secret) => (stdout + stderr).includes(secret)),
  };
  return Object.keys(breaches).filter((name) => breaches[name]);
}
