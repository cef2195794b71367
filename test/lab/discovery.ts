import type { Api } from "./api.ts";
import { waitFor } from "./wait.ts";

export interface Resource {
  plural: string;
  namespaced: boolean;
  hasStatus: boolean;
}

interface Listed {
  name: string;
  kind: string;
  namespaced: boolean;
}

export const groupPath = (apiVersion: string) => (apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`);

/** Maps kinds to resources, asking the server once for each. */
export class Discovery {
  private readonly known = new Map<string, Promise<Resource>>();

  constructor(private readonly api: Api) {}

  resource(apiVersion: string, kind: string): Promise<Resource> {
    const key = `${kind} in ${apiVersion}`;
    let resource = this.known.get(key);
    if (!resource) {
      // A new CRD takes a moment to be served.
      resource = waitFor(`the API server to serve ${key}`, () => this.ask(apiVersion, kind), { timeoutMs: 15_000 });
      resource.catch(() => this.known.delete(key));
      this.known.set(key, resource);
    }
    return resource;
  }

  private async ask(apiVersion: string, kind: string): Promise<Resource | undefined> {
    const { resources } = await this.api.call<{ resources: Listed[] }>("GET", groupPath(apiVersion));
    const found = resources.find((resource) => resource.kind === kind && !resource.name.includes("/"));
    if (!found) return undefined;
    const hasStatus = resources.some((resource) => resource.name === `${found.name}/status`);
    return { plural: found.name, namespaced: found.namespaced, hasStatus };
  }
}
