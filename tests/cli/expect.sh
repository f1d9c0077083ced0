# shellcheck shell=bash
# What the tests of the real program share. Each takes the program as its argument and works in an empty folder.
set -u
gpubmc=$(realpath "$1")
# shellcheck disable=SC2034
examples=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../examples")
folder=$(mktemp -d)
cd "$folder" || exit
mkdir tmp
export TMPDIR=$folder/tmp
failures=0

finish() {
  local status=$?
  expect "no temporary file is left" test -z "$(find "$folder/tmp" -name 'gpubmc*')"
  rm -rf "$folder"
  exit $((status != 0 || failures > 0))
}
trap finish EXIT

# expect WHAT COMMAND...
expect() {
  "${@:2}" && return
  echo "FAILED: $1"
  failures=$((failures + 1))
}

# gives STATUS TEXT ARGUMENT... runs gpubmc, which must end with that status and print that text. It is kept in `out`.
gives() {
  "$gpubmc" "${@:3}" >out 2>err
  local status=$?
  ((status == $1)) && grep -qaF -- "$2" out err && return
  echo "FAILED: gpubmc ${*:3} should end with $1 and print '$2', but ended with $status and printed:"
  head -c 3000 out err
  failures=$((failures + 1))
}

# holds FILTER [OPTION...] asks jq about the JSON in `out`.
holds() { jq --exit-status "$@" out >/dev/null; }
