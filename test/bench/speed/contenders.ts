// The commands that are timed. Each proves from its output that it did the whole work.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { protobufType } from "../../../src/sources/live/protobuf/envelope.ts";
import { tool } from "../../lab/tools.ts";

/** The cluster has a budget that can never be met, on a pod of the last worker. */
function isWholeJudgement({ code, stdout }) {
  if (code !== 2) return false;
  const { checks } = JSON.parse(stdout);
  const blockers = checks.flatMap(({ findings }) => findings.filter(({ severity }) => severity === "blocker"));
  const isUnread = checks.some(({ essential, status }) => essential && status === "unknown");
  return !isUnread && blockers.some(({ objects }) => objects[0].name === "stuck");
}

export const preflightIn = (runtime, ...args) => ({
  name: `\`${["oc upgrade-preflight", ...args].join(" ")}\``,
  argv: () => [...runtime.argv, "-o", "json", ...args],
  isDone: isWholeJudgement,
});

export const status = (runtime, nodes) => ({
  name: "`oc upgrade-preflight status`",
  argv: () => [...runtime.argv, "status", "-o", "json"],
  isDone: ({ code, stdout }) =>
    code === 0 && JSON.parse(stdout).pools.reduce((sum, { total }) => sum + total, 0) >= nodes,
});

export const ocGetPods = (pods) => ({
  name: "`oc get pods -A`",
  argv: () => [tool("oc"), "get", "pods", "-A"],
  isDone: ({ code, stdout }) => code === 0 && stdout.split("\n").length > pods,
});

/** It repeats the requests of the contender before it. So it knows every page's token, and need not wait for one. */
export const curl = (lab) => ({
  name: "`curl`, the same requests",
  argv(requestsBefore) {
    const options = [
      `cacert = "${lab.caFile}"`,
      `header = "Authorization: Bearer ${lab.token("preflight")}"`,
      `header = "Accept: ${protobufType}, application/json"`,
      ...requestsBefore.map(({ requestURI }) => `url = "${lab.server}${requestURI}"\noutput = "/dev/null"`),
    ];
    const file = path.join(lab.dir, "curl.conf");
    writeFileSync(file, options.join("\n"));
    const flags = ["--disable", "--silent", "--compressed", "--http1.1", "--parallel", "--parallel-max", "32"];
    return ["curl", ...flags, "--write-out", "%{http_code}\n", "--config", file];
  },
  // Some of the objects that are asked for by name do not exist.
  isDone: ({ code, stdout }) => code === 0 && /^((200|404)\n)+$/.test(stdout),
});
