#!/usr/bin/env bash
# A private PostgreSQL for trials and tests. It listens only on a socket in its own folder.
#   postgres.sh start FOLDER   creates it if need be, starts it and prints its URL
#   postgres.sh stop FOLDER    stops it
#   postgres.sh crash FOLDER   stops it as a crash would
#   postgres.sh with COMMAND…  runs a command with a temporary one in HOVERPRINT_TEST_DATABASE
set -euo pipefail

# PostgreSQL refuses to run as root. It keeps root's access to files, as it may lie in root's home.
as_owner() {
  if [[ $EUID == 0 ]]; then
    (cd / && setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups --securebits +no_setuid_fixup \
      --inh-caps +dac_override --ambient-caps +dac_override "$@")
  else
    "$@"
  fi
}

start() {
  if [[ ! -f $folder/PG_VERSION ]]; then
    mkdir -p "$folder"
    [[ $EUID != 0 ]] || chown nobody "$folder"
    as_owner initdb --pgdata "$folder" --username hoverprint --auth trust --no-locale --encoding UTF8 --no-sync >/dev/null
  fi
  as_owner pg_ctl start --silent --pgdata "$folder" --log "$folder/server.log" \
    --options "-c listen_addresses= -c unix_socket_directories='$folder' -c max_connections=500"
  echo "postgresql://?host=$folder&user=hoverprint&dbname=postgres"
}

stop() {
  as_owner pg_ctl stop --silent --pgdata "$folder" --mode "$1"
}

case ${1:-} in
  start | stop | crash) folder=$(realpath -m "${2:?name a folder}") ;;&
  start) start ;;
  stop) stop fast ;;
  crash) stop immediate ;;
  with)
    folder=$(mktemp -d)
    trap 'stop immediate; rm -rf "$folder"' EXIT
    url=$(start)
    HOVERPRINT_TEST_DATABASE=$url "${@:2}"
    ;;
  *) sed -n '2,6s/^# //p' "$0" >&2 && exit 2 ;;
esac
