import { parseArgs } from "node:util";
import { startUpRow } from "./measure.ts";

const { runs } = parseArgs({ options: { runs: { type: "string" } } }).values;
const { lines, met } = await startUpRow(Number(runs) || undefined);
console.log(lines.join("\n"));
process.exitCode = met ? 0 : 1;
