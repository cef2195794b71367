import { routeOf } from "../../../checks/route/document.ts";
import { routeInputs } from "../../../checks/route/index.ts";
import { noTarget } from "../../cluster/target-request.ts";
import { exitCodes, hasWarning } from "../../engine/exit-codes.ts";
import { viewOf } from "../../engine/runner.ts";
import { channelsToMirror } from "../../platform/release/graph/channels.ts";
import { usesPublicService } from "../../platform/release/update-state.ts";
import { renderJson, renderYaml } from "../../render/data.ts";
import { renderImageSet } from "../../render/imageset.ts";
import { renderRouteText, renderRouteVerdict } from "../../render/text/route.ts";
import type { Route } from "../../report/route.ts";
import { readRoute } from "../../sources/route.ts";
import { UserError } from "../../util/errors.ts";
import type { RouteFormat } from "../commands/route.ts";
import type { ReportFile } from "../flags/parsers.ts";
import { withContextTarget } from "../input/context-target.ts";
import { readClusterWith } from "../input/read-cluster.ts";
import { deliver } from "../output/outputs.ts";
import { requireWritable } from "../output/report-files.ts";
import { terminalOf } from "../output/terminal.ts";
import { type JudgeRequest, questionOf } from "./judge.ts";

interface RouteRequest extends JudgeRequest {
  format: RouteFormat;
  all?: boolean;
  files: (ReportFile & { format: RouteFormat })[];
}

export async function runRoute(request: RouteRequest): Promise<number> {
  const { format, exitPolicy } = request;
  const to = (await withContextTarget(request)).target.version;
  if (!to) throw new UserError("route needs a destination. Name it with --to, such as --to 4.20.");
  requireWritable(request);
  const question = questionOf({ ...request, target: noTarget }, [], new Map());
  const { snapshot, searched } = await readClusterWith(
    (source, order) => readRoute(source, order, to),
    request,
    new Set(routeInputs),
  );
  const route = routeOf(viewOf(snapshot, question), { ...question, to }, searched);
  await deliver(request, {
    text: (terminal) => renderRouteText(route, terminal, request.all),
    json: () => renderJson(route),
    yaml: () => renderYaml(route),
    markdown: async () => (await import("../../render/markdown/route.ts")).renderRouteMarkdown(route),
    html: async () => (await import("../../render/html/route.ts")).renderRouteHtml(route),
    imageset() {
      const [clusterVersion] = snapshot.inputs.clusterVersion.items;
      if (!clusterVersion || !searched?.hops?.length) return "";
      const channels = channelsToMirror(clusterVersion, searched.graph, searched.hops);
      return renderImageSet(route, { channels, hasOwnService: !usesPublicService(clusterVersion) });
    },
  });
  // That goes into a file, unread.
  if (format === "imageset") process.stderr.write(renderRouteVerdict(route, terminalOf(process.stderr)));
  return exitCodeOfRoute(route, exitPolicy.failOn);
}

function exitCodeOfRoute({ verdict, hops }: Route, failOn: JudgeRequest["exitPolicy"]["failOn"]): number {
  if (failOn === "never") return exitCodes.ready;
  return failOn === "warning" && hops.some(hasWarning) ? exitCodes.blocked : exitCodes[verdict];
}
