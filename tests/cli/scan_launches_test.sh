#!/usr/bin/env bash
# The kernels of tests/launches. Above each is a line `// scan: VERDICT`, or `// scan: VERDICT | TEXT` with a text that
# its row must have.
cases=$(realpath "$(dirname "$0")/../launches")
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"
export GPUBMC_CUDA_PATH=none

gives 1 '"schema": 1' scan "$cases" --format json --timeout 120 -j 1 --no-cache
stated=0
while IFS=: read -r file line comment; do
  comment=${comment#*// scan: }
  text=
  [[ $comment == *' | '* ]] && text=${comment#* | }
  # shellcheck disable=SC2016
  expect "$file:$line should be $comment" holds --arg file "$file" --argjson line "$line" --arg verdict "${comment%% *}" \
    --arg text "$text" '[.kernels[] | select(.file == $file and .line > $line)] | min_by(.line) |
      .verdict == $verdict and (tojson | contains($text))'
  stated=$((stated + 1))
done < <(grep -rn '^// scan: ' "$cases")
expect "each kernel has such a line" holds ".kernels | length == $stated"

# The first command of each row gives its verdict again, and each condition is needed.
cp out scan.json
repeats() {
  while read -r command; do
    mapfile -t words < <(jq --raw-output '.[]' <<<"$command")
    gives "$1" "$2" check "${words[@]}"
  done < <(jq --compact-output ".kernels[] | $3" scan.json)
}
repeats 0 verified 'select(.verdict == "verified" or .verdict == "conditional") | .commands[0]'
repeats 1 error 'select(.verdict == "violation") | .commands[0]'
repeats 1 error '.counterexamples[]'
