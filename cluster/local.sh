#!/usr/bin/env bash
# Brings up a head and some one-core workers on this Linux machine, runs a command, and takes them down.
# As on any cluster, Ray listens on every interface. A new token guards it.
#   cluster/local.sh hfsweep run quick
#   WORKERS=4 cluster/local.sh bash
set -euo pipefail
node=$(dirname "$0")/node.sh
port=${PORT:-6379}

RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex(32))')
# Not 127.0.0.1, which Ray would replace with the machine's routable address.
export RAY_AUTH_TOKEN RAY_ADDRESS=127.0.0.2:$port

logs=$(mktemp -d)
trap 'jobs -p | xargs kill 2>/dev/null || true; wait; rm -r "$logs"' EXIT

start_node() {
  local ip=$1
  shift
  # The nodes share this machine's memory and ports.
  "$node" --node-ip-address "$ip" --object-store-memory 400000000 --min-worker-port 0 --max-worker-port 0 \
    --dashboard-agent-listen-port 0 "$@" >"$logs/$ip" &
  until grep -qs 'Ray runtime started' "$logs/$ip"; do
    kill -0 $!
    sleep 0.5
  done
}

start_node 127.0.0.2 --head --port "$port" --num-cpus 0
for worker in $(seq "${WORKERS:-2}"); do
  start_node "127.0.0.$((2 + worker))" --address "$RAY_ADDRESS" --num-cpus 1
done
"${@:-$SHELL}"
