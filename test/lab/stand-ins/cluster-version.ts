import { type Condition, holds, poolPath, type Stored, withCondition } from "./kinds.ts";
import type { Lifetime } from "./lifetime.ts";
import type { ClusterView, Watched } from "./view.ts";

interface Release {
  version: string;
  image: string;
}

interface ClusterVersion extends Stored {
  spec: { desiredUpdate?: Release };
  status: { desired: Release; history: (Release & { state: string })[]; conditions?: Condition[] };
}

interface ClusterOperator extends Stored {
  status: { conditions?: Condition[] };
}

export interface VersionOptions {
  /** Asked again and again while a request is pending. What it returns is why the request is refused. */
  refusal?: () => Pick<Condition, "reason" | "message" | "lastTransitionTime"> | undefined;
  /** Awaited when a request is seen ("requested"), and while each operator is Progressing (its name). */
  onStage?: (stage: string) => unknown;
}

const versionsPath = "/apis/config.openshift.io/v1/clusterversions";
const operatorsPath = "/apis/config.openshift.io/v1/clusteroperators";
const now = () => `${new Date().toISOString().slice(0, 19)}Z`;

/** A stand-in cluster-version operator. It performs one update, from the request to Completed. */
export function startClusterVersionOperator(view: ClusterView, options: VersionOptions = {}) {
  const life = view.newLifetime();
  life.spawn(() => new Update(view, life, options).run());
  return { stop: life.stop };
}

class Update {
  private readonly versions: Watched<ClusterVersion>;
  private readonly operators: Watched<ClusterOperator>;

  constructor(
    private readonly view: ClusterView,
    private readonly life: Lifetime,
    private readonly options: VersionOptions,
  ) {
    this.versions = view.follow(versionsPath);
    this.operators = view.follow(operatorsPath);
  }

  async run(): Promise<void> {
    await this.life.until(() => this.versions.version > 0 && this.operators.version > 0);
    const release = await this.accept();
    // The nodes come last.
    const names = this.operators.all().map(({ metadata }) => metadata.name);
    for (const name of names.sort((a, b) => Number(a === "machine-config") - Number(b === "machine-config")))
      await this.updateOperator(name, release);
    await this.report({ type: "Progressing", status: "False" }, ({ history: [latest, ...older] }) => ({
      history: [{ ...latest, state: "Completed", completionTime: now() }, ...older],
    }));
  }

  private current(): ClusterVersion {
    return this.versions.named("version") as ClusterVersion;
  }

  private request(): Release | undefined {
    const { spec, status } = this.current();
    return spec.desiredUpdate?.image === status.desired.image ? undefined : spec.desiredUpdate;
  }

  private async accept(): Promise<Release> {
    await this.life.until(() => this.request());
    await this.options.onStage?.("requested");
    for (; ; await this.life.sleep(200)) {
      const request = this.request();
      if (!request) continue;
      const refusal = this.options.refusal?.();
      if (refusal) {
        await this.report({ type: "ReleaseAccepted", status: "False", ...refusal });
        continue;
      }
      const desired = { version: request.version, image: request.image };
      const entry = { ...desired, state: "Partial", startedTime: now(), completionTime: null, verified: true };
      await this.report({ type: "ReleaseAccepted", status: "True", reason: "PayloadLoaded" });
      await this.report(
        { type: "Progressing", status: "True", message: `Working towards ${desired.version}` },
        ({ history }) => ({ desired, availableUpdates: null, history: [entry, ...history] }),
      );
      return desired;
    }
  }

  private async updateOperator(name: string, { version }: Release): Promise<void> {
    const operator = () => this.operators.named(name) ?? {};
    const report = (status: string, fields = {}) =>
      this.write(this.operators, operatorsPath, name, (latest) => ({
        ...fields,
        conditions: withCondition(latest, { type: "Progressing", status }),
      }));
    await report("True");
    await this.options.onStage?.(name);
    if (name === "machine-config") await this.rollRequiredPools();
    await report("False", { versions: [{ name: "operator", version }] });
    await this.life.until(() => holds(operator(), "Available") && !holds(operator(), "Degraded"));
  }

  /** Other pools may still be rolling, or paused, when this returns. Any Degraded pool holds it. */
  private async rollRequiredPools(): Promise<void> {
    const { pools } = this.view;
    for (const { metadata } of pools.all()) {
      const spec = { configuration: { name: `rendered-${metadata.name}-new` } };
      await this.life.insist(() => pools.write("PATCH", poolPath(metadata.name), { spec }));
    }
    await this.life.until(() =>
      pools.all().every((pool) => {
        const isUpdated = holds(pool, "Updated") && pool.status?.configuration?.name === pool.spec.configuration.name;
        return !holds(pool, "Degraded") && (isUpdated || !["master", "arbiter"].includes(pool.metadata.name));
      }),
    );
  }

  private report(stated: Condition, fields = (_: ClusterVersion["status"]) => ({})): Promise<void> {
    return this.write(this.versions, versionsPath, "version", (latest) => ({
      ...fields(latest.status),
      observedGeneration: latest.metadata.generation,
      conditions: withCondition(latest, stated),
    }));
  }

  /** A PUT, because a merge patch would drop the nulls that the CRD requires. */
  private write<T extends Stored & { status: object }>(
    kind: Watched<T>,
    path: string,
    name: string,
    change: (latest: T) => object,
  ): Promise<void> {
    return this.life.insist(() => {
      const latest = kind.named(name) as T;
      return kind.write("PUT", `${path}/${name}/status`, {
        ...latest,
        status: { ...latest.status, ...change(latest) },
      });
    });
  }
}
