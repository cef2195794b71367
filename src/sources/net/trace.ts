// What -v shows. Paths and queries can be credentials, as a signed redirect's are, so only known ones are.
import { codeOf } from "../../util/errors.ts";
import { printable } from "../../util/wording.ts";

const readPaths = [
  /\/(api\/v1|apis|version|readyz)(\/.*)?$/,
  /^\/v2\/(.+\/(manifests|blobs|referrers)\/[^/]+)?$/,
  /sha256=\w+\/signature-\d+$/,
];
const writePaths = [/\/api\/v1\/namespaces\/[^/]+\/pods/, /\/apis\/[^/]+\.(k8s|openshift)\.io\//];
const plainParameters = ["limit", "fieldSelector", "labelSelector", "watch", "dryRun", "query"];

let tell: ((line: string) => void) | undefined;

export function traceRequests(listener: typeof tell): void {
  tell = listener;
}

export function isTracing(): boolean {
  return tell !== undefined;
}

/** `alias` stands for a URL whose very host may be a credential. */
export function traced<R extends { status: number }>(
  method: string,
  url: URL,
  exchange: Promise<R>,
  alias?: string,
): Promise<R> {
  if (!tell) return exchange;
  const startedAt = performance.now();
  const report = (result: string | number): void =>
    tell?.(
      printable(
        `${method} ${alias ?? shown(method, url)} ${result} in ${Math.round(performance.now() - startedAt)} ms`,
      ),
    );
  exchange.then(
    ({ status }) => report(status),
    // An error's message may quote the address.
    (error) => report(codeOf(error) || "failed"),
  );
  return exchange;
}

function shown(method: string, { origin, pathname, searchParams }: URL): string {
  const known = method === "GET" || method === "HEAD" ? readPaths : writePaths;
  if (!known.some((path) => path.test(pathname))) return `${origin}/…`;
  const parameters = [...searchParams].map(([name, value]) =>
    plainParameters.includes(name) ? `${name}=${value}` : "…",
  );
  const path = pathname.replace(/sha256~[\w-]+/, "…");
  return `${origin}${path}${parameters.length > 0 ? `?${[...new Set(parameters)].join("&")}` : ""}`;
}
