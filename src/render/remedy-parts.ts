// Finds the commands in a remedy, for formats that set them apart to be copied.

export interface RemedyPart {
  text: string;
  isCommand: boolean;
}

const quoted = String.raw`'[^']*'|\\'`;
const start = String.raw`(?<=^|: | with )(?:oc|skopeo|echo|for \w+ in) `;
/** A command runs until punctuation that is not quoted, and is no part of a shell loop. */
const end = String.raw`, |; (?!do |done\b)|(?<! )\.(?: |$)`;
/** A quoted name in the advice is passed over, so that nothing inside it can pose as a command. */
const commands = new RegExp(`(?<=^| )'(?:'\\\\''|[^'])*'|(${start}(?:${quoted}|(?!${end})[^'])+)`, "g");

/** Joined, the parts are the remedy again. */
export function remedyParts(remedy: string): RemedyPart[] {
  const parts: RemedyPart[] = [];
  let done = 0;
  for (const { 1: command, index } of remedy.matchAll(commands)) {
    // "with oc login" names a tool, and reads better in its sentence.
    if (!command || (command.split(" ").length < 4 && remedy.endsWith(" with ", index))) continue;
    parts.push({ text: remedy.slice(done, index), isCommand: false }, { text: command, isCommand: true });
    done = index + command.length;
  }
  return [...parts, { text: remedy.slice(done), isCommand: false }].filter(({ text }) => text !== "");
}
