#!/usr/bin/env bash
# What only a real process shows: a full disk, a closed pipe, a terminal, signals.
set -u
gpubmc=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder/tmp"
export TMPDIR=$folder/tmp
failures=0

# expect WHAT COMMAND...
expect() {
  "${@:2}" || {
    echo "FAILED: $1"
    failures=$((failures + 1))
  }
}

"$gpubmc" check examples/mailbox.cu -DFIXED >/dev/full 2>"$folder/err"
expect "a lost report is an error" test $? -eq 2
expect "a lost report is named" grep -q 'cannot write' "$folder/err"

ln -s /dev/full "$folder/full.html"
"$gpubmc" check examples/mailbox.cu -DFIXED --html "$folder/full.html" 2>"$folder/err"
expect "a lost page is an error" test $? -eq 2
expect "a lost page is named" grep -q 'full.html: No space' "$folder/err"

exec {closed}> >(:)
wait $!
"$gpubmc" check examples/mailbox.cu -DFIXED 1>&"$closed" 2>/dev/null
expect "a closed pipe is an error" test $? -eq 2

# colours [NAME=VALUE...] prints how many lines of a report on a terminal have colour.
colours() {
  env -u NO_COLOR TERM=xterm SHELL=/bin/sh GPUBMC="$gpubmc" "$@" \
    script --quiet --command "\"\$GPUBMC\" check examples/mailbox.cu" /dev/null </dev/null | grep -c $'\e\['
}
expect "a terminal gets colour" test "$(colours)" -gt 0
expect "NO_COLOR is obeyed" test "$(colours NO_COLOR=1)" -eq 0
expect "a pipe gets no colour" test "$("$gpubmc" check examples/mailbox.cu | grep -c $'\e')" -eq 0

# Reading a pipe that nobody writes to holds clang, or the reader of litmus tests, for ever.
mkfifo "$folder/silent.h" "$folder/silent.litmus"
printf '// gpubmc: => verified\n#include "silent.h"\n' >"$folder/stuck.cu"

"$gpubmc" check "$folder/silent.litmus" --timeout 0.1 --format json >"$folder/out"
expect "the time limit holds in code that never looks at it" test $? -eq 3
expect "an overrun gives a report" grep -q '"reason": "the time limit' "$folder/out"

# signalled SIGNAL COMMAND sends the signal once clang runs. Without job control, SIGINT would be ignored.
set -m
signalled() {
  "$gpubmc" "$2" "$folder/stuck.cu" --format json >"$folder/out" 2>/dev/null &
  local process=$! writer
  exec {writer}>"$folder/silent.h"
  kill "-$1" $process
  wait $process
  local status=$?
  [[ $1 == SEGV ]] || expect "no clang is left after $1 to $2" test -z "$(echo 1>&"$writer" && echo it reads)" 2>/dev/null
  exec {writer}>&-
  return $status
}
for signal in INT TERM; do
  for command in check suite compare; do
    signalled $signal $command
    expect "$signal makes $command inconclusive" test $? -eq 3
    expect "$signal gets a report from $command" grep -q '"reason": "the check was interrupted"' "$folder/out"
  done
done
expect "no temporary file is left" test -z "$(ls "$TMPDIR")"

signalled SEGV check
expect "a crash is an internal error" test $? -eq 4
expect "a crash gives a report" grep -q '"reason": "internal error' "$folder/out"

exit $((failures > 0))
