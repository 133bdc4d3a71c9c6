# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# Part of ./dev: the lint command. Every check runs, whatever the others found.

# sources GLOB...: the project's files with such names, one a line.
sources() {
  local glob names=(-false)
  for glob in "$@"; do
    names+=(-o -name "$glob")
  done
  find cuda docs gst tests tools -type f \( "${names[@]}" \) | sort
}

lint_format() {
  need_tool clang-format-14 clang-format clang-format=14 clang-format==14.0.6
  sources '*.[ch]' '*.cpp' '*.cu' '*.cuh' | xargs -d '\n' "$tool" --dry-run --Werror
}

# A source and its header count as one module. tsort names any circle.
lint_imports() {
  grep -rHE '^#include "' cuda gst |
    sed -E 's,^(cuda|gst)/(.*)\.[a-z]+:#include "(.*)\.[a-z]+".*,\2 \3,' |
    tsort >/dev/null
}

lint_warnings() {
  # In subshells, since these two end the script when they fail.
  (compile) && (compile_demo -O2 -Wextra -Wno-unused-parameter -Werror)
}

is_compiled_in() {
  grep -qF "/$2\"" "$1/compile_commands.json"
}

# tidy_files TOOL [ARGUMENT...]: checks the files on standard input, in
# parallel, and prints each one's findings together.
tidy_files() {
  # shellcheck disable=SC2016
  xargs -r -d '\n' -P "$(nproc)" -I '{}' bash -c '
    output=$("$2" --quiet "$1" "${@:3}" 2>&1) && exit
    grep -v "warnings\? generated" <<<"$output"
    exit 1' tidy '{}' "$@"
}

# Each file is checked with the flags that build it. A second tree, configured
# but never built, has those of the files that stand in for CUDA or serve
# ThreadSanitizer.
lint_tidy() {
  local file flags status=0 no_cuda=$build/lint-no-cuda
  local main=() stand_ins=()
  need_tool clang-tidy-14 clang-tidy clang-tools=14 clang-tidy==14.0.6
  configure_in "$no_cuda" -Dcuda=disabled -Db_sanitize=thread -Db_lundef=false

  while read -r file; do
    if is_compiled_in "$build" "$file"; then
      main+=("$file")
    elif is_compiled_in "$no_cuda" "$file"; then
      stand_ins+=("$file")
    elif [ "$file" != tools/demo.c ]; then
      echo "not checked, since this machine does not build it: $file"
    fi
  done < <(sources '*.c' '*.cpp')

  local gcc_flags=--extra-arg=-Wno-unknown-warning-option
  printf '%s\n' "${main[@]}" |
    tidy_files "$tool" -p "$build" "$gcc_flags" || status=1
  if [ ${#stand_ins[@]} -gt 0 ]; then
    printf '%s\n' "${stand_ins[@]}" |
      tidy_files "$tool" -p "$no_cuda" "$gcc_flags" || status=1
  fi
  read -ra flags < <(pkg-config --cflags "${demo_modules[@]}")
  tidy_files "$tool" -- "${flags[@]/#-I/-isystem}" <<<tools/demo.c || status=1
  return $status
}

lint_shell() {
  {
    sources '*.sh'
    grep -rlIE '^#!.*\b(ba)?sh$' dev .ci tests tools
  } | sort -u | xargs -d '\n' shellcheck --external-sources
}

lint_python() {
  local files status=0
  mapfile -t files < <(sources '*.py')
  [ ${#files[@]} -gt 0 ] || return 0

  need_tool ruff ruff ruff ruff
  "$tool" check --quiet "${files[@]}" || status=1
  "$tool" format --quiet --diff "${files[@]}" || status=1
  need_packages mypy:mypy
  mypy --disallow-untyped-defs --ignore-missing-imports "${files[@]}" || status=1
  return $status
}

dev_lint() {
  local check failed=()
  [ $# -eq 0 ] || die "lint takes no arguments"
  need_packages "${build_packages[@]}" "${test_packages[@]}" shellcheck:shellcheck
  configure -Dtests=enabled -Dwerror=true
  cd "$root" || return

  for check in format imports shell python warnings tidy; do
    echo "lint: $check"
    "lint_$check" || failed+=("$check")
  done
  [ ${#failed[@]} -eq 0 ] || die "lint failed: ${failed[*]}"
  echo "lint: clean"
}
