import { UserError } from "../../util/errors.ts";
import { command } from "../command.ts";
import { flag } from "../flags/flag.ts";
import {
  checkFlags,
  judgeFlags,
  judgeRequest,
  outputFlag,
  reportFlags,
  sourceFlags,
  targetFlags,
} from "../flags/groups.ts";
import { plainFormats, reportFile, version } from "../flags/parsers.ts";

const fileFormats = [...plainFormats, "markdown", "html"] as const;
const routeFormats = [...fileFormats, "imageset"] as const;
export type RouteFormat = (typeof routeFormats)[number];

const { latest, image, via, pools } = targetFlags;

export const route = command({
  name: "route",
  description: "list the hops to a far version, and what must be done before each",
  flags: {
    ...judgeFlags,
    target: { ...targetFlags, version: flag("--to <version>", "where the route ends: a version, or X.Y", version) },
    format: outputFlag(routeFormats, "the format to print; imageset is oc-mirror's ImageSetConfiguration"),
    files: flag(
      "--report <format=file>",
      "also write it to a file, in any of those but imageset (repeatable)",
      reportFile,
    ).helpGroup("Output:"),
    all: reportFlags.all,
  },
  // The route chooses every release itself, and pulls none.
  refuses: [latest, image, via, pools, sourceFlags.probeNode, sourceFlags.workloadImages],
  unlisted: [
    checkFlags.only,
    checkFlags.skip,
    checkFlags.allowUnknown,
    checkFlags.diskNeed,
    checkFlags.nodeMinutes,
    sourceFlags.registryConfig,
  ],
  async run({ format, files = [], all, ...flags }, config) {
    const reports = files.map(({ format: wanted, file }) => {
      const known = fileFormats.find((one) => one === wanted);
      if (!known)
        throw new UserError(`--report ${wanted} does not go with route. Choose from ${fileFormats.join(", ")}.`);
      return { format: known, file };
    });
    return (await import("../run/route.ts")).runRoute({
      ...judgeRequest(flags, config),
      format,
      all,
      files: reports,
    });
  },
});
