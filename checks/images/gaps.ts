import type { ImageAnswer } from "../../src/cluster/inputs/workload-images.ts";
import { needs, wants, wantsField } from "../../src/engine/check.ts";
import { mirrorInputs } from "../../src/platform/images/causes.ts";
import type { PullInputs } from "../../src/platform/images/pulls.ts";
import type { Gap } from "../../src/report/report.ts";
import { groupBy } from "../../src/util/collections.ts";
import { count, excerpt, listOf } from "../../src/util/wording.ts";

const fromNode = "Try it from a node: oc debug node/NODE -- chroot /host crictl pull IMAGE";

const unknowns: Record<Exclude<ImageAnswer["outcome"], "served" | "missing">, [what: string, remedy: string]> = {
  unauthorized: [
    "refused the credentials, or wanted some",
    `Nodes may have others, such as their cloud's. ${fromNode}`,
  ],
  "rate-limited": ["limited the rate of requests (429)", "Run again later."],
  untrusted: ["showed a certificate that the cluster's CAs do not vouch for", fromNode],
  unreachable: ["gave this machine no usable answer", fromNode],
  "refers-elsewhere": ["referred to another address, which was not followed", fromNode],
  "not-asked": ["cannot be asked as a node would ask", fromNode],
};

function answerGaps({ input, items }: PullInputs["imageAnswers"]): Gap[] {
  const open = [...groupBy(items, ({ outcome }) => outcome)].flatMap(([outcome, own]): Gap[] => {
    if (outcome === "served" || outcome === "missing") return [];
    const [what, remedy] = unknowns[outcome];
    const images = [...new Set(own.map(({ image }) => excerpt(image, 200)))];
    const hosts = listOf([...new Set(own.flatMap((answer) => answer.hosts))], 3) || "the registry";
    const reason = `${hosts} ${what}, for ${count(images.length, "image")}: ${listOf(images, 3)}`;
    return [{ input, reason, remedy, decisive: true }];
  });
  const unread = items.find((answer) => answer.unread)?.unread;
  return unread ? [...open, { input, reason: unread.reason, remedy: unread.remedy, decisive: false }] : open;
}

export function gapsIn(inputs: PullInputs): Gap[] {
  const { pods, imageConfig, imageAnswers } = inputs;
  const [mirrors] = mirrorInputs.flatMap((id) => wants(inputs[id]));
  const [fields] = [
    ...wantsField(pods, "spec.containers.imagePullPolicy"),
    ...wantsField(imageConfig, "spec.registrySources.containerRuntimeSearchRegistries"),
  ];
  return [
    ...needs(pods),
    ...needs(inputs.nodes),
    ...needs(imageAnswers),
    ...answerGaps(imageAnswers),
    ...[imageConfig, inputs.imageRegistry, inputs.imageStreams].flatMap((reading) => wants(reading)),
    ...[mirrors, fields].filter((gap) => gap !== undefined),
  ];
}
