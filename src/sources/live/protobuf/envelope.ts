// Kubernetes wraps each protobuf reply in an envelope that names its kind and gives its length.
import { PbfReader } from "pbf";

export const protobufType = "application/vnd.kubernetes.protobuf";

const magic = "k8s\0";
const lengthDelimited = 2;

export class Envelope {
  readonly kind: string;
  readonly message: Buffer;

  /** A message that is cut between two fields is still a message. Only the envelope's length shows it to be whole. */
  constructor(body: Buffer) {
    if (body.toString("latin1", 0, magic.length) !== magic) throw malformed();
    const [type] = fieldsIn(body.subarray(magic.length), 1);
    const [message] = fieldsIn(body.subarray(magic.length), 2);
    if (!type || !message) throw malformed();
    this.kind = textIn(type, 2);
    this.message = message;
  }

  /** An error's body, as JSON would have it. */
  asStatus(): unknown {
    const [details] = fieldsIn(this.message, 5);
    return { kind: this.kind, message: textIn(this.message, 3), details: details && { name: textIn(details, 1) } };
  }
}

export function malformed(): Error {
  return new Error("the protobuf reply is cut off or malformed");
}

/** Every value of one string or message field. */
export function fieldsIn(message: Buffer, number: number): Buffer[] {
  const reader = new PbfReader(message);
  const values: Buffer[] = [];
  try {
    while (reader.pos < message.length) {
      const tag = reader.readVarint();
      if (tag === number * 8 + lengthDelimited) values.push(reader.readBytes() as Buffer);
      else reader.skip(tag);
    }
  } catch {
    throw malformed();
  }
  if (reader.pos !== message.length) throw malformed();
  return values;
}

export function textIn(message: Buffer, number: number): string {
  return fieldsIn(message, number)[0]?.toString() ?? "";
}
