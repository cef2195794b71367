import { stringify } from "yaml";

export function renderJson(document: object): string {
  // JSON leaves DEL and the C1 controls as they are, and some terminals obey those.
  const escapeControl = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(document, null, 2).replace(/[\u007f-\u009f]/g, escapeControl)}\n`;
}

export function renderYaml(document: object): string {
  // Quoted as YAML 1.1 needs, so that no reader takes a timestamp or "no" for anything but a string.
  return stringify(document, { version: "1.1", aliasDuplicateObjects: false, lineWidth: 0 });
}
