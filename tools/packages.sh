# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2034
# Part of ./dev: what each command needs, and how to get it.

# PACKAGE:COMMAND is not needed where COMMAND came from somewhere else.
build_packages=(gcc:cc g++:c++ libc6-dev meson:meson ninja-build:ninja
  pkg-config:pkg-config libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev
  rapidjson-dev libyaml-dev libarchive-dev)
demo_packages=(gstreamer1.0-tools gstreamer1.0-plugins-base
  gstreamer1.0-plugins-good gstreamer1.0-plugins-bad gstreamer1.0-libav
  gstreamer1.0-x fonts-dejavu-core)
test_packages=(gstreamer1.0-tools gstreamer1.0-plugins-base
  gstreamer1.0-plugins-good gstreamer1.0-plugins-bad libzimg-dev python3-gi gir1.2-gstreamer-1.0
  python3-opencv python3-numpy python3-pil ffmpeg:ffmpeg locales gstreamer1.0-x
  fonts-dejavu-core)
# Real photographs, which the tests read where they are installed.
sample_packages=(opencv-doc python3-imageio)
picture_packages=(gstreamer1.0-tools gstreamer1.0-plugins-base
  gstreamer1.0-plugins-good gstreamer1.0-plugins-bad python3-pil python3-numpy fonts-dejavu-core)
bench_packages=(gstreamer1.0-plugins-base libzimg-dev python3-opencv)

have() {
  command -v "$1" >/dev/null
}

have_nvcc() {
  have nvcc || have /usr/local/cuda/bin/nvcc
}

if have_nvcc; then
  # gstreamer-cuda's headers include GL's. The plugins are its elements.
  build_packages+=(libgstreamer-plugins-bad1.0-dev libgl-dev)
  bench_packages+=(gstreamer1.0-plugins-bad)
fi

installed_packages=false
apt_updated=false

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q
    -o DPkg::Lock::Timeout=300 "$@")
  if [ "$(id -u)" -eq 0 ]; then
    "${command[@]}" >&2
  elif have sudo; then
    sudo "${command[@]}" >&2
  else
    die "there is no sudo here; as root, run: apt-get $*"
  fi
}

apt_update() {
  # One dead source fails the update, though the rest may be all that we need.
  $apt_updated || apt_get update || true
  apt_updated=true
}

is_installed() {
  dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# Refuses a release whose GStreamer is too old, before anything is installed.
check_gstreamer() {
  local offered least=1.22
  pkg-config --atleast-version=$least gstreamer-1.0 2>/dev/null && return
  offered=$(LC_ALL=C apt-cache policy libgstreamer1.0-dev | sed -n 's/^ *Candidate: \([0-9].*\)/\1/p')
  if [ -n "$offered" ] && dpkg --compare-versions "$offered" lt $least; then
    die "this system has GStreamer $offered, and $least is needed:" \
      "use Debian 12, Ubuntu 24.04 or a later release"
  fi
}

need_packages() {
  local entry missing=()
  if ! have apt-get; then
    echo "dev: this is not Debian or Ubuntu, so nothing is installed for you." \
      "It needs the equivalents of: ${*%%:*}" >&2
    return
  fi
  for entry in "$@"; do
    if [[ $entry == *:* ]] && have "${entry#*:}"; then
      continue
    fi
    is_installed "${entry%%:*}" || missing+=("${entry%%:*}")
  done
  check_gstreamer
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "dev: installing ${missing[*]}" >&2
  [ "$(id -u)" -eq 0 ] || have sudo ||
    die "there is no sudo here; as root, run: apt-get install ${missing[*]}"
  apt_update
  # Before the update, a new system knows of no packages.
  check_gstreamer
  apt_get install -y --no-install-recommends "${missing[@]}" ||
    die "could not install ${missing[*]}"
  installed_packages=true
}

# need_tool PACKAGE PROGRAM CONDA_SPEC PIP_SPEC
# For tools that only some releases package. Sets `tool` to what to run: the
# command PACKAGE where apt has it, and otherwise PROGRAM from a private copy.
need_tool() {
  local package=$1 program=$2 conda_spec=$3 pip_spec=$4
  # Outside the build folder, where GStreamer would scan it for plugins.
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cudatexscale/$package

  tool=$package
  have "$tool" && return
  tool=$prefix/bin/$program
  have "$tool" && return

  if have apt-get; then
    apt_update
    if apt-get -s install "$package" >/dev/null 2>&1; then
      need_packages "$package"
      tool=$package
      return
    fi
  fi
  echo "dev: installing $package into $prefix" >&2
  if have micromamba; then
    micromamba create -q -y -p "$prefix" -c conda-forge "$conda_spec" >&2
  else
    need_packages pipx:pipx
    PIPX_HOME=$prefix PIPX_BIN_DIR=$prefix/bin pipx install "$pip_spec" >&2
  fi || die "could not install $package"
}
