/** `refused` would happen on every try, whereas `failed` may pass. */
export type PullResult = "pulled" | "refused" | "failed";

/** What the kubelet's reason and CRI-O's message say of a container's image. Undefined if they say nothing of it. */
export function pullResultOf({ reason, message }: { reason: string; message: string }): PullResult | undefined {
  // A container is created only from an image that is there, even if it then fails to start.
  if (/^(CreateContainer|RunContainer)/.test(reason)) return "pulled";
  if (!/^(ErrImagePull|ImagePullBackOff|SignatureValidationFailed|RegistryUnavailable)$/.test(reason)) return undefined;
  const final = /SignatureValidationFailed|Source image rejected|manifest unknown|@sha256:\w+: not found/;
  return final.test(`${reason} ${message}`) ? "refused" : "failed";
}
