import { createWriteStream, existsSync, lstatSync } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { verifyInputs } from "../../../checks/verify/index.ts";
import type { InputId, Snapshot } from "../../cluster/snapshot.ts";
import { exitCodes } from "../../engine/exit-codes.ts";
import { Page } from "../../render/text/page.ts";
import { type Recording, record } from "../../sources/capture/record.ts";
import { captureText } from "../../sources/capture/write.ts";
import { withoutCredentials } from "../../util/credentials.ts";
import { UserError } from "../../util/errors.ts";
import { count, listOf, shell } from "../../util/wording.ts";
import { type ReadRequest, readClusterWith } from "../input/read-cluster.ts";
import { cannotWrite, type DraftFile, openDraft } from "../output/draft-file.ts";
import type { ReportRequest } from "../output/outputs.ts";
import { terminalOf } from "../output/terminal.ts";
import { checkedTarget, chosenInputs } from "./judge.ts";
import { runPreflight } from "./preflight.ts";

const mostGapsShown = 8;

interface CaptureRequest extends ReportRequest {
  file: string;
  judge: boolean;
}

export async function runCapture(request: CaptureRequest): Promise<number> {
  const { file, judge, inputFiles, files = [], baseline } = request;
  if (file === "-" && (judge || process.stdout.isTTY))
    throw new UserError("capture - needs standard output to itself, as a pipe or a file. Name a file instead.");
  const others = [...inputFiles, ...files.map((one) => one.file), baseline];
  if (file !== "-" && others.some((other) => other && path.resolve(other) === path.resolve(file)))
    throw new UserError(`Cannot write the capture ${file}: another flag names it too. Name another file.`);
  // Before the cluster is read, which can take minutes.
  const draft = file === "-" ? undefined : await writing(file, async () => openPrivately(file));

  async function capture(cluster: ReadRequest, inputs: ReadonlySet<InputId>): Promise<Snapshot> {
    // What `verify --before` compares, unless --only says exactly what to save.
    const withVerify = request.only ? inputs : new Set([...inputs, ...verifyInputs((id) => id !== "verify-alerts")]);
    const recording = await readClusterWith(record, cluster, withVerify);
    const { clusterVersion, nodes } = recording.snapshot.inputs;
    // Saved state need not hold those two.
    const isOfUse = cluster.source.savedState && recording.sections.some(({ reading }) => reading.items.length > 0);
    // With --judge, the report tells of that.
    if (!isOfUse && clusterVersion.shortfall && nodes.shortfall && (!judge || existsSync(file))) {
      const { reason, remedy } = clusterVersion.shortfall;
      throw new UserError(
        `Nothing was saved, since not even the version and the nodes were read: ${reason}. ${remedy}`,
      );
    }
    await writing(file, async () => {
      const sink = draft ? createWriteStream(file, { fd: draft.fd, autoClose: false }) : process.stdout;
      await pipeline(captureText(recording), createGzip(), sink, { end: draft !== undefined });
      draft?.commit();
    });
    if (!judge) process.stderr.write(summaryOf(file, recording));
    return recording.snapshot;
  }

  if (judge) return runPreflight(request, capture);
  await capture({ ...request, target: checkedTarget(request.target) }, chosenInputs(request));
  return exitCodes.ready;
}

/** Readable by its owner alone from the first byte. */
function openPrivately(file: string): DraftFile {
  // A rename would replace a link or a device, where the user meant to write through it.
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false || /[/\\]$/.test(file))
    throw new Error("it is not a regular file");
  return openDraft(file, 0o600);
}

async function writing<T>(file: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    throw error instanceof UserError ? error : cannotWrite(`the capture ${file}`, error);
  }
}

function summaryOf(file: string, { sections, snapshot }: Recording): string {
  const objects = sections.reduce((sum, { of, reading }) => sum + (of.resource ? reading.items.length : 0), 0);
  const { kubelets, payload } = snapshot.inputs;
  const saved = [
    count(objects, "object"),
    `the stats of ${count(kubelets.items.filter(({ stats }) => stats).length, "kubelet")}`,
    ...sections.flatMap(({ of }) => (of.release?.whole ? [`what registries said of ${of.release.image}`] : [])),
  ];
  const shortfalls = [
    ...[...sections.map(({ reading }) => reading), ...kubelets.items].flatMap(({ shortfall }) => shortfall ?? []),
    ...payload.items.flatMap(({ unreadSettings }) => unreadSettings),
  ];
  const reasons = [...new Set(shortfalls.map(({ reason }) => withoutCredentials(reason)))];
  const page = new Page(terminalOf(process.stderr));
  page.text(`Saved ${listOf(saved)}.`);
  for (const reason of reasons.slice(0, mostGapsShown)) page.text(`${reason}.`, { indent: 2, label: "not read: " });
  if (reasons.length > mostGapsShown) page.text(`and ${reasons.length - mostGapsShown} more.`, { indent: 2 });
  if (file !== "-") page.command("Judge it: ", shell`oc upgrade-preflight --from ${file}`, 0);
  return page.toString();
}
