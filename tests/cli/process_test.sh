#!/usr/bin/env bash
# What only a real process shows: a full disk, a closed pipe, a terminal, a crash, its clang, and what it leaves alone.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"
cp "$examples/mailbox.cu" .

"$gpubmc" check mailbox.cu -DFIXED >/dev/full 2>err
expect "a lost report is an error" test $? -eq 2
expect "a lost report is named" grep -q 'cannot write' err

ln -s /dev/full full.html
gives 2 'full.html: No space' check mailbox.cu -DFIXED --html full.html
gives 2 'full.html: No space' suite mailbox.cu --junit full.html
gives 2 'full.html: No space' repair mailbox.cu --grid 2 --output full.html
(ulimit -f 4 && exec "$gpubmc" repair mailbox.cu --grid 2 --in-place 2>err)
expect "a temporary folder without room is an error" test $? -eq 2
expect "a temporary folder without room is named" grep -q 'File too large; set TMPDIR' err
expect "the source is whole" cmp mailbox.cu "$examples/mailbox.cu"

exec {closed}> >(:)
wait $!
"$gpubmc" check mailbox.cu -DFIXED 1>&"$closed" 2>/dev/null
expect "a closed pipe is an error" test $? -eq 2

# colours [NAME=VALUE...] prints how many lines of a report on a terminal have colour.
colours() {
  env -u NO_COLOR TERM=xterm SHELL=/bin/sh GPUBMC="$gpubmc" "$@" \
    script --quiet --command "\"\$GPUBMC\" check mailbox.cu" /dev/null </dev/null | grep -c $'\e\[[0-9;]*m'
}
expect "a terminal gets colour" test "$(colours)" -gt 0
expect "NO_COLOR is obeyed" test "$(colours NO_COLOR=1)" -eq 0
expect "a pipe gets no colour" test "$("$gpubmc" check mailbox.cu | grep -c $'\e')" -eq 0

printf '#!/bin/sh\necho "Debian clang version 14.0.6"\n' >old-clang
# shellcheck disable=SC2016
printf '#!/bin/sh\n[ "$1" = --version ] || kill -KILL $$\necho "clang version 19.1.0"\n' >dying-clang
chmod +x old-clang dying-clang
GPUBMC_CLANG=./absent gives 2 'No such file or directory; gpubmc needs clang 19: install' check mailbox.cu
GPUBMC_CLANG=./old-clang gives 2 'clang version 14.0.6`; gpubmc needs clang 19' check mailbox.cu
GPUBMC_CLANG=./dying-clang gives 2 'clang died (Killed)' check mailbox.cu
GPUBMC_CLANG=clang-19 gives 1 'data race' check mailbox.cu
GPUBMC_CLANG=./absent gives 0 'States' litmus "$examples/message_passing.litmus"

# The checked program is interpreted: its calls are modelled or refused, and none reaches this machine.
echo kept >precious
host() {
  printf '#include <%s.h>\n' fcntl stdio stdlib unistd sys/socket >host.c
  echo "int main(void) { $3; }" >>host.c
  gives "$1" "$2" check host.c
}
host 0 verified 'FILE *file = fopen("precious", "w"); fputs("lost", file); fclose(fopen("made", "w"))'
host 2 'reading a file that is not named' 'fopen("precious", "r")'
host 2 system 'system("touch made")'
host 2 popen 'popen("touch made", "r")'
host 2 fork 'fork()'
host 2 unlink 'unlink("precious")'
host 2 open 'open("made", O_CREAT | O_WRONLY, 0600)'
host 2 socket 'socket(AF_UNIX, SOCK_STREAM, 0)'
host 2 assembly '__asm__ volatile("syscall")'
echo '// gpubmc-repair: --grid 2 -oprecious => 1' >>mailbox.cu
gives 2 'which a case may not do' suite mailbox.cu
expect "no file was changed" test "$(cat precious)" = kept
expect "no file was made" test ! -e made

# Reading a pipe that nobody writes to holds the reader of litmus tests. A sanitizer would report the crash itself.
mkfifo silent.litmus
ASAN_OPTIONS=handle_segv=0 UBSAN_OPTIONS=handle_segv=0 TSAN_OPTIONS=handle_segv=0 \
  "$gpubmc" check silent.litmus --format json >out &
exec {writer}>silent.litmus
kill -SEGV $!
wait $!
expect "a crash is an internal error" test $? -eq 4
expect "a crash gives a report" holds '.reason | startswith("internal error")'
exec {writer}>&-
