# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# Part of ./dev: the check command. Each check has a build tree of its own,
# beside the main one, where GStreamer will not come across its plugin.

all_checks=(asan install gst-1.28 aarch64 gst-1.26 gst-1.24 tsan)

# PTX for the oldest GPU is the quickest to build, and runs on any.
quick_cuda=-Dcuda-archs=75-ptx
# Enough for a sanitizer's reports, and quicker than full debugging information.
line_tables=(-Ddebug=false -Dc_args=-g1 -Dcpp_args=-g1)
targets=()

# aim_at NAME...: the plugin, and the test program in each folder of that name.
aim_at() {
  local name
  targets+=(libgstcudatexscale.so docs/examples/example-pan-zoom)
  for name in "$@"; do
    targets+=("tests/$name/test-$name")
  done
}

# build_variant NAME [OPTION...]: sets `tree`, and builds `targets`, or else all.
build_variant() {
  tree=$build-$1
  configure_in "$tree" -Dtests=enabled "${@:2}"
  quietly ninja -C "$tree" "${targets[@]}" || die "the $1 build failed"
  quietly ninja -C "$tree" -t cleandead
}

# An instrumented plugin loads only into an instrumented program. That rules out
# GStreamer's scanner, and the tests that go through gst-launch-1.0. Every plugin
# is then loaded into each test, so only those that are used are offered.
run_instrumented() {
  local wrapper='' name system
  system=$(pkg-config --variable=pluginsdir gstreamer-1.0)
  mkdir -p "$tree/plugins"
  for name in app compositor coreelements coretracers jpeg pango png rawparse videobox \
    videoconvertscale videocrop videofilter videotestsrc vpx; do
    ln -sf "$system/libgst$name.so" "$tree/plugins"
  done
  # Older sanitizers cannot start under the address randomisation of newer kernels.
  if setarch -R true 2>/dev/null; then
    wrapper="setarch -R"
  fi
  GST_PLUGIN_PATH=$tree GST_PLUGIN_SYSTEM_PATH='' CUDA_VISIBLE_DEVICES='' \
    GST_REGISTRY_FORK=no CTS_TEST_QUICK=1 CTS_TEST_WRAPPER=$wrapper CTS_TEST_NO_SCRIPTS=1 \
    "$root/tests/run" "$tree" "$@"
}

check_asan() {
  build_variant asan $quick_cuda -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1 \
    "${line_tables[@]}"
  local status=0
  # GCC 12's runtime misreads a library's thread-local block that lies 16 bytes into
  # a page, and its leak check then crashes. It finds those blocks without this hook.
  export ASAN_OPTIONS=allocator_may_return_null=1:intercept_tls_get_addr=0
  export LSAN_OPTIONS=suppressions=$root/tests/leaks.supp:print_suppressions=0
  export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
  run_instrumented || status=1
  # GStreamer leaks the tracer's own factory, so the two detectors take turns.
  ASAN_OPTIONS+=:detect_leaks=0 GST_TRACERS=leaks run_instrumented element stress || status=1
  return $status
}

check_tsan() {
  aim_at stress
  targets+=(tests/host/test-thread-pool)
  build_variant tsan -Dcuda=disabled -Db_sanitize=thread -Db_lundef=false -Doptimization=1 \
    "${line_tables[@]}"
  TSAN_OPTIONS=suppressions=$root/tests/races.supp:allocator_may_return_null=1 \
    run_instrumented pool stress
}

# need_conda NAME ARGUMENT...: sets `prefix`, an environment from conda-forge that
# is made once. Fails, and says so, where there is no micromamba.
need_conda() {
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cudatexscale/$1
  [ ! -f "$prefix/lib/pkgconfig/gstreamer-video-1.0.pc" ] || return 0
  if ! have micromamba; then
    echo "Skipped: $1 comes from conda-forge, and there is no micromamba"
    return 1
  fi
  micromamba create -q -y -p "$prefix" -c conda-forge zlib expat "${@:2}" >&2 ||
    die "could not install $1"
}

# test_gstreamer VERSION TEST...: with the environment in `prefix`.
test_gstreamer() {
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  build_variant "gst-$1" $quick_cuda -Dwerror=true -Doptimization=1 -Ddebug=false
  GST_PLUGIN_PATH=$tree "$root/tests/run" "$tree" "${@:2}"
}

