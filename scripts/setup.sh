# shellcheck shell=bash
# The set-up that the other scripts share. Source it from the project's root.

# shellcheck disable=SC2034
build_packages=(
  g++ cmake ninja-build pkg-config
  libsimgrid-dev libpmem2-dev libyaml-cpp-dev libboost-program-options-dev libboost-context-dev
  libfmt-dev nlohmann-json3-dev libxxhash-dev libnuma-dev zlib1g-dev libgtest-dev libgmock-dev gnuplot-nox
)

# Installs those of the named packages that are missing.
install_packages() {
  local wanted=("$@") missing=() as_root=() package
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. If the build fails, install its equivalents of: ${wanted[*]}" >&2
    return
  fi
  for package in "${wanted[@]}"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  # One unreachable package source fails the update, but need not stop the installation.
  "${as_root[@]}" apt-get update -qq || true
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "${missing[@]}"; then
    echo "Could not install the packages. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# build PRESET TARGET...
build() {
  local preset=$1
  shift
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" --target "$@"
}
