#!/usr/bin/env bash
# Writes the npm tarball into the folder given, and prints its name. Run `./dev npm` first.
set -euo pipefail
destination=$(cd "$1" && pwd)
root=$(cd "$(dirname "$0")/../.." && pwd)
staging=$(mktemp -d)
trap 'rm -r "$staging"' EXIT
cd "$staging"
tar --extract --file "$(npm pack --silent --ignore-scripts "$root")"
cd package
# The tarball is built already, and npm warns of any package with a `prepare` script.
npm pkg delete scripts devDependencies prettier
npm pack --silent --pack-destination "$destination"
