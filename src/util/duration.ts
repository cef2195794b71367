const unitMs: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export const durationPattern = /^(\d+(\.\d+)?(ms|s|m|h))+$/;

/** A duration as Go writes it, such as `1m30s`, in milliseconds. */
export function parseDuration(value: string): number | undefined {
  if (!durationPattern.test(value)) return undefined;
  return [...value.matchAll(/([\d.]+)(ms|s|m|h)/g)].reduce(
    (sum, [, amount, unit = ""]) => sum + Number(amount) * (unitMs[unit] ?? 0),
    0,
  );
}
