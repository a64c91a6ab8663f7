#!/usr/bin/env bash
# Writes the npm tarball into the folder given.
set -euo pipefail
destination=$(cd "$1" && pwd)
cd "$(dirname "$0")"
staging=$(mktemp -d)
trap 'rm -r "$staging"' EXIT
cp package.json hoverprint.d.ts ../static/hoverprint.js ../../LICENSE-* "$staging"
cp ../../docs/embedding.md "$staging/README.md"
npm pack --silent --pack-destination "$destination" "$staging"
