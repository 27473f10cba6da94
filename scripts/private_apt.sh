# shellcheck shell=bash
# Fetches Debian packages that are unpacked under .deps/, not installed. The system's apt state is not touched.

# private_apt TYPE SUITE APT_ARGUMENT...: runs apt-get on that one suite of the system's own Debian mirror.
# Downloads go to the current folder.
private_apt() {
  local state=$PWD/apt-state mirror
  # shellcheck disable=SC2016 # apt expands it
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Release: bookworm' 'Origin: Debian' | sed -n 1p)
  [[ -n $mirror ]] || die "this needs Debian 12 with its package lists; run apt-get update"
  mkdir -p "$state"/{lists/partial,parts}
  touch "$state/status"
  echo "$1 $mirror $2 main" >"$state/sources.list"
  local apt=(apt-get -qq -o Acquire::Retries=3 -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)"
    -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts="$state/parts"
    -o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status" -o Dir::Cache="$state")
  { "${apt[@]}" update && "${apt[@]}" "${@:3}"; } >&2 || die "could not fetch from Debian's $2: ${*:3}"
  rm -r "$state"
}

# unpack_from_testing FOLDER PACKAGE...: with all that they depend on, the C library and its loader included.
unpack_from_testing() (
  mkdir -p "$1/partial" && cd "$1" || exit
  private_apt deb forky --yes --download-only --no-install-recommends -o Dir::Cache::archives="$PWD" install "${@:2}"
  for package in *.deb; do dpkg-deb --extract "$package" . && rm "$package"; done
)
