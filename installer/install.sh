#!/bin/sh
# Installs or removes Signalbox on Linux and macOS. It never touches the data directory.
set -eu

usage() {
  cat <<'END'
Usage: install.sh [FROM]       Install from a release's address or folder; by default, this script's
       install.sh --uninstall  Remove the app, and keep your chats, tasks and settings
END
}

fail() {
  printf 'error: %s\n' "$1" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif has sudo; then
    sudo "$@"
  else
    fail "this needs root, and sudo is missing. Run the script as root."
  fi
}

fetch() {
  case $from in
  http://* | https://*)
    if has curl; then
      curl --fail --silent --show-error --location --output "$scratch/$1" "$from/$1"
    else
      wget --quiet --output-document "$scratch/$1" "$from/$1"
    fi
    ;;
  *) cp -- "$from/$1" "$scratch/$1" ;;
  esac || fail "could not get $1 from $from. Give the address or folder of a release."
}

verify() {
  expected=$(tr -d '\r' <"$scratch/SHA256SUMS" | awk -v name="$1" '$2 == name || $2 == "*" name { print tolower($1) }')
  [ -n "$expected" ] || fail "SHA256SUMS does not list $1. Nothing was installed."
  if has sha256sum; then found=$(sha256sum <"$scratch/$1"); else found=$(shasum -a 256 <"$scratch/$1"); fi
  [ "${found%% *}" = "$expected" ] ||
    fail "$1 does not match its checksum. Nothing was installed; download it again."
}

case $(uname -m) in
arm64 | aarch64) processor=aarch64 ;;
*) processor=$(uname -m) ;;
esac

if [ "$(uname -s)" = Darwin ]; then
  kind=dmg file=signalbox-macos-$processor.dmg
elif has apt-get; then
  kind=apt file=signalbox-linux-$processor.deb
elif has dnf; then
  kind=dnf file=signalbox-linux-$processor.rpm
elif has zypper; then
  kind=zypper file=signalbox-linux-$processor.rpm
else
  kind=appimage file=signalbox-linux-$processor.AppImage
fi

app=/Applications/Signalbox.app
link=/usr/local/bin/signalbox
image=${HOME:-}/.local/bin/signalbox-desktop

install_app() {
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  # apt reads a package as a user of its own.
  chmod 755 "$scratch"
  fetch SHA256SUMS
  fetch "$file"
  verify "$file"
  case $kind in
  apt) as_root apt-get install --yes --reinstall "$scratch/$file" ;;
  dnf) as_root dnf install --assumeyes "$scratch/$file" ;;
  zypper) as_root zypper --non-interactive install --allow-unsigned-rpm "$scratch/$file" ;;
  appimage)
    mkdir -p "${image%/*}"
    install -m 755 "$scratch/$file" "$image"
    echo "Signalbox is installed as $image."
    return
    ;;
  dmg)
    hdiutil attach -quiet -nobrowse -readonly -mountpoint "$scratch/disk" "$scratch/$file"
    ditto "$scratch/disk/Signalbox.app" "$scratch/Signalbox.app"
    hdiutil detach -quiet "$scratch/disk"
    as_root rm -rf "$app"
    as_root mv "$scratch/Signalbox.app" "$app"
    as_root mkdir -p "${link%/*}"
    as_root ln -sf "$app/Contents/MacOS/signalbox" "$link"
    ;;
  esac
  echo "Signalbox is installed. In a repository, run: signalbox ."
}

uninstall_app() {
  case $kind in
  apt) as_root apt-get remove --yes signalbox ;;
  dnf) as_root dnf remove --assumeyes signalbox ;;
  zypper) as_root zypper --non-interactive remove signalbox ;;
  appimage) rm -f "$image" ;;
  dmg)
    as_root rm -rf "$app"
    [ "$(readlink "$link")" != "$app/Contents/MacOS/signalbox" ] || as_root rm "$link"
    ;;
  esac
  echo "Signalbox is removed. Your data is still in ${SIGNALBOX_HOME:-~/.signalbox}."
}

case $#:${1:-} in
1:--uninstall) uninstall_app ;;
1:--help | 1:-h) usage ;;
0: | 1:[!-]*)
  from=${1:-$(dirname "$0")}
  from=${from%/}
  install_app
  ;;
*)
  usage >&2
  exit 2
  ;;
esac
