import { existsSync } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { exitCodes } from "../check/exit-codes.ts";
import type { InputId, Snapshot } from "../cluster/snapshot.ts";
import { codeOf, messageOf, UserError } from "../errors.ts";
import { Page } from "../report/page.ts";
import { openDraft } from "../sources/capture/draft-file.ts";
import { type Recording, record } from "../sources/capture/record.ts";
import { captureText } from "../sources/capture/write.ts";
import { count, listOf, shell, withoutCredentials } from "../wording.ts";
import type { ClusterFlags } from "./flags.ts";
import { chosenInputs } from "./judge.ts";
import type { PreflightFlags } from "./outputs.ts";
import { runPreflight } from "./preflight.ts";
import { readClusterWith } from "./read-cluster.ts";
import { terminalOf } from "./terminal.ts";

const mostGapsShown = 8;

interface CaptureFlags extends PreflightFlags {
  judge?: boolean;
}

export async function runCapture(file: string, flags: CaptureFlags): Promise<number> {
  if (file === "-" && (flags.judge || process.stdout.isTTY))
    throw new UserError("capture - needs standard output to itself, as a pipe or a file. Name a file instead.");
  const { from = [], report = [], kubeconfig, registryConfig, config, baseline } = flags;
  const others = [...from, ...report.map((one) => one.file), kubeconfig, registryConfig, config, baseline];
  if (file !== "-" && others.some((other) => other && path.resolve(other) === path.resolve(file)))
    throw new UserError(`Cannot write the capture ${file}: another flag names it too. Name another file.`);
  // Before the cluster is read, which can take minutes.
  const draft = file === "-" ? undefined : await writing(file, async () => openDraft(file));

  async function capture(clusterFlags: ClusterFlags, inputs: ReadonlySet<InputId>): Promise<Snapshot> {
    const recording = await readClusterWith(record, clusterFlags, inputs);
    const { clusterVersion, nodes } = recording.snapshot.inputs;
    // Saved state need not hold those two.
    const isOfUse = flags.from && recording.sections.some(({ reading }) => reading.items.length > 0);
    // With --judge, the report tells of that.
    if (!isOfUse && clusterVersion.shortfall && nodes.shortfall && (!flags.judge || existsSync(file))) {
      const { reason, remedy } = clusterVersion.shortfall;
      throw new UserError(
        `Nothing was saved, since not even the version and the nodes were read: ${reason}. ${remedy}`,
      );
    }
    await writing(file, async () => {
      await pipeline(captureText(recording), createGzip(), draft?.stream ?? process.stdout, {
        end: draft !== undefined,
      });
      draft?.commit();
    });
    if (!flags.judge) process.stderr.write(summaryOf(file, recording));
    return recording.snapshot;
  }

  if (flags.judge) return runPreflight(flags, capture);
  await capture(flags, chosenInputs(flags));
  return exitCodes.ready;
}

async function writing<T>(file: string, write: () => Promise<T>): Promise<T> {
  try {
    return await write();
  } catch (error) {
    if (error instanceof UserError) throw error;
    const cause =
      codeOf(error) === "ENOENT" ? "its folder does not exist" : messageOf(error).replace(/, \w+( '.*)?$/, "");
    throw new UserError(`Cannot write the capture ${file}: ${cause}. Name another file.`);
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
