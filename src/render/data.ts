/** JSON and YAML leave these as they are, and some terminals obey them: DEL, the C1 controls, and those that reorder text. */
const controls = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069\ufffe\uffff]/g;

function escapeControls(quoted: string): string {
  return quoted.replace(controls, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function renderJson(document: object): string {
  return `${escapeControls(JSON.stringify(document, null, 2))}\n`;
}

export function renderJsonLine(document: object): string {
  return `${escapeControls(JSON.stringify(document))}\n`;
}

export async function renderYaml(document: object): Promise<string> {
  const { Document, visit } = await import("yaml");
  // Quoted as YAML 1.1 needs, so that no reader takes a timestamp or "no" for anything but a string.
  const yaml = new Document(document, { version: "1.1", aliasDuplicateObjects: false });
  visit(yaml, {
    Scalar(_, scalar) {
      if (typeof scalar.value === "string" && scalar.value.search(controls) >= 0) scalar.type = "QUOTE_DOUBLE";
    },
  });
  return escapeControls(yaml.toString({ lineWidth: 0 }));
}
