import { version as writtenBy } from "../../../package.json";
import type { KubeObject } from "../../cluster/meta.ts";
import { shapeOf } from "../../cluster/shape.ts";
import { fieldsOf } from "./field-list.ts";
import { header, request, type SectionHead } from "./format.ts";
import { formatName, formatVersion } from "./marker.ts";
import type { Recorded, Recording } from "./record.ts";
import { censored, scrubbed, trimmerFor } from "./trim.ts";

const chunkLength = 1 << 18;

/** The capture before compression, a piece at a time. */
export function* captureText(recording: Recording): Generator<string> {
  let chunk = "";
  for (const line of linesOf(recording)) {
    chunk += `${JSON.stringify(line)}\n`;
    if (chunk.length < chunkLength) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}

function* linesOf({ snapshot, target, sections }: Recording): Generator<unknown> {
  yield scrubbed(
    header.parse({
      format: formatName,
      version: formatVersion,
      writtenBy,
      observedAt: new Date(snapshot.observedAt).toISOString(),
      target,
      assumptions: snapshot.assumptions,
    }),
  );
  // Not in the order in which the answers came, so that two captures can be compared.
  const order = ({ reading, of }: Recorded): string => `${reading.input} ${of.resource?.name ?? of.release?.image}`;
  for (const section of sections.toSorted((a, b) => (order(a) < order(b) ? -1 : 1))) yield* sectionLines(section);
  yield { end: true, sections: sections.length };
}

function* sectionLines({ of: { resource, ...of }, schema, reading }: Recorded): Generator<unknown> {
  const shape = shapeOf(schema);
  const { input, items, lacking, ...coverage } = reading;
  const head: SectionHead = {
    input,
    resource: resource && request.parse(resource),
    ...of,
    ...coverage,
    items: items.length,
    // A capture that is made from an older one has no more than that had.
    fields: fieldsOf(shape).filter((field) => !lacking?.fields.includes(field)),
  };
  yield scrubbed(head);
  const trim = trimmerFor(shape);
  const type = resource && {
    apiVersion: [resource.group, resource.version].filter(Boolean).join("/"),
    kind: resource.kind,
  };
  for (const item of items)
    yield resource ? Object.assign({ ...type }, trim(censored(resource, item as KubeObject))) : trim(item);
}
