#!/usr/bin/env bash
# Runs one Ray node until this script is ended, and leaves nothing behind. The arguments go to `ray start`.
#   cluster/node.sh --head --port 6379
#   cluster/node.sh --address HEAD:6379
set -euo pipefail
: "${RAY_AUTH_TOKEN:?give every node and the driver the same secret, say from: openssl rand -hex 32}"

# Ray keeps sockets in it, so its path must be short.
scratch=$(mktemp -d "${RAY_TMPDIR:-/tmp}/ray.XXXXXX")
# Without this file in its home, a head asks three cloud metadata services, even with usage statistics off.
echo '{}' >"$scratch/ray_bootstrap_config.yaml"

export PYTHONUSERBASE=${PYTHONUSERBASE:-$HOME/.local} RAY_AUTH_MODE=token
# A head that has somewhere to report to says there that its reports are off.
export RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=none
# Otherwise a node that is ended waits up to 30 s for its tasks, which the driver would just send elsewhere.
export RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S=0
HOME=$scratch ray start --block --temp-dir "$scratch" "$@" &
node=$!
# By its id: `ray stop` would end every Ray on the machine, other people's too.
trap 'kill "$node" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
wait "$node"
