// A shell script that saves, with oc alone, what --from needs. Its reads follow from the declared inputs.
import { imageConfig } from "../../cluster/inputs/image-config.ts";
import { monitoringNamespace } from "../../cluster/inputs/monitoring.ts";
import { caMap, settingResources } from "../../cluster/inputs/release-settings.ts";
import { apiPath, type Resource, resourceName } from "../../cluster/resource.ts";
import { feeds, resources } from "../../cluster/snapshot.ts";
import { groupBy } from "../../util/collections.ts";
import { commandLine, shell } from "../../util/wording.ts";
import { keysOf, receiptKind, requestOf } from "./receipt.ts";

/** oc prints a member a line, indented by its depth, so awk can drop members. It then puts the commas right. */
const keep = String.raw`keep() {
  awk -v keys="apiVersion items kind $1" '
    function isKept(key,  pattern) {
      if (key in kept) return 1
      for (pattern in patterns) if (key ~ pattern) return 1
      return 0
    }
    BEGIN {
      for (n = split(keys, list, " "); n > 0; n--) {
        word = list[n]
        kept[word]
        if (word ~ /[*]/) { gsub(/[.]/, "[.]", word); gsub(/[*]/, ".*", word); patterns["^" word "$"] }
      }
    }
    { match($0, /^ */); depth = RLENGTH; line = substr($0, depth + 1); sub(/,$/, "", line); opens = line ~ /[[{]$/ }
    dropping { if (depth == dropping) dropping = 0; next }
    whole && depth == whole { whole = 0 }
    match(line, /^"[^"]*": /) {
      key = substr(line, 2, RLENGTH - 4)
      if (key ~ /last-applied-configuration$/ || !(whole || isKept(key))) { if (opens) dropping = depth; next }
      if (!whole && opens && (key ":") in kept) whole = depth
    }
    { printf "%s%s", (NR == 1 || opened || line ~ /^[]}]/) ? "\n" : ",\n", line; opened = opens }
    END { print "" }'
}`;

const redact = String.raw`redact() {
  sed -e 's|\("https*Proxy": "\([a-z0-9]*://\)\{0,1\}\).*@|\1|' \
    -e 's|://[^/" ]*@|://|g' \
    -e 's|://[^/":[ ]*:[^0-9" ][^" ]*@|://|g' \
    -e 's|\([?&6][A-Za-z_-]*[Tt]oken=\)[^ &"\\]*|\1REDACTED|g' \
    -e 's|\([?&6][A-Za-z_-]*[Ss]ignature=\)[^ &"\\]*|\1REDACTED|g' \
    -e 's|\([?&6][A-Za-z_-]*[Pp]assword=\)[^ &"\\]*|\1REDACTED|g' \
    -e 's|\([Aa]uthorization[^ ]* [[]*[A-Za-z]* \)[A-Za-z0-9._~+/=-]*|\1REDACTED|g' \
    -e 's|sha256~[A-Za-z0-9_-]*|REDACTED|g' \
    -e 's|-----BEGIN [A-Z ]*PRIVATE KEY[^"]*PRIVATE KEY[A-Z ]*-----|REDACTED|g' \
    -e 's|-----BEGIN [A-Z ]*PRIVATE KEY[^"]*|REDACTED|g'
}`;

const start = `while [ $# -gt 0 ]; do
  case $1 in
    --context) [ $# -gt 1 ] || fail "--context needs a name."; context=$2; shift ;;
    --context=*) context=\${1#*=} ;;
    -*) fail "Usage: sh collect.sh [--context NAME] [FOLDER]" ;;
    *) dir=$1 ;;
  esac
  shift
done
command -v oc >/dev/null || fail "oc is not on the PATH."
# One cluster throughout, even if the current context changes meanwhile.
[ -n "$context" ] || context=$(oc config current-context 2>/dev/null)
ask() { oc \${context:+"--context=$context"} --request-timeout=120s "$@" </dev/null; }
ask get --raw /apis/config.openshift.io >/dev/null || fail "No OpenShift cluster answers. Log in with oc login."
mkdir -- "$dir" || fail "Name a folder that does not exist yet."
cd -- "$dir" || exit 1
trap 'rm -f .part .error .failed .served' EXIT
trap 'exit 1' HUP INT TERM
ask api-resources -o name >.served 2>/dev/null
unread=0`;

