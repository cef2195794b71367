import { codeOf, messageOf, UserError } from "../../util/errors.ts";

/** What is wrong with one file, to follow its name. The run goes on, and what the file held is unknown. */
export class Damage extends Error {}

/** The bytes themselves did not arrive whole, so even what was read before the fault is in doubt. */
export class BrokenBytes extends Damage {}

/** It is sound, but packed in a way that is not read. */
export class Unsupported extends Damage {}

/** A table from plain `oc get`. The message is the command that would have saved its objects. */
export class TableGiven extends Damage {}

/** A kubelet's reply, of the wrong shape. */
export class MalformedKubelet extends Damage {}

/** The text stops before its end. */
export class CutOff extends Damage {
  constructor(sign?: string) {
    super(sign ? `is cut off: ${sign}` : "is cut off");
  }
}

/** The compression or the archive stops before its end. */
export class BytesCutOff extends BrokenBytes {
  override message = "is cut off";
}

export const saveAgain = "Save it again with oc get -o json or -o yaml.";

/** Says a failure of the disk or of an unpacker in our words. One that is already ours stays as it is. */
export function asDamage(error: unknown, format?: string): Error {
  if (error instanceof UserError || error instanceof Damage) return error;
  const isCut = /unexpected end|not enough bytes|truncated|error code 8$/i.test(messageOf(error));
  const fault = format ? `is a damaged ${format} file` : `cannot be read (${codeOf(error) || messageOf(error)})`;
  return isCut ? new BytesCutOff() : new BrokenBytes(fault);
}
