# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# Part of ./dev: the package command.

package_name=gstreamer1.0-cudatexscale

# package_depends PLUGIN SCRATCH
package_depends() {
  local depends minor
  mkdir "$2/debian"
  touch "$2/debian/control"
  depends=$(cd "$2" && dpkg-shlibdeps -O "$1") ||
    die "the plugin needs a library that no installed package provides"
  echo -n "${depends#shlibs:Depends=}"

  # GStreamer's CUDA library changes its ABI with each minor version.
  if [[ $depends =~ (libgstreamer-plugins-bad[^ ,]*) ]]; then
    minor=$(pkg-config --modversion gstreamer-1.0 | cut -d . -f 2)
    echo -n ", ${BASH_REMATCH[1]} (<< 1.$((minor + 1)))"
  fi
}

# package_stage FOLDER SCRATCH: fills the folder with the package's files.
package_stage() {
  local plugin docs=$1/usr/share/doc/$package_name
  plugin=$1$(pkg-config --variable=pluginsdir gstreamer-1.0)/libgstcudatexscale.so

  quietly meson install -C "$tree" --no-rebuild --strip --destdir "$2/installed" ||
    die "could not stage the plugin"
  install -D -m 644 "$(find "$2/installed" -name libgstcudatexscale.so)" "$plugin"
  install -d "$docs" "$1/DEBIAN"
  cp -r "$root/README.md" "$root/docs" "$docs"
  rm "$docs/docs/examples/meson.build"
  cat >"$docs/copyright" <<END
cudatexscale is under the GNU Lesser General Public License, version 2.1 or
later: see /usr/share/common-licenses/LGPL-2.1.

A build with the GPU back end contains NVIDIA's CUDA runtime, linked statically,
which is under the CUDA Toolkit's licence.
END
  ln -s /usr/share/common-licenses/LGPL-2.1 "$docs/COPYING"
  chmod -R u+w,go-w,a+rX "$1"
  echo "$plugin"
}

dev_package() (
  local scratch plugin version architecture depends file
  [ $# -eq 0 ] || die "package takes no arguments"
  have dpkg-deb || die "package builds a .deb, and this is not Debian or Ubuntu"
  need_packages "${build_packages[@]}" dpkg-dev
  # Other machines have other GPUs, so this tree has kernels for all.
  local tree=$build-package
  configure_in "$tree" -Dtests=disabled
  build=$tree compile

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  plugin=$(package_stage "$scratch/root" "$scratch") || exit
  depends=$(package_depends "$plugin" "$scratch") || exit
  version=$(sed -n "s/^  version: '\(.*\)',$/\1/p" "$root/meson.build")
  architecture=$(dpkg --print-architecture)
  cat >"$scratch/root/DEBIAN/control" <<END
Package: $package_name
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The cudatexscale project} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk "$scratch/root" | cut -f 1)
Depends: $depends
Recommends: gstreamer1.0-tools, gstreamer1.0-plugins-base
Section: video
Priority: optional
Description: GStreamer element that crops, scales, warps and converts video
 It does so in one anti-aliased pass: on an NVIDIA GPU where the build and the
 machine allow, and otherwise on the CPU.
END
  mkdir -p "$build"
  file=$build/${package_name}_${version}_$architecture.deb
  quietly dpkg-deb --root-owner-group --build "$scratch/root" "$file" ||
    die "could not build the package"
  echo "$file"
)
