// The subcommands. The preflight and --watch have no word of their own on the command line.
export { capture } from "./capture.ts";
export { collectScript } from "./collect-script.ts";
export { explain } from "./explain.ts";
export { fixes } from "./fixes.ts";
export { pause } from "./pause.ts";
export { plan } from "./plan.ts";
export { rbac } from "./rbac.ts";
export { resume } from "./resume.ts";
export { route } from "./route.ts";
export { status } from "./status.ts";
export { verify } from "./verify.ts";