check_gst-1.24() {
  need_conda gstreamer-1.24 {gstreamer,gst-plugins-{base,bad}}=1.24.6 libjpeg-turbo libpng || return 0
  # conda-forge has no build of this that matches the others.
  [ -f "$prefix/lib/gstreamer-1.0/libgstvideocrop.so" ] ||
    micromamba install -q -y -p "$prefix" -c conda-forge --no-deps gst-plugins-good=1.24.5 >&2 ||
    die "could not install gst-plugins-good 1.24"
  aim_at element stress
  CTS_TEST_QUICK=1 test_gstreamer 1.24 element stress
}

check_gst-1.26() {
  need_conda gstreamer-1.26 {gstreamer,gst-plugins-{base,good,bad}}=1.26 || return 0
  aim_at element stress
  CTS_TEST_QUICK=1 test_gstreamer 1.26 element stress
}

check_gst-1.28() {
  need_conda gstreamer-1.28 {gstreamer,gst-plugins-{base,good,bad}}=1.28 || return 0
  test_gstreamer 1.28 element stress neighbours faults
}

# Unpacks this release's Arm libraries into `prefix`, and installs none of them.
need_arm_libraries() {
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cudatexscale/aarch64
  [ ! -d "$prefix/usr" ] || return 0
  local state=$prefix/apt package
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  if ! "${apt[@]}" update 2>/dev/null || ! "${apt[@]}" install --download-only --no-install-recommends \
    libgstreamer-plugins-base1.0-dev libyaml-dev libarchive-dev rapidjson-dev 2>/dev/null; then
    echo "Skipped: this system's package sources have no arm64 libraries"
    return 1
  fi
  for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$state/root" || die "could not unpack $package"
  done
  mv "$state"/root/* "$prefix"
  rm -r "$state"
}

check_aarch64() {
  local tree=$build-aarch64 libraries
  need_arm_libraries || return 0
  need_packages g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ qemu-user:qemu-aarch64
  libraries=$prefix/usr/lib/aarch64-linux-gnu:$prefix/lib/aarch64-linux-gnu
  cat >"$prefix/cross.ini" <<END
[constants]
root = '$prefix'
END
  configure_in "$tree" --cross-file "$prefix/cross.ini" --cross-file "$root/tools/aarch64.ini" \
    -Dcuda=disabled -Dtests=enabled -Dwerror=true -Doptimization=2 -Ddebug=false
  quietly ninja -C "$tree" libgstcudatexscale.so tests/resampler/test-resampler ||
    die "the aarch64 build failed"
  QEMU_LD_PREFIX=$prefix QEMU_SET_ENV=LD_LIBRARY_PATH=$libraries CTS_TEST_WRAPPER=qemu-aarch64 \
    CTS_TEST_QUICK=1 CTS_TEST_PART=${CTS_TEST_PART:-1/16} CTS_TEST_NO_SCRIPTS=1 \
    "$root/tests/run" "$tree" resampler
}

check_install() {
  CTS_TEST_LOGS=$build/test-logs CTS_TEST_TIMEOUT=2400 \
    "$root/tests/run" "$root/tests/install"
}

# run_check NAME FOLDER: reports in one piece, and leaves NAME.passed if it did.
run_check() {
  echo "check: $1" >"$2/$1"
  if ("check_$1") >>"$2/$1" 2>&1; then
    touch "$2/$1.passed"
  fi
  cat "$2/$1"
}

dev_check() {
  local checks=("$@") name logs failed=()
  [ $# -gt 0 ] || checks=("${all_checks[@]}")
  for name in "${checks[@]}"; do
    [[ " ${all_checks[*]} " == *" $name "* ]] ||
      die "there is no check $name; there are: ${all_checks[*]}"
  done
  need_packages "${build_packages[@]}" "${test_packages[@]}" git:git xz-utils:xz

  # Two at a time, so that one builds while the other waits for its longest test.
  logs=$(mktemp -d)
  for name in "${checks[@]}"; do
    [ "$(jobs -rp | wc -l)" -lt 2 ] || wait -n
    run_check "$name" "$logs" &
  done
  wait
  for name in "${checks[@]}"; do
    [ -e "$logs/$name.passed" ] || failed+=("$name")
  done
  rm -r "$logs"
  [ ${#failed[@]} -eq 0 ] || die "check failed: ${failed[*]}"
}
