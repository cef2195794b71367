// Takes credentials out of text that is to be shown or saved.

const credentialForms: readonly [pattern: RegExp, replacement: string][] = [
  [/:\/\/[^\s/"]*@(?!sha256:)/g, "://"],
  // A password with an unescaped slash makes the URL invalid, which is just when an error quotes it.
  [/:\/\/[^\s/:"[]+:(?!\d+\/)[^\s"]{1,256}@(?!sha256:)/g, "://"],
  [/([?&][\w-]{0,20}(?:token|sig|signature|password|secret|key|credential)=)[^\s&"']+/gi, "$1REDACTED"],
  [/(authorization["':= []+(?:bearer|basic) )[\w.~+/=-]+/gi, "$1REDACTED"],
  [/(?<![\w-])eyJ[\w-]{8,}(?:\.[\w-]*){2,4}(?<!\.)/g, "REDACTED"],
  // A pull secret's fields, as JSON, however often that was quoted again.
  [
    /(["'](?:auth|password|identitytoken|registrytoken)\\{0,7}["'] ?: ?(\\{0,7}["'])).*?(?=\2(?:\s|\\+n)*[,}]|$)/gim,
    "$1REDACTED",
  ],
  // As YAML or a Go map.
  [/(?<=\bauths:.{0,2000}[\s[{](?:auth|password|identitytoken|registrytoken): ?)[^\s\]}]+/gis, "REDACTED"],
  // The whole of one in base64, on one line or indented.
  [/(?:eyJhdXRocyI|eyAiYXV0aHMi|ewogICJhdXRocyI|ewogICAgImF1dGhzI|ewoJImF1dGhzI)[\w+/=-]*/g, "REDACTED"],
  [/sha256~[\w-]{43}/g, "REDACTED"],
  [/-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|$)/gs, "REDACTED"],
];
const mayHoldCredential = /[?&~]|:\/\/|auth|password|token|-----|eyJ|eyAi|ewo/i;

/** Operators quote URLs and requests in their errors, passwords and tokens included. */
export function withoutCredentials(text: string): string {
  if (!mayHoldCredential.test(text)) return text;
  return credentialForms.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), text);
}
