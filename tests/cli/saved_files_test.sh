#!/usr/bin/env bash
# Files as editors save them and people name them give the finding of the clean file, and a repair changes only its line.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"
export LC_ALL=C

# saved_as FORM <FILE. No form moves a line.
saved_as() {
  case $1 in
    crlf) sed 's/$/\r/' ;;
    cr) tr '\n' '\r' ;;
    mark) printf '\xef\xbb\xbf' && cat ;;
    latin1) sed 's|;$|;  // caf\xe9|' ;;
    unended) head -c -1 ;;
    tabs) sed 's/^  */\t/' ;;
    all) saved_as latin1 | saved_as tabs | saved_as unended | saved_as crlf | head -c -1 | saved_as mark ;;
    *) cat ;;
  esac
}

# Both fences are in the file, so this repair is all that differs.
tail -n +4 "$examples/mailbox.cu" >racy
sed 's/__threadfence_block/__threadfence/' racy >mended
try() {
  saved_as "$1" <racy >"./$2"
  gives 1 'data race on' check --grid 2 --format json -- "$2"
  expect "$1 $2: the sites" holds '[.findings[0].sites[].line] == [12, 29]'
  gives 0 '3 passed, 0 failed' suite --jobs 1 -- "$2"
  gives 0 'repaired: 1 edit' repair --grid 2 --in-place -- "$2"
  expect "$1 $2: the repair" cmp "./$2" <(saved_as "$1" <mended)
  expect "$1 $2: the original" cmp "./$2.orig" <(saved_as "$1" <racy)
}
try crlf 'with space.cu'
try crlf $'caf\xc3\xa9.cu'
try mark UPPER.CU
try latin1 $'caf\xe9.cu'
try unended -dash.cu
try tabs 'semi;colon.cu'
try all '@all.Cu'
{ echo '// Its main is not a part of this comment.' && cat racy && echo 'int main() {}'; } | saved_as cr >cr.cu
gives 0 'the program runs from' check cr.cu
gives 1 cr.cu:13:15 check cr.cu --grid 2
gives 2 'lone CR' repair cr.cu --grid 2
gives 2 'write ./-dash.cu' check -dash.cu
cp cr.cu @cr.cu
gives 2 'would read cr.cu as options' check ./@cr.cu

for example in prefix_sum.cl turnstile.c message_passing.litmus; do
  "$gpubmc" check "$examples/$example" --format json >clean
  status=$?
  saved_as all <"$examples/$example" >"${example^^}"
  gives $status verdict check "${example^^}" --format json
  # shellcheck disable=SC2016
  expect "$example: the finding" holds --slurpfile clean clean \
    '[., $clean[0]] | map([.verdict, .findings[].kind]) | .[0] == .[1] and .[0][0] != "error"'
done

for encoding in UTF-16 UTF-16LE UTF-16BE; do
  for file in wide.cu wide.ll wide.litmus; do
    iconv -f UTF-8 -t $encoding racy >$file
    gives 2 UTF-16 check $file
    gives 2 UTF-16 suite $file
  done
  gives 2 UTF-16 check UPPER.CU --suppressions wide.cu
done
