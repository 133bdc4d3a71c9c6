# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# Part of ./dev: building into $build. All but package and check share that tree.

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  echo "$output" >&2
  return 1
}

# configure_in FOLDER [OPTION...]
configure_in() {
  local folder=$1 options
  read -ra options <<<"${CTS_MESON_ARGS:-}"
  options+=("${@:2}")

  if [ ! -f "$folder/build.ninja" ]; then
    quietly meson setup "$folder" "$root" "${options[@]}"
  elif $installed_packages || [ ${#options[@]} -gt 0 ]; then
    # Some Mesons leave Ninja to configure once more, and it would do so aloud.
    quietly meson setup --reconfigure "$folder" "$root" "${options[@]}" &&
      quietly ninja -C "$folder" build.ninja
  fi || die "could not configure $folder"
}

# A new tree has kernels for this machine only, which is several times quicker.
configure() {
  local CTS_MESON_ARGS=${CTS_MESON_ARGS:-}
  [ -f "$build/build.ninja" ] || CTS_MESON_ARGS="-Dcuda-archs=native $CTS_MESON_ARGS"
  configure_in "$build" "$@"
}

# compile [TARGET...]
compile() {
  ninja -C "$build" "$@" >&2 || die "the build failed"
  # A test that was renamed or removed must not run from its old binary.
  quietly ninja -C "$build" -t cleandead
}

# The demo is an application like any other: it knows only GStreamer.
demo_modules=(gstreamer-app-1.0 gstreamer-video-1.0)

# compile_demo [FLAG...]
compile_demo() {
  local flags
  read -ra flags < <(pkg-config --cflags --libs "${demo_modules[@]}")
  cc -Wall "$@" "$root/tools/demo.c" -o "$build/cts-demo" "${flags[@]}" ||
    die "the demo did not build"
}

plugin_path() {
  echo "$build${GST_PLUGIN_PATH:+:$GST_PLUGIN_PATH}"
}

run_with_plugin() {
  GST_PLUGIN_PATH=$(plugin_path) \
    GST_REGISTRY=${GST_REGISTRY:-$build/registry.bin} "$@"
}
