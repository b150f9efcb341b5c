#!/usr/bin/env bash
# Runs a command with RRNN_POSTGRES_URL set to a fresh PostgreSQL with pgvector on loopback, then stops the server.
#   scripts/with-postgres.sh npm test
# The programs come from conda-forge through micromamba, into $RRNN_TOOLS/pg (default ~/.cache/rrnn/pg, or
# /var/cache/rrnn/pg for root).
set -euo pipefail
[ $# -gt 0 ] || { echo "usage: $0 COMMAND..." >&2; exit 2; }

programs="${RRNN_TOOLS:-$HOME/.cache/rrnn}/pg"
# Under root the server runs as nobody, who cannot read root's home.
if [ "$(id -u)" = 0 ] && [ -z "${RRNN_TOOLS:-}" ] && [ ! -L "$programs" ]; then programs=/var/cache/rrnn/pg; fi
if [ ! -x "$programs/bin/pg_ctl" ]; then
  command -v micromamba >/dev/null || { echo "$0 needs micromamba to install PostgreSQL." >&2; exit 1; }
  micromamba create --yes --quiet --prefix "$programs" --override-channels --channel conda-forge postgresql pgvector >&2
fi
bin="$(cd "$programs/bin" && pwd -P)"

home="$(mktemp -d /tmp/rrnn-postgres.XXXXXX)"
password="$(node -p 'crypto.randomUUID()')"
echo "$password" >"$home/password"
user=()
if [ "$(id -u)" = 0 ]; then
  # PostgreSQL refuses to run as root.
  chown -R nobody "$home"
  user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
  if ! "${user[@]}" test -x "$bin/pg_ctl"; then
    rm -rf "$home"
    echo "The user nobody cannot reach $bin. Set RRNN_TOOLS to a folder that everyone can read." >&2
    exit 1
  fi
fi
server() { (cd "$home" && ${user[@]+"${user[@]}"} "$bin/$1" --pgdata "$home/data" "${@:2}" >/dev/null); }
trap 'server pg_ctl stop --mode immediate || true; rm -rf "$home"' EXIT

port="$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')"
server initdb --username rrnn --pwfile "$home/password" --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync
server pg_ctl start --wait --log "$home/log" \
  --options "-h 127.0.0.1 -p $port -k '' -c shared_buffers=512MB" || { cat "$home/log" >&2; exit 1; }

RRNN_POSTGRES_URL="postgres://rrnn:$password@127.0.0.1:$port/postgres" "$@"
