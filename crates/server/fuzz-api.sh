#!/usr/bin/env bash
# Lets schemathesis send generated requests to a new server on loopback, with each kind of
# credential, and fails on any 5xx. Usage: fuzz-api.sh PROGRAM [SCHEMATHESIS OPTIONS…]
set -euo pipefail
program=$(realpath "${1:?name the hoverprint program}")
cd "$(mktemp -d)"
exec {announcement}< <(exec "$program" serve --port 0 --browser-rate 10000 --log-level warn)
trap "kill $!; rm -rf '$PWD'" EXIT
read -r _ _ url <&"$announcement"

fuzz() {
  schemathesis run "$url/v1/openapi.json" --checks not_a_server_error --seed 1 \
    --header "Authorization: Bearer $1" --include-path-regex "$2" "${options[@]}"
}

options=("${@:2}")
backend=$(<hoverprint-data/first-api-key)
# Without this, every generated gallery name would end at gallery-not-found.
cat >schemathesis.toml <<'TOML'
[parameters]
"path.gallery" = "default"
"query.wait_s" = 0
TOML
token=$(curl --silent --fail --noproxy '*' "$url/v1/sessions" --header "Authorization: Bearer $backend" \
  --json '{"purpose": "identify", "transaction_id": "fuzz", "ttl_s": 3600}' | grep -o 'hpt_[0-9a-f]*')
fuzz "$token" '^/v1/(capture|handoff)'
fuzz "$("$program" admin keys create fuzz --scope kiosk)" '^/v1/kiosk(/|$)'
fuzz "$("$program" admin keys create fuzz --scope metrics)" '^/(metrics|healthz|readyz)'
fuzz "$backend" '^/v1/(sessions|galleries|kiosks|events)'
