#!/usr/bin/env bash
# What only a real process shows: a full disk, a terminal, Ctrl-C.
set -u
gpubmc=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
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

# colours [NAME=VALUE...] prints how many lines of a report on a terminal have colour.
colours() {
  env -u NO_COLOR TERM=xterm SHELL=/bin/sh GPUBMC="$gpubmc" "$@" \
    script --quiet --command '"$GPUBMC" check examples/mailbox.cu' /dev/null </dev/null | grep -c $'\e\['
}
expect "a terminal gets colour" test "$(colours)" -gt 0
expect "NO_COLOR is obeyed" test "$(colours NO_COLOR=1)" -eq 0
expect "a pipe gets no colour" test "$("$gpubmc" check examples/mailbox.cu | grep -c $'\e')" -eq 0

# No bound covers this loop, so the check runs until it is stopped. Without job control, SIGINT would be ignored.
echo '__global__ void k(int* out, long n) { for (long i = 0; i < n; ++i) out[0] = i; }' >"$folder/endless.cu"
set -m
"$gpubmc" check "$folder/endless.cu" --block 1 --engine smt --format json >"$folder/out" &
check=$!
# Its second thread shows that it is ready for the signal.
until [[ $(ls "/proc/$check/task" 2>/dev/null | wc -l) != 1 ]]; do sleep 0.01; done
kill -INT $check
wait $check
expect "Ctrl-C is inconclusive" test $? -eq 3
expect "Ctrl-C gives a report" grep -q '"reason": "the check was interrupted"' "$folder/out"

exit $((failures > 0))
