// Nine tenths of a kubelet's stats are about containers, networks and volumes, and are cut before they are parsed.
// A kubelet indents by one space a level. No JSON string holds a line break, so the indentation tells a member's depth.

const pods = Buffer.from(',\n "pods": [\n  {\n   "podRef": {');
const podStart = Buffer.from('\n   "podRef": {');
const storageStart = Buffer.from('\n   "ephemeral-storage": {\n');
const memberEnd = Buffer.from("\n   }");
const ending = /\n {2}\}\n \]\n\}\n?$/;

/** With only each pod's name and use of the disk. Text that is laid out in any other way is given whole. */
export function withoutPodDetails(stats: Buffer): Buffer | string {
  const head = stats.indexOf(pods);
  if (head < 0 || !ending.test(stats.toString("latin1", stats.length - 16))) return stats;
  const memberAt = (start: number): string =>
    stats.toString("utf8", start, stats.indexOf(memberEnd, start) + memberEnd.length);
  const kept: string[] = [];
  let storage = stats.indexOf(storageStart, head);
  for (let pod = stats.indexOf(podStart, head); pod >= 0; ) {
    const next = stats.indexOf(podStart, pod + 1);
    const hasStorage = storage >= 0 && (next < 0 || storage < next);
    kept.push(hasStorage ? `{${memberAt(pod)},${memberAt(storage)}}` : `{${memberAt(pod)}}`);
    if (hasStorage) storage = stats.indexOf(storageStart, storage + 1);
    pod = next;
  }
  return `${stats.toString("utf8", 0, head)},"pods":[${kept.join()}]}`;
}
