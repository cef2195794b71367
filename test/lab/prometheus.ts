import { readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { send } from "./http.ts";
import type { KubeObject, Lab } from "./lab.ts";
import { createAuthority } from "./pki.ts";
import { freePort, listen } from "./ports.ts";
import { tool } from "./tools.ts";
import { Workspace } from "./workspace.ts";

export interface AlertRule {
  alert: string;
  expr: string;
  for?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

export interface LabMonitoring {
  /** `127.0.0.1:port` of the stand-in for the route. */
  host: string;
  /** The ingress CA and the route's own certificate, in PEM. */
  ca: string;
  cert: string;
  /** The Route and the ingress CA's ConfigMap, for a test to apply. */
  objects(overrides?: { hosts?: string[]; bundle?: string }): KubeObject[];
  /** Replaces what is scraped, in the text format, and waits until Prometheus has it. */
  expose(lines: readonly string[]): Promise<void>;
  /** What reached the route, oldest first. */
  requests: { url: string; authorization?: string }[];
  /** Answers in the route's place while it is set. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => void;
  stop(): Promise<void>;
}

/** A real Prometheus, behind a stand-in for Thanos' route that lets the lab's API server authorise each token. */
export function startMonitoring(lab: Pick<Lab, "server" | "caFile">, rules: AlertRule[] = []): Promise<LabMonitoring> {
  const workspace = new Workspace("prometheus");
  return workspace.orStop(async () => {
    let page = "";
    let generation = 0;
    const exporter = createServer((_, response) => response.end(`${page}lab_generation ${generation}\n`));
    workspace.onStop(() => exporter.close());
    const prometheus = await startPrometheus(workspace, await listen(exporter), rules);

    const authority = createAuthority(workspace);
    const { cert, key } = authority.serverCertificate(["127.0.0.1", "thanos.lab.test"]);
    const front = createTlsServer({ cert, key }, (request, response) => {
      const { url = "", headers } = request;
      monitoring.requests.push({ url, authorization: headers.authorization });
      if (monitoring.intercept) return monitoring.intercept(request, response);
      accessOf(lab, headers.authorization)
        .then((status) => (status === 200 ? send(prometheus + url) : { status, text: "Refused" }))
        .then(
          ({ status, text }) => response.writeHead(status).end(text),
          () => response.writeHead(503).end(),
        );
    });
    workspace.onStop(() => front.close().closeAllConnections());
    const host = `127.0.0.1:${await listen(front)}`;

    const monitoring: LabMonitoring = {
      host,
      ca: authority.cert,
      cert,
      requests: [],
      objects: ({ hosts = [host], bundle = authority.cert } = {}) => [routeTo(hosts), ingressBundle(bundle)],
      async expose(lines) {
        page = lines.map((line) => `${line}\n`).join("");
        const query = `${prometheus}/api/v1/query?query=lab:generation==${++generation}`;
        await workspace.waitFor("Prometheus to scrape", async () => (await send(query)).text.includes('"value"'));
      },
      stop: () => workspace.stop(),
    };
    return monitoring;
  });
}

async function startPrometheus(workspace: Workspace, exporterPort: number, rules: AlertRule[]): Promise<string> {
  const address = `127.0.0.1:${await freePort()}`;
  // A group's rules run in order, so the last shows that the alerts have seen the same scrape.
  const all = [
    { record: "lab:scraped", expr: "lab_generation" },
    ...rules,
    { record: "lab:generation", expr: "lab:scraped" },
  ];
  const config = {
    global: { scrape_interval: "1s", scrape_timeout: "1s", evaluation_interval: "200ms" },
    rule_files: [workspace.write("rules.yml", { groups: [{ name: "lab", rules: all }] })],
    scrape_configs: [
      { job_name: "lab", honor_labels: true, static_configs: [{ targets: [`127.0.0.1:${exporterPort}`] }] },
    ],
  };
  workspace.start("prometheus", [
    tool("prometheus"),
    `--config.file=${workspace.write("prometheus.yml", config)}`,
    `--storage.tsdb.path=${workspace.path("data")}`,
    `--web.listen-address=${address}`,
  ]);
  return `http://${address}`;
}

/** The question that the proxy before Thanos asks. */
async function accessOf(lab: Pick<Lab, "server" | "caFile">, authorization: string | undefined): Promise<number> {
  if (!authorization?.startsWith("Bearer ")) return 401;
  const resourceAttributes = {
    namespace: "openshift-monitoring",
    group: "monitoring.coreos.com",
    resource: "prometheuses",
    subresource: "api",
    name: "k8s",
    verb: "get",
  };
  const { status, text } = await send(
    `${lab.server}/apis/authorization.k8s.io/v1/selfsubjectaccessreviews`,
    { method: "POST", ca: readFileSync(lab.caFile), headers: { authorization, "content-type": "application/json" } },
    JSON.stringify({ spec: { resourceAttributes } }),
  );
  if (status !== 201) return status;
  return JSON.parse(text).status.allowed ? 200 : 403;
}

function routeTo(hosts: readonly string[]): KubeObject {
  const conditions = [{ type: "Admitted", status: "True" }];
  return {
    apiVersion: "route.openshift.io/v1",
    kind: "Route",
    metadata: { namespace: "openshift-monitoring", name: "thanos-querier" },
    spec: { to: { kind: "Service", name: "thanos-querier" } },
    status: { ingress: hosts.map((host) => ({ host, conditions })) },
  };
}

function ingressBundle(pem: string): KubeObject {
  const metadata = { namespace: "openshift-config-managed", name: "default-ingress-cert" };
  return { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "ca-bundle.crt": pem } };
}
