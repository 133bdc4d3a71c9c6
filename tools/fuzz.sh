# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# Part of ./dev: the fuzz command.

dev_fuzz() {
  local seconds=${1:-600} targets=("${@:2}") tree=$build-fuzz target
  [[ $seconds =~ ^[1-9][0-9]*$ ]] || die "fuzz takes a number of seconds, then targets"
  [ ${#targets[@]} -gt 0 ] || targets=(calibration cube npy plan tensor)
  for target in "${targets[@]}"; do
    [ -d "$root/tests/fuzz/seeds/$target" ] || die "there is no fuzz target $target"
  done

  need_packages "${build_packages[@]}" clang:clang libclang-rt-dev
  CC=clang CXX=clang++ configure_in "$tree" -Dcuda=disabled -Dtests=enabled -Dfuzz=true \
    -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1
  for target in "${targets[@]}"; do
    ninja -C "$tree" "tests/fuzz/fuzz-$target" >&2 || die "the build failed"
    mkdir -p "$tree/corpus/$target"
    G_SLICE=always-malloc G_DEBUG=fatal-warnings \
      UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 \
      "$tree/tests/fuzz/fuzz-$target" -max_total_time="$seconds" -timeout=10 \
      -artifact_prefix="$tree/$target-" \
      "$tree/corpus/$target" "$root/tests/fuzz/seeds/$target" ||
      die "fuzzing $target found a fault; once it is fixed, add the input to" \
        "tests/fuzz/seeds/$target"
  done
}
