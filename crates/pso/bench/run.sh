#!/bin/sh
# Runs every benchmark, or one: run.sh [bbob | peers | constrained | pareto | plot | cost] OPTIONS
# `run.sh lint` checks their Rust code, for `cargo xtask test`.
# It needs cargo, cc and python3, and installs the rest under ./target.
set -eu
cd "$(dirname "$0")"
export CARGO_TARGET_DIR="$PWD/target"
python="$PWD/target/venv/bin/python"
install() { "$python" -m pip install --quiet --disable-pip-version-check "$@"; }

# coco-rs runs bindgen, which needs libclang and a compiler's own headers.
[ -x target/venv/bin/pip ] || python3 -m venv target/venv
install --constraint requirements.txt libclang
LIBCLANG_PATH=$("$python" -c 'import clang; print(clang.__path__[0] + "/native")')
BINDGEN_EXTRA_CLANG_ARGS="-I$(cc -print-file-name=include)"
export LIBCLANG_PATH BINDGEN_EXTRA_CLANG_ARGS

bbob() { cargo run --release --quiet --bin bbob -- "$@"; }
cost() { cargo run --release --quiet --bin cost; }
run_script() {
    install --requirement requirements.txt
    # pyswarms leaves a log in the working directory.
    (cd target && OPENBLAS_NUM_THREADS=1 "$python" "$@")
}
peers() { run_script ../peers.py "$@"; }
# These run widemargin through Python, so that every optimiser evaluates the same problem objects.
constrained() { install ../../python && run_script ../constrained.py "$@"; }
pareto() { install ../../python && run_script ../pareto.py "$@"; }
plot() { install ../../python && run_script ../plot_front.py ../../../../docs/pareto-front.png; }
lint() {
    cargo fmt --check
    cargo clippy --all-targets -- -D warnings
}

case ${1:-all} in
bbob | peers | constrained | pareto | plot | cost | lint) "$@" ;;
all)
    cost
    for budget in 50 2000; do
        echo "BBOB score within $budget x d evaluations"
        bbob --budget $budget
        peers --budget $budget
    done
    constrained
    pareto
    ;;
*)
    echo "usage: run.sh [bbob | peers | constrained | pareto | plot | cost | lint] OPTIONS" >&2
    exit 2
    ;;
esac
