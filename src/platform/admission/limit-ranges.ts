// What a namespace's LimitRanges add to a new pod, and which pods they refuse.

import type { TextMap } from "../../cluster/fields.ts";
import type { LimitRange } from "../../cluster/inputs/namespaces.ts";
import type { Container, PodSpec } from "../../cluster/inputs/pod-spec.ts";
import { nameOf } from "../../cluster/meta.ts";
import { type Amounts, amountOf, amountsOf, podAmounts } from "../workloads/requests.ts";
import { containersOf, withContainers } from "./new-pod.ts";

type Limit = LimitRange["spec"]["limits"][number];

export interface LimitRefusal {
  kind: "limit-range";
  name: string;
  /** `default` is a limit that the range adds, and that is below the container's request. */
  rule: "default" | "min" | "max" | "maxLimitRequestRatio";
  resource: string;
  bound: string;
  /** Absent for a rule on the whole pod. */
  container?: string;
  request?: number;
  limit?: number;
}

/** The API server fills these in as it stores a range. A manifest does not show them. */
function defaultsOf({ spec }: LimitRange): Container["resources"] {
  const own = spec.limits.find(({ type }) => type === "Container");
  const limits = { ...own?.max, ...own?.default };
  return { limits, requests: { ...own?.min, ...limits, ...own?.defaultRequest } };
}

/** The first range that has a default for a resource gives it. */
export function withDefaults(spec: PodSpec, ranges: readonly LimitRange[]): PodSpec {
  return ranges.map(defaultsOf).reduce(
    (pod, { requests, limits }) =>
      withContainers(pod, ({ resources, ...container }) => ({
        ...container,
        resources: { requests: { ...requests, ...resources.requests }, limits: { ...limits, ...resources.limits } },
      })),
    spec,
  );
}

/** `spec` has its defaults. Validation comes before the ranges' own rules. */
export function limitRefusal(spec: PodSpec, ranges: readonly LimitRange[]): LimitRefusal | undefined {
  if (ranges.length === 0) return undefined;
  const containers = containersOf(spec).map(({ name, resources }) => ({
    container: name,
    requests: amountsOf(resources.requests),
    limits: amountsOf(resources.limits),
  }));
  const whole = { requests: podAmounts(spec), limits: podAmounts(spec, "limits") };
  const breaches = ranges.flatMap((range) =>
    range.spec.limits.flatMap((limit) => {
      const judged = limit.type === "Container" ? containers : limit.type === "Pod" ? [whole] : [];
      return judged.flatMap((asked) => breachesOf(range, limit, asked));
    }),
  );
  return [...containers.flatMap((asked) => invalidDefaults(ranges, asked)), ...breaches][0];
}

interface Asked {
  container?: string;
  requests: Amounts;
  limits: Amounts;
}

function refusal(
  range: LimitRange,
  rule: LimitRefusal["rule"],
  resource: string,
  bound: string,
  asked: Asked,
): LimitRefusal {
  const { container, requests, limits } = asked;
  const [request, limit] = [requests[resource], limits[resource]];
  return { kind: "limit-range", name: nameOf(range), rule, resource, bound, container, request, limit };
}

/** A template is valid by itself, and a limit of its own is also its request. So only a default limit can be too low. */
function invalidDefaults(ranges: readonly LimitRange[], asked: Asked): LimitRefusal[] {
  return Object.entries(asked.limits).flatMap(([resource, limit]) => {
    if ((asked.requests[resource] ?? 0) <= limit) return [];
    return ranges.flatMap((range) => {
      const bound = defaultsOf(range).limits[resource];
      return bound ? [refusal(range, "default", resource, bound, asked)] : [];
    });
  });
}

function breachesOf(range: LimitRange, { min, max, maxLimitRequestRatio }: Limit, asked: Asked): LimitRefusal[] {
  type Test = (bound: number, request: number | undefined, limit: number | undefined) => boolean;
  const breaking = (rule: LimitRefusal["rule"], bounds: TextMap, breaks: Test): LimitRefusal[] =>
    Object.entries(bounds).flatMap(([resource, bound]) => {
      // A ratio counts in thousandths, as CPU does.
      const amount = amountOf(rule === "maxLimitRequestRatio" ? "cpu" : resource, bound);
      return breaks(amount, asked.requests[resource], asked.limits[resource])
        ? [refusal(range, rule, resource, bound, asked)]
        : [];
    });
  return [
    ...breaking(
      "min",
      min,
      (bound, request, limit = bound) => request === undefined || Math.min(request, limit) < bound,
    ),
    ...breaking("max", max, (bound, request = 0, limit) => limit === undefined || Math.max(request, limit) > bound),
    ...breaking(
      "maxLimitRequestRatio",
      maxLimitRequestRatio,
      (bound, request, limit) => !request || !limit || (limit / request) * 1000 > bound,
    ),
  ];
}
