#!/usr/bin/env bash
# The page of --html in Chromium, driven over WebDriver: a click on an event shows its line, and source stays text.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"

# The sites are far from the top, so a line is seen only if the click scrolls to it.
markup='// </div></script><i id="injected">&amp;'
{ yes "$markup" | head -n 200 && cat "$examples/mailbox.cu"; } >'<i>.cu'
gives 1 'data race' check '<i>.cu' --grid 256 --block 256 --html page.html

coproc driver { exec chromedriver --port=0; }
process=$!
while read -r line <&"${driver[0]}" && [[ ! $line =~ started.*port\ ([0-9]+) ]]; do :; done
address=http://127.0.0.1:${BASH_REMATCH[1]:?chromedriver did not start}/session

# post PATH JSON leaves the answer in `out`.
post() { curl --silent --show-error --noproxy '*' --max-time 100 --data "$2" "$address$1" >out; }
click() {
  post /element "$(jq -n --arg path "$1" '{using: "xpath", value: $path}')"
  post "/element/$(jq -r '.value[]' out)/click" '{}'
  expect "$1 can be clicked" holds '.value == null'
}
evaluate() { post /execute/sync "$(jq -n --arg code "return $1" '{script: $code, args: []}')"; }
# shows NUMBER TEXT: that line alone is marked, and it is what the window shows at its place.
shows() {
  evaluate '[...document.querySelectorAll(".line.chosen")].map(line => {
    const box = line.getBoundingClientRect();
    return [line.dataset.number, line.textContent.trim(), document.elementFromPoint(box.x + 9, box.y + 9) == line];
  })'
  holds ".value == [[\"$1\", \"$2\", true]]"
}

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync
  --disable-component-update --disable-dev-shm-usage '--window-size=1400,900' "--user-data-dir=$folder/profile")
((EUID != 0)) || flags+=(--no-sandbox)
post '' "$(jq -n '{capabilities: {alwaysMatch: {"goog:chromeOptions": {args: $ARGS.positional}}}}' --args -- "${flags[@]}")"
expect "Chromium starts" holds .value.sessionId
address+=/$(jq -r .value.sessionId out)
post /url "$(jq -n --arg url "file://$folder/page.html" '{url: $url}')"

click '//*[contains(@class, "event")][contains(., "__threadfence_block")]'
expect "an event shows its line" shows 219 '__threadfence_block();'
click '//*[contains(@class, "event")][contains(., "out[blockIdx.x]")]'
expect "another event shows its line" shows 232 'out[blockIdx.x] = box.message;'
click '//main//a[. = "<i>.cu:227"]'
expect "a caller's link shows its line" shows 227 'post(42);'

evaluate '[document.querySelector(".line").textContent, document.querySelectorAll("i").length,
  performance.getEntriesByType("resource").length]'
# shellcheck disable=SC2016
expect "source stays text, and nothing is loaded" holds --arg markup "$markup" '.value == [$markup, 0, 0]'

curl --silent --noproxy '*' --max-time 100 --request DELETE "$address" >/dev/null
kill $process
wait $process || true
