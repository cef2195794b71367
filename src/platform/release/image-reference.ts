export interface ImageReference {
  /** With its port. */
  host: string;
  /** The host and path, with no tag or digest. */
  repository: string;
  tag?: string;
  digest?: string;
}

const pattern =
  /^(?<repository>(?<host>(?:[a-zA-Z0-9.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?)(?:\/[a-z0-9][a-z0-9._-]*)+)(?::(?<tag>\w[\w.-]*))?(?:@(?<digest>sha256:[0-9a-f]{64}))?$/;

/** A full pull spec: a registry, a repository, and a digest or a tag. */
export function parseImage(image: string): ImageReference | undefined {
  const { host, repository, tag, digest } = pattern.exec(image)?.groups ?? {};
  if (!host || !repository || !(tag || digest)) return undefined;
  if (!(/[.:]/.test(host) || host === "localhost") || !URL.canParse(`https://${host}`)) return undefined;
  return digest ? { host, repository, digest } : { host, repository, tag };
}

export function formatImage({ repository, tag, digest }: Omit<ImageReference, "host">): string {
  return digest ? `${repository}@${digest}` : `${repository}:${tag}`;
}

/** A mirror's copy has another name and the same digest. */
export function isSameImage(a: string, b: string): boolean {
  const digest = parseImage(a)?.digest;
  return a === b || (digest !== undefined && digest === parseImage(b)?.digest);
}

/** The other way to name a release. */
export function isVersion(text: string): boolean {
  return /^\d+\.\d+\.\d+(-[\w.-]+)?(\+[\w.-]+)?$/.test(text);
}

/** X.Y alone, which stands for its newest recommended release. */
export function isMinor(text: string | undefined): boolean {
  return /^[1-9]\d{0,3}\.(0|[1-9]\d{0,3})$/.test(text ?? "");
}
