// What a seed does to a run. It goes by what is asked for, so the order in which requests arrive does not matter.
import type { Intercept } from "../../lab/registry-front.ts";
import type { Random } from "../forecast/generator/random.ts";
import { dated, faults, passingFaults, without, wordedRefusals } from "./faults.ts";

export interface Weather {
  kind: string;
  description: string;
  /** `request` is as `nameOf` gives it, and `attempt` counts its repeats from 0. */
  faultFor(request: string, attempt: number): Intercept | undefined;
  /** Some request may hang, so the run gets a short deadline. */
  stalls?: boolean;
  /** Of the plugin's own clock. */
  localSkewMs?: number;
}

export interface Terrain {
  /** What a run with no fault asks for, sorted. */
  requests: string[];
  /** Those that the blocker shows in. */
  vital: string[];
  isHealthy: boolean;
}

export const calm: Weather = { kind: "calm", description: "no fault", faultFor: () => undefined };

/** Later pages of a list are told from its first. */
export function nameOf(method: string, url: string): string {
  return `${method} ${url.replace(/\?.*/, "")}${url.includes("continue=") ? " (continued)" : ""}`;
}

const serverOf = (request: string) =>
  request.includes(" /v2/") ? "the registry" : request.includes("/proxy/") ? "the kubelets" : "the API server";

/** A registry that keeps refusing in its own words is no fault, but a blocker. */
function lastingFaults(request: string, { isHealthy }: Terrain): string[] {
  const isEvidence = (name: string) => isHealthy && name in wordedRefusals && serverOf(request) === "the registry";
  return Object.keys(faults).filter((name) => !isEvidence(name));
}

/** Half of the time it goes for the blocker's own inputs; else each server is as likely as the others. */
function victim(random: Random, { requests, vital }: Terrain): string {
  if (vital.length > 0 && random.chance(0.5)) return random.pick(vital);
  const server = random.pick([...new Set(requests.map(serverOf))]);
  return random.pick(requests.filter((request) => serverOf(request) === server));
}

function striking(kind: string, name: string, where: string, hits: (request: string, attempt: number) => boolean) {
  return {
    kind,
    description: `${name} for ${where}`,
    stalls: name.startsWith("stall"),
    faultFor: (request: string, attempt: number) => (hits(request, attempt) ? faults[name] : undefined),
  };
}

function once(kind: string, names: string[], random: Random, terrain: Terrain): Weather {
  const hit = victim(random, terrain);
  return striking(kind, random.pick(names), `${hit}, once`, (request, attempt) => request === hit && attempt === 0);
}

type Maker = (random: Random, terrain: Terrain) => Weather;

const single: Maker = (random, terrain) => once("single", Object.keys(passingFaults), random, terrain);

const refusal: Maker = (random, terrain) =>
  once(
    "one refusal",
    Object.keys(faults).filter((name) => !(name in passingFaults)),
    random,
    terrain,
  );

const lostInput: Maker = (random, terrain) => {
  const hit = victim(random, terrain);
  return striking("lost input", random.pick(lastingFaults(hit, terrain)), hit, (request) => request === hit);
};

/** One server fails for a share of what it is asked, or for all of it. */
const outage: Maker = (random, terrain) => {
  const sample = victim(random, terrain);
  const own = terrain.requests.filter((request) => serverOf(request) === serverOf(sample) && request !== "GET /apis");
  const lost = random.sample(own, Math.ceil(own.length * random.pick([0.2, 0.5, 1])));
  const where = `${lost.length} of ${own.length} requests to ${serverOf(sample)}`;
  return striking("outage", random.pick(lastingFaults(sample, terrain)), where, (request) => lost.includes(request));
};

const storm: Maker = (random, terrain) => {
  const rate = random.pick([0.03, 0.1, 0.3]);
  const draw = (request: string) =>
    Array.from({ length: 8 }, () => (random.chance(rate) ? random.pick(lastingFaults(request, terrain)) : ""));
  const fates = new Map(terrain.requests.map((request) => [request, draw(request)]));
  return {
    kind: "storm",
    description: `any fault, for ${rate * 100}% of all attempts`,
    stalls: true,
    faultFor: (request, attempt) => faults[fates.get(request)?.[attempt] ?? ""],
  };
};

const brokenApi: Maker = (random, terrain) => {
  const groupOf = (request: string) => / \/apis\/([^/]+)\//.exec(request)?.[1] ?? [];
  const [vital, all] = [terrain.vital, terrain.requests].map((requests) => [...new Set(requests.flatMap(groupOf))]);
  const group = random.pick(vital.length > 0 && random.chance(0.5) ? vital : all);
  const down = striking("broken API", "503", `all of ${group}`, (request) => groupOf(request) === group);
  if (random.chance(0.5)) return down;
  return {
    ...down,
    description: `${down.description}, which discovery leaves out`,
    faultFor: (request, attempt) => (request === "GET /apis" ? without(group) : down.faultFor(request, attempt)),
  };
};

const skew: Maker = (random) => {
  const hours = random.pick([-24 * 30, -24, -3, 3, 24, 24 * 30]);
  const where = random.pick(["a load balancer", "this machine"]);
  const skewMs = hours * 3_600_000;
  return {
    kind: "skewed clock",
    description: `the clock of ${where} is out by ${hours} h`,
    faultFor: () => (where === "this machine" ? undefined : dated(skewMs)),
    localSkewMs: where === "this machine" ? skewMs : undefined,
  };
};

/** A fault that could pass, but outlasts the retries, on what the blocker shows in. */
export function lostReadFor(random: Random, { vital }: Terrain): Weather {
  if (random.chance(0.15)) return brokenApi(random, { requests: vital, vital, isHealthy: false });
  const hit = random.pick(vital);
  return striking("lost input", random.pick(Object.keys(passingFaults)), hit, (request) => request === hit);
}

export function weatherFor(random: Random, terrain: Terrain): Weather {
  const others = [refusal, lostInput, lostInput, lostInput, outage, storm, brokenApi, skew];
  return (random.chance(terrain.isHealthy ? 0.5 : 0.1) ? single : random.pick(others))(random, terrain);
}
