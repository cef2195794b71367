// The message of ClusterVersion's ReleaseAccepted condition.
import type { Release } from "../../cluster/inputs/cluster-version.ts";
import type { Condition } from "../../cluster/meta.ts";

/** The release that it speaks of. The version of one that was requested by image is empty until it is loaded. */
export function releaseIn({ message }: Condition): Release {
  const [, version = "", image = ""] = /version="([^"]*)"(?: image="([^"]*)")?/.exec(message) ?? [];
  return { version, image };
}

/** In lower case, so `multi` for a multi-architecture release. Early releases do not say. */
export function architectureIn({ message }: Condition): string | undefined {
  return /architecture="([a-z\d]+)"/i.exec(message)?.[1]?.toLowerCase();
}

/** A refusal lists this precondition with the others, although it only warns. */
const onlyWarns = "ClusterVersionRecommendedUpdate";

/** To 4.14, a minor update fails its precondition once, and that is what triggers the backup. */
export function awaitsEtcdBackup({ message }: Condition): boolean {
  const failed = [...message.matchAll(/Precondition "(\w+)" failed(?: because of "([^"]*)")?/g)]
    .map(([, name, reason]) => ({ name, reason }))
    .filter(({ name }) => name !== onlyWarns);
  return (
    failed.length > 0 &&
    failed.every(({ name, reason }) => name === "EtcdRecentBackup" && reason !== "UpgradeBackupFailed")
  );
}
