#!/usr/bin/env bash
# run_cases.sh GPUBMC CASE...
#
# A case holds files as they are and as they should become. By its first character, a line is:
#   $  a command's arguments     !  its exit status (default 0)    ?  text that it must print    #  a comment
#   =  the start of a file       space, - and +  a line of that file, as in a diff
# The printed patch is given to `git apply`. A case with "layout" in its name runs again with CRLF line ends.
set -uo pipefail
gpubmc=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

run_case() {
  local end=$2 line file='' status=0 arguments=() wanted=() text
  rm -rf "$work/old" "$work/new"
  mkdir "$work/old" "$work/new"
  while IFS= read -r line; do
    case $line in
      '$'*) read -ra arguments <<<"${line:2}" ;;
      '!'*) status=${line:2} ;;
      '?'*) wanted+=("${line:2}") ;;
      '='*) file=${line:2} ;;
      '#'*) ;;
      *)
        [[ $line == +* ]] || printf "%s$end" "${line:1}" >>"$work/old/$file"
        [[ $line == -* ]] || printf "%s$end" "${line:1}" >>"$work/new/$file"
        ;;
    esac
  done <"$1"
  (cd "$work/old" && "$gpubmc" "${arguments[@]}" >"$work/out" 2>"$work/err")
  [[ $? == "$status" ]] || { echo "the status is not $status"; return 1; }
  for text in "${wanted[@]}"; do
    grep -qF -- "$text" "$work/out" "$work/err" || { echo "not printed: $text"; return 1; }
  done
  if grep -q '^--- ' "$work/out"; then
    (cd "$work/old" && git apply --whitespace=nowarn "$work/out") || return 1
  fi
  diff -ru "$work/new" "$work/old"
}

failures=0
for case in "$@"; do
  ends=('\n')
  [[ $case == *layout* ]] && ends+=('\r\n')
  for end in "${ends[@]}"; do
    run_case "$case" "$end" && continue
    echo "FAILED: $case"
    cat "$work/out" "$work/err"
    failures=$((failures + 1))
  done
done
echo "$# cases, $failures failures"
(($# > 0 && failures == 0))
