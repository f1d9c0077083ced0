#!/usr/bin/env bash
# scripts/benchmark passes only right verdicts, and reports all else for what it is.
set -u
gpubmc=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
out="$folder/it's out"
failures=0

# expect WHAT COMMAND...
expect() {
  "${@:2}" || {
    echo "FAILED: $1"
    cat "$folder/log"
    failures=$((failures + 1))
  }
}

# ends STATUS TEXT ARGUMENT...
# shellcheck disable=SC2317  # It is called through `expect`.
ends() {
  rm -rf "$out"
  scripts/benchmark --gpubmc "$gpubmc" --output "$out" -j 1 "${@:3}" >"$folder/log" 2>&1
  test $? -eq "$1" && grep -qF -- "$2" "$folder/log"
}

# fake NAME SCRIPT
fake() {
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"$folder/$1"
  chmod +x "$folder/$1"
}

once=(--steps 1 --repeat 1)
expect "every family runs at its first size" ends 0 "0 time-out, 0 inconclusive, 0 wrong, 0 error" "${once[@]}" \
  --form correct

expect "sizes double" ends 0 "4 pass" 'harness_load*' --steps 2 --repeat 2
expect "the CSV has each case" grep -q '^harness_load_buffering,4,bug,gpubmc,pass,assertion,2,' "$out/results.csv"
expect "the table has the largest size" grep -q '^| harness_load_buffering | threads | 4 (' "$out/results.md"
expect "the plot has the family" grep -q '>harness_load_buffering<' "$out/scaling.svg"

# family NAME FILE OPTIONS BUG
family() { printf '[%s]\nfile = "%s"\noptions = "%s"\nunit = "threads"\nfirst = 2\nbug = "%s"\n' "$@"; }
echo 'kernel void k(global int* out) { out[get_global_id(0)] = 1; }' >"$folder/sound.cl"
echo 'kernel void k(global int* out) { out[0] = 1; }' >"$folder/racy.cl"
{
  family missed sound.cl '--grid {n}' data-race
  family alarm racy.cl '--grid {n}' hang
  family refused sound.cl '--kernel other' data-race
} >"$folder/families.toml"
own=(--families "$folder/families.toml" "${once[@]}")
expect "a missed bug fails" ends 1 "expected data-race, got verified" "${own[@]}" missed
expect "a false alarm fails" ends 1 "expected verified, got data-race" "${own[@]}" alarm --form correct
expect "another kind of finding fails" ends 1 "expected hang, got data-race" "${own[@]}" alarm --form bug
expect "an error fails" ends 1 "ERROR" "${own[@]}" refused

verified='echo "{\"verdict\": \"verified\", \"reason\": \"\", \"stats\": {\"counts\": {}}}"'
harness=(harness_cas_lock --form correct)
fake crash "$verified; kill -KILL \$\$"
expect "a crash fails, even after a report" ends 1 "signal 9" "${harness[@]}" --gpubmc "$folder/crash"
fake fickle "[[ -e ran ]] && exit 4; touch ran; $verified"
expect "every repeat is checked" ends 1 "exit status 4" "${harness[@]}" --gpubmc "$folder/fickle"
fake unsure "${verified/verified/inconclusive}; exit 3"
expect "inconclusive is no pass" ends 3 "0 pass, 0 time-out, 1 inconclusive" "${harness[@]}" --gpubmc "$folder/unsure"

fake slow "[[ \$* == *THREADS=8* ]] && sleep 600; $verified"
expect "doubling stops at a time-out" ends 0 "2 pass, 1 time-out" "${harness[@]}" --gpubmc "$folder/slow" --largest --timeout 2
expect "a time-out is not the largest size" grep -q '| 4 (.*); time-out at 8 |' "$out/results.md"
expect "a time-out has no time" grep -q ',8,correct,gpubmc,time-out,,1,,,,' "$out/results.csv"

fake content 'echo "No errors were detected."'
expect "a peer's verdict is checked" ends 1 "3 pass, 0 time-out, 0 inconclusive, 1 wrong" \
  harness_cas_lock "${once[@]}" --genmc "$folder/content"
fake mute 'exit 0'
expect "a peer's silence is no verdict" ends 1 "1 error" "${harness[@]}" "${once[@]}" --gpumc "$folder/mute"

expect "an unknown family is named" ends 2 "no family matches 'nothing'" nothing
expect "a missing peer is named" ends 2 "--genmc: there is no program" --genmc "$folder/absent"
expect "an impossible size is named" ends 2 "cas_lock has no size 6" cas_lock --sizes 6
echo '[thin]' >"$folder/thin.toml"
expect "a missing key is named" ends 2 "thin needs \`file\`" --families "$folder/thin.toml"

exit $((failures > 0))
