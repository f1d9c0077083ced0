#!/usr/bin/env bash
# scripts/lint-includes lets through what its table allows, and names each include that it does not.
set -u
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
failures=0

# says TEXT FILE INCLUDED
says() {
  local output status=0
  rm -rf "${root:?}"/*
  mkdir -p "$root/${2%/*}"
  printf '#pragma once\n#include %s\n' "$3" >"$root/$2"
  output=$(scripts/lint-includes "$root") || status=$?
  if [[ $output != *"$1"* || ($1 == clean && $status != 0) || ($1 != clean && $status != 1) ]]; then
    echo "FAILED: $2 includes $3: status $status, $output"
    failures=$((failures + 1))
  fi
}

says clean encoder/lemmas/a.hpp '"encoder/axioms/relations.hpp"'
says clean solver/dpor/a.cpp '"core/model/axioms.hpp"'
says clean encoder/formula/a.cpp '<z3++.h>'
says 'encoder/axioms/a.hpp:2: encoder/axioms may not include encoder/lemmas' encoder/axioms/a.hpp '"encoder/lemmas/b.hpp"'
says 'solver/dpor may not include encoder/terms' solver/dpor/a.cpp '"encoder/terms/term.hpp"'
says 'core/ir may not include <llvm>' core/ir/a.cpp '<llvm/IR/Module.h>'
says 'from the root' core/ir/a.cpp '"../model/axioms.hpp"'
says 'encoder/new has no row' encoder/new/a.cpp '<vector>'
((failures == 0))
