#!/usr/bin/env bash
# Rebuilds the shipped tagger: scripts/train_default.sh CORPUS_TRAIN.jsonl TEXTS...
# TEXTS are the recipes that training/*.tsv refer to. pipeline/model/default/README.md says where they come from.
set -euo pipefail
root="$(dirname "$0")/.."
labels=("$root"/training/recipes/*.txt "$root"/training/sentences/*.txt "$root"/training/*.tsv "$1")
first="$(mktemp -d)"
trap 'rm -r "$first"' EXIT

recipe-measures train "${labels[@]}" --texts "${@:2}" -o "$first"
recipe-measures train "${labels[@]}" --texts "${@:2}" --from "$first" --epochs 2 --learning-rate 2e-4 \
  --force -o "$root/pipeline/model/default"