const reads = String.raw`# Runs oc. A pipe would lose its exit code, so a file notes a failure.
attempt() { ask "$@" 2>>.error || : >.failed; }
begin() { rm -f .failed; : >.error; : >.part; }

# finish FILE REQUEST MEMBERS: what was read only in part is dropped, and the receipt says why.
finish() {
  if [ -e .failed ]; then
    outcome=failed
    grep -q Forbidden .error && outcome=denied
    printf '{"kind":"%s","request":"%s","outcome":"%s"}\n' "$receipt" "$2" "$outcome" >.part
    complain "$1"
  else
    printf '{"kind":"%s","request":"%s","outcome":"whole",%s}\n' "$receipt" "$2" "$3" >>.part
  fi
  mv .part "$1.json"
}

complain() {
  unread=$((unread + 1))
  printf 'not saved: %s: %s\n' "$1" "$(tail -n 1 .error | redact)" >&2
}

# A kind is taken not to exist only if discovery lacks it and the server says so too.
exists() { grep -Fqx "$1" .served || ! ask get --raw "$2" 2>&1 >/dev/null | grep -q NotFound; }

# save FILE REQUEST RESOURCE PATH NAMESPACES KEYS ARGUMENT...
save() {
  file=$1 request=$2 resource=$3 path=$4 namespaces=$5 keys=$6
  shift 6
  begin
  if exists "$resource" "$path"; then
    for namespace in $namespaces; do
      case $namespace in
        '*') scope=--all-namespaces ;;
        -) scope=--namespace=default ;;
        *) scope=--namespace=$namespace ;;
      esac
      attempt get "$@" "$scope" -o json | keep "$keys" | redact >>.part || : >.failed
    done
  fi
  finish "$file" "$request" "\"keys\":\"$keys\""
}

# save_feed FILE PATH
save_feed() {
  begin
  for pod in prometheus-k8s-0 prometheus-k8s-1; do
    rm -f .failed
    reply=$(attempt -n ${monitoringNamespace} exec "$pod" -c prometheus -- curl -gsSf "http://localhost:9090$2" | redact)
    [ -e .failed ] || break
  done
  finish "$1" "$2" "\"reply\":$reply"
}

# A kubelet's settings do not name its node, so they follow its stats in one file.
save_kubelets() {
  begin
  nodes=$(attempt get nodes -o 'jsonpath={.items[*].metadata.name}')
  for node in $nodes; do
    begin
    for endpoint in stats/summary configz; do
      [ -e .failed ] || attempt get --raw "/api/v1/nodes/$node/proxy/$endpoint" --request-timeout=20s >>.part
    done
    if [ -e .failed ]; then complain "the kubelet of $node"; else cat .part >>kubelets.json; fi
  done
}`;

const end = String.raw`printf '\nSaved in %s. Judge it with:\n  oc upgrade-preflight --from %s\n' "$dir" "$dir"
[ "$unread" -eq 0 ] && exit 0
printf 'Reads that failed: %s. The report will call them unknown.\n' "$unread" >&2
exit 3`;

/** Of some kinds only a few items of a list are safe to keep, which the script cannot tell apart. */
function collected(): Resource[] {
  const declared: Resource[] = [...Object.values(resources), ...settingResources];
  return declared.filter(
    ({ holdsSecrets, onlyBySelector, kind }) => !holdsSecrets && !onlyBySelector && kind !== "Secret",
  );
}

function argumentsFor(resource: Resource, file: string, keys: readonly string[]): string[] {
  const { group, version, plural, name, namespaced, namespaces, labelSelector, fieldSelector } = resource;
  return [
    file,
    requestOf(resource),
    resourceName(resource),
    apiPath({ ...resource, name: undefined }),
    namespaces?.join(" ") ?? (namespaced ? "*" : "-"),
    keys.join(" "),
    group ? `${plural}.${version}.${group}` : plural,
    ...(name ? [name, "--ignore-not-found"] : []),
    ...(labelSelector ? [`--selector=${labelSelector}`] : []),
    ...(fieldSelector ? [`--field-selector=${fieldSelector}`] : []),
  ];
}

function saveLines(): string[] {
  return [...groupBy(collected(), resourceName).values()].flatMap((ofKind) => {
    // Copies of one object are merged when they are read, so each must have every input's fields.
    const keys = [...new Set(ofKind.flatMap(keysOf))];
    return [...groupBy(ofKind, requestOf).values()].map(([resource], index) => {
      const suffix = resource.name ?? (index > 0 && String(index + 1));
      const file = [resourceName(resource).replaceAll(".", "_"), suffix].filter(Boolean).join("-");
      return commandLine(["save", ...argumentsFor(resource, file, keys)]);
    });
  });
}

/** The administrator chose this ConfigMap's name. */
function registryCaLines(): string[] {
  const resource = caMap("NAME");
  const save = commandLine(["save", ...argumentsFor(resource, "configmaps-registry-cas", keysOf(resource))]);
  const where = shell`${resourceName(imageConfig)} cluster -o ${"jsonpath={.spec.additionalTrustedCA.name}"}`;
  return [
    `name=$(ask get ${where} 2>/dev/null)`,
    `[ -z "$name" ] || ${save.replace("/NAME ", `/'"$name"' `).replace(" NAME ", ' "$name" ')}`,
  ];
}

/** `context` is the one that it reads unless it is given another. */
export function collectScript(context = ""): string {
  const feedLines = Object.values(feeds).map(
    ({ input, path }) => shell`save_feed ${input.replace(/\W/g, "-")} ${path}`,
  );
  const header = `#!/bin/sh
# Saves what "oc upgrade-preflight --from FOLDER" needs. It changes nothing in the cluster.
#   sh collect.sh [--context NAME] [FOLDER]
# It reads no Secret, and of other objects keeps only the fields that are judged.
# Exit codes: 0 all was saved, 1 it could not run, 3 some reads failed.
set -uf
umask 077
export LC_ALL=C
${shell`context=${context}`}
dir=cluster-state-$(date -u +%Y%m%d-%H%M%S)
receipt=${receiptKind}
fail() { printf 'error: %s\\n' "$1" >&2; exit 1; }`;
  const work = [...saveLines(), ...registryCaLines(), "save_kubelets", ...feedLines].join("\n");
  return `${[header, keep, redact, reads, start, 'echo "Saving; a large cluster takes some minutes." >&2', work, end].join("\n\n")}\n`;
}
