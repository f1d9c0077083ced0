#!/usr/bin/env bash
# A file's name and its source text stay text in every format, as that format's own parser reads it.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"

name='=a,"b" <i>&lt;\n é.cu'
comment='// </svg>]]>--><i a="\N">&lt;'
printf '// gpubmc: => verified\n__global__ void k(int* p) { *p = 1; }  %s\xe9\x01\e[2J\n' "$comment" >"$name"

# reads FILE XPATH TEXT
reads() { [[ $(xmllint --nonet --xpath "string($2)" "$1") == *"$3"* ]]; }

gives 1 'data race' check "$name" --format json --graph picture.svg
# shellcheck disable=SC2016
expect "JSON has the name" holds --arg name "$name" '.findings[0].sites[0].file == $name'
expect "SVG has the source" reads picture.svg / '</svg>]]>-->'

gives 1 'data race' check "$name" --format sarif --graph picture.dot
expect "SARIF has the name as a URI" holds '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri ==
  "%3Da%2C%22b%22%20%3Ci%3E%26lt%3B%5Cn%20%C3%A9.cu"'
expect "Graphviz reads the picture" dot -Tsvg -o drawn.svg picture.dot
expect "Graphviz shows the name" reads drawn.svg / "$name"

gives 1 '1 failed' suite "$name" --junit junit.xml
expect "JUnit has the name" reads junit.xml //testcase/@file "$name"

gives 0 $'"\'=a,""b"" <i>&lt;\\n é.cu",dpor,violation' compare "$name" --strategy dpor --format csv

mv "$name" $'\e[2J.cu'
for command in check repair kernels suite compare; do
  "$gpubmc" $command $'\e[2J.cu' >out 2>&1
  expect "$command names the file" grep -qF '2J.cu' out
  expect "$command sends no escape to the terminal" test "$(grep -c $'\e' out)" -eq 0
done
