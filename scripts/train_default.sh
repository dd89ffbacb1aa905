#!/usr/bin/env bash
# Rebuilds the shipped tagger: scripts/train_default.sh CORPUS_TRAIN.jsonl UNLABELLED TEXTS...
# TEXTS are the recipes that training/*.tsv refer to. UNLABELLED must hold no recipe of a scoring set.
# pipeline/model/default/README.md says where they all come from.
set -euo pipefail
root="$(dirname "$0")/.."
labels=("$root"/training/recipes/*.txt "$root"/training/sentences/*.txt "$root"/training/*.tsv "$1" --texts "${@:3}")
work="$(mktemp -d)"
trap 'rm -r "$work"' EXIT

recipe-measures train "${labels[@]}" -o "$work/first"
recipe-measures train "${labels[@]}" --from "$work/first" --epochs 2 --learning-rate 2e-4 -o "$work/teacher"
recipe-measures train "${labels[@]}" --teacher "$work/teacher" --unlabelled "$2" --epochs 10 \
  --force -o "$root/pipeline/model/default"
