import { stringify } from "yaml";

/** JSON leaves DEL and the C1 controls as they are, and some terminals obey those. */
function escapeControls(json: string): string {
  return json.replace(/[\u007f-\u009f]/g, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function renderJson(document: object): string {
  return `${escapeControls(JSON.stringify(document, null, 2))}\n`;
}

export function renderJsonLine(document: object): string {
  return `${escapeControls(JSON.stringify(document))}\n`;
}

export function renderYaml(document: object): string {
  // Quoted as YAML 1.1 needs, so that no reader takes a timestamp or "no" for anything but a string.
  return stringify(document, { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 });
}
