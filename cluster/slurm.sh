#!/usr/bin/env bash
# Runs a sweep on a Ray cluster that lasts as long as the allocation. The arguments go to `hfsweep run`.
# Submit it from the folder that holds cluster/, with hfsweep's environment active:
#   sbatch --nodes 4 cluster/slurm.sh full --out runs/full
# Shortly before the time limit it saves and stops. Submitting it again continues.
#SBATCH --job-name=hfsweep
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=04:00:00
#SBATCH --signal=B:TERM@60
set -euo pipefail
node=$SLURM_SUBMIT_DIR/cluster/node.sh
head_ip=${HEAD_IP:-$(hostname -I | cut -d ' ' -f 1)}
port=${PORT:-6379}

RAY_AUTH_TOKEN=$(python3 -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token

log=$(mktemp)
"$node" --head --node-ip-address "$head_ip" --port "$port" --include-dashboard false \
  --num-cpus "$SLURM_CPUS_ON_NODE" >"$log" &
head=$!
# Through scancel, since a signal to srun would kill the workers before they have tidied up.
trap 'scancel --signal TERM "$SLURM_JOB_ID" || true; kill "$head" || true; wait; rm "$log"' EXIT
until grep -q 'Ray runtime started' "$log"; do
  kill -0 "$head"
  sleep 1
done

# The driver does not wait for these: they get work as they join, and losing one fails no cell.
if ((workers = SLURM_JOB_NUM_NODES - 1)); then
  # shellcheck disable=SC2016  # Each node fills in its own number of cores.
  srun --nodes "$workers" --ntasks "$workers" --exclude "$SLURMD_NODENAME" --whole --kill-on-bad-exit=0 \
    bash -c 'exec "$0" --address "$1" --num-cpus "$SLURM_CPUS_ON_NODE"' "$node" "$head_ip:$port" >/dev/null &
fi

hfsweep run "$@" --address "$head_ip:$port" &
driver=$!
trap 'kill "$driver"; wait "$driver"; exit' TERM
wait "$driver"
