# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# Part of ./dev: the check command. Each check has a build tree of its own,
# beside the main one, where GStreamer will not come across its plugin.

all_checks=(asan tsan gst-1.28 install)

# PTX for the oldest GPU is the quickest to build, and runs on any.
quick_cuda=-Dcuda-archs=75-ptx

# build_variant NAME [OPTION...]: sets `tree`.
build_variant() {
  tree=$build-$1
  configure_in "$tree" -Dtests=enabled "${@:2}"
  quietly ninja -C "$tree" || die "the $1 build failed"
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
  build_variant asan $quick_cuda -Db_sanitize=address,undefined -Db_lundef=false -Doptimization=1
  local status=0
  export ASAN_OPTIONS=allocator_may_return_null=1
  export LSAN_OPTIONS=suppressions=$root/tests/leaks.supp:print_suppressions=0
  export UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1
  run_instrumented || status=1
  # GStreamer leaks the tracer's own factory, so the two detectors take turns.
  ASAN_OPTIONS+=:detect_leaks=0 GST_TRACERS=leaks run_instrumented element stress || status=1
  return $status
}

check_tsan() {
  build_variant tsan -Dcuda=disabled -Db_sanitize=thread -Db_lundef=false -Doptimization=1
  TSAN_OPTIONS=suppressions=$root/tests/races.supp:allocator_may_return_null=1 \
    run_instrumented pool stress
}

check_gst-1.28() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cudatexscale/gstreamer-1.28
  if [ ! -f "$prefix/lib/pkgconfig/gstreamer-cuda-1.0.pc" ]; then
    if ! have micromamba; then
      echo "Skipped: GStreamer 1.28 comes from conda-forge, and there is no micromamba"
      return
    fi
    micromamba create -q -y -p "$prefix" -c conda-forge gstreamer=1.28 \
      gst-plugins-base=1.28 gst-plugins-good=1.28 gst-plugins-bad=1.28 \
      zlib expat >&2 ||
      die "could not install GStreamer 1.28"
  fi
  export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
  build_variant gst-1.28 $quick_cuda -Dwerror=true -Doptimization=1
  GST_PLUGIN_PATH=$tree "$root/tests/run" "$tree" element stress neighbours faults
}

check_install() {
  CTS_TEST_LOGS=$build/test-logs CTS_TEST_TIMEOUT=2400 \
    "$root/tests/run" "$root/tests/install"
}

dev_check() {
  local checks=("$@") name failed=()
  [ $# -gt 0 ] || checks=("${all_checks[@]}")
  for name in "${checks[@]}"; do
    [[ " ${all_checks[*]} " == *" $name "* ]] ||
      die "there is no check $name; there are: ${all_checks[*]}"
  done
  need_packages "${build_packages[@]}" "${test_packages[@]}" git:git xz-utils:xz

  for name in "${checks[@]}"; do
    echo "check: $name"
    ("check_$name") || failed+=("$name")
  done
  [ ${#failed[@]} -eq 0 ] || die "check failed: ${failed[*]}"
}
