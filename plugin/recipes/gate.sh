#!/usr/bin/env bash
# Judges one named target, starts the upgrade if it is ready, and guards it to the end. Needs oc and jq.
# Run it again after any interruption: an upgrade that has begun is only watched.
set -euo pipefail

if [[ ${1:--} == -* ]]; then
  echo "usage: ${0##*/} VERSION|IMAGE [FLAG...] [-- WATCH-FLAG...]" >&2
  exit 1
fi
if [[ $1 == */* ]]; then flags=(--to-image "$1"); else flags=(--to "$1"); fi
shift
watch=(oc upgrade-preflight --watch --auto-pause "${flags[@]}")
for_both=true
while [[ $# -gt 0 ]]; do
  case $1 in
    --) for_both=false ;;
    # In the environment, so that the trial below can go without it.
    --notify=?*) export UPGRADE_PREFLIGHT_NOTIFY=${1#*=} ;;
    --notify)
      export UPGRADE_PREFLIGHT_NOTIFY=${2:?--notify needs a URL}
      shift
      ;;
    *)
      watch+=("$1")
      if $for_both; then flags+=("$1"); fi
      ;;
  esac
  shift
done

reports=${REPORTS:-.}
mkdir -p "$reports"
code=0
oc upgrade-preflight "${flags[@]}" --report "json=$reports/preflight.json" \
  --report "junit=$reports/preflight.xml" --report "html=$reports/preflight.html" || code=$?
[[ $code == [023] ]] || exit "$code"

stage=$(jq -r .targetStage "$reports/preflight.json")
if [[ $stage == planned ]]; then
  [[ $code == 0 ]] || exit "$code"
  command=$(jq -r '.upgradeCommand // empty | @sh' "$reports/preflight.json")
  if [[ -z $command ]]; then
    echo "error: The report gives no upgrade command. That takes a ready verdict, every essential check, and a cluster that is not hosted." >&2
    exit 3
  fi
  # A watch that refuses its flags must do so now, and not once the upgrade has begun.
  UPGRADE_PREFLIGHT_NOTIFY='' "${watch[@]}" --timeout 1ms >/dev/null || [[ $? == [45] ]] || exit 1
  echo "+ $command"
  eval "$command"
fi
exec "${watch[@]}"
