# shellcheck shell=bash
# Runs a page in headless Chromium, which can resolve no host.

# browser_open DIRECTORY PAGE OPTION...: DIRECTORY takes the browser's profile and log.
browser_open() {
    local options=(
        --headless --disable-gpu --disable-quic --no-first-run --disable-sync --disable-dev-shm-usage
        --disable-background-networking --disable-component-update '--host-resolver-rules=MAP * ~NOTFOUND'
        "--user-data-dir=$1/chromium" '--window-size=1280,800'
    )
    # Chromium's sandbox refuses to start as root.
    ((EUID)) || options+=(--no-sandbox)
    HOME=$1 TMPDIR=$1 timeout 120 chromium "${options[@]}" "${@:3}" "file://$(realpath "$2")" 2>"$1/chromium.log"
}

# browser_check DIRECTORY PAGE <SCRIPT: runs the JavaScript on the loaded page. It has
# expect(actual, expected, what), which compares as JSON. An uncaught error, the page's too, ends the test.
browser_check() {
    local verdict
    {
        sed '/<head>/q' "$2"
        echo '<script>const faults = []; onerror = (message) => { faults.push(message); };</script>'
        sed '1,/<head>/d' "$2"
        cat <<END
<script>
let checks = 0;
function expect(actual, expected, what) {
    checks++;
    if (JSON.stringify(actual) !== JSON.stringify(expected))
        faults.push(what + ": " + JSON.stringify(actual) + " is not " + JSON.stringify(expected));
}
</script>
<script>addEventListener("load", () => {
$(cat)
});</script>
<script>addEventListener("load", () => {
    document.body.textContent = "\nverdict " + (faults.join("; ") || checks + " checks passed") + "\n";
});</script>
END
    } >"$1/checked.html"
    verdict=$(browser_open "$1" "$1/checked.html" --dump-dom | grep '^verdict ') || verdict=$(cat "$1/chromium.log")
    if [[ ! $verdict =~ ^verdict\ [1-9][0-9]*\ checks\ passed$ ]]; then
        echo "FAIL: in the browser: $verdict" >&2
        exit 1
    fi
}
