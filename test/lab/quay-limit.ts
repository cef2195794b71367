import type { Intercept } from "./registry-front.ts";

/**
 * Stands in for nginx's limit_req as Quay ships it. Manifests and blobs fill one leaky bucket, each up to its own
 * burst, and a refusal has no Retry-After.
 */
export function quayLimit(perSecond = 50) {
  const limit = { refused: 0, intercept: undefined as Intercept };
  let [excess, lastAt] = [0, 0];
  limit.intercept = ({ url }, response, forward) => {
    const burst = { manifests: 10, blobs: 50 }[/\/(manifests|blobs)\//.exec(url)?.[1]];
    if (!burst) return forward();
    const now = performance.now();
    const next = Math.max(0, excess - ((now - lastAt) * perSecond) / 1000 + 1);
    if (next > burst) {
      limit.refused++;
      return response.writeHead(429, { "content-type": "text/html" }).end("<h1>429 Too Many Requests</h1>");
    }
    [excess, lastAt] = [next, now];
    forward();
  };
  return limit;
}
