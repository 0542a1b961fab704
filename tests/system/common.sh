# shellcheck shell=bash
# For tests that need other programs. CTest passes the build folder; each test works in a scratch folder.
set -euo pipefail
source_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build_dir=$(realpath "${1:-$source_dir/build}")
PATH=$build_dir:$PATH:/usr/sbin
scratch=$(mktemp -d)
daemons=()

clean_up() {
  ((${#daemons[@]} == 0)) || kill "${daemons[@]}" || true
  wait
  rm -rf "$scratch"
}
trap clean_up EXIT
cd "$scratch"

skip() {
  echo "Skipped: $1"
  exit 77
}

needs() {
  for program in "$@"; do
    command -v "$program" >/dev/null || skip "$program is not installed"
  done
}

# An experiment whose case names would do harm if anything took them for code.
write_awkward_experiment() {
  cat >"$1" <<'END'
workload: {name: lru-churn, slots: 2000, operations: 60000}
heap.size: 4MiB
machine: dram-optane
cases:
  "=1+1 \"a\" 'b' \\n": {}
  "</svg><script>alert(1)</script> &#xZ": {collector: serial}
  "`touch ran` $(touch ran) %s @x_y^z": {machine: far-memory}
sweep: {heap.young: [512KiB, 1MiB], seed: [1, 2]}
plots:
  - {x: heap.young, y: time_s, title: "'; system('touch ran'); '`touch ran`<script>"}
  - {kind: bars, x: case, y: time_s}
  - {kind: stacked, x: case, y: [mutator_s, pause_total_s]}
  - {kind: heatmap, x: heap.young, y: case, z: gc_percent}
END
}
# shellcheck disable=SC2016,SC2034
awkward_folder='=a "b" '\''c'\'' <script> `touch ran` $(touch ran) %a'

check_nothing_ran() { [[ -z $(find . -name ran) ]]; }
