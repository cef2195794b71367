import { expect, it, onTestFinished } from "vitest";
import { traced, traceRequests } from "../../../src/sources/net/trace.ts";

async function lineFor(method, url, exchange = Promise.resolve({ status: 200 })) {
  const lines = [];
  traceRequests((line) => lines.push(line.replace(/\d+ ms$/, "N ms")));
  onTestFinished(() => traceRequests(undefined));
  await traced(method, new URL(url), exchange).catch(() => {});
  return lines.join("\n");
}

it.each([
  ["GET", "/api/v1/pods?limit=500&continue=SECRET", "/api/v1/pods?limit=500&…"],
  ["GET", "/k8s/clusters/c-1/apis", "/k8s/clusters/c-1/apis"],
  ["GET", "/apis/oauth.openshift.io/v1/tokens/sha256~SECRET", "/apis/oauth.openshift.io/v1/tokens/…"],
  ["HEAD", "/v2/ocp/release/manifests/sha256:0a", "/v2/ocp/release/manifests/sha256:0a"],
  ["GET", "/v2/ocp/release/blobs/sha256:0a?X-Amz-Signature=SECRET&SECRET", "/v2/ocp/release/blobs/sha256:0a?…"],
  ["GET", "/downloads/SECRET?limit=SECRET", "/…"],
  ["POST", "/api/v1/namespaces/probe/pods", "/api/v1/namespaces/probe/pods"],
  ["POST", "/services/T0/B0/SECRET", "/…"],
  ["POST", "/api/v1/hooks/SECRET", "/…"],
])("shows %s %s without its credentials", async (method, path, shown) => {
  expect(await lineFor(method, `https://me:SECRET@a.invalid${path}`)).toBe(
    `${method} https://a.invalid${shown} 200 in N ms`,
  );
});

it("names a failure by its code, since a message may quote the address", async () => {
  const failure = Promise.reject(Object.assign(new Error("SECRET"), { code: "ECONNRESET" }));
  expect(await lineFor("GET", "https://a.invalid/apis", failure)).toBe("GET https://a.invalid/apis ECONNRESET in N ms");
});
