#!/bin/sh
# Usage, as root: installer/try-deb.sh [FOLDER]
# Installs the .deb in FOLDER (by default target/installers) with apt, does the main job with it as
# `nobody` while the checkout is out of reach, and removes it again.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
release=$(cd "${1:-$checkout/target/installers}" && pwd)
if [ "$(id -u)" != 0 ] || [ -e /usr/bin/signalbox ]; then
  echo "error: run this as root, on a machine where Signalbox is not installed." >&2
  exit 1
fi

stage=$(mktemp -d)
chmod 755 "$stage"
mkdir -p "$stage/bin" "$stage/ui/node_modules"
cp -r "$checkout/ui/e2e" "$checkout/ui/package.json" "$stage/ui"
# Vite writes into the nearest node_modules, and the real one is lent read-only.
mkdir -p "$stage/ui/e2e/node_modules"
for profile in debug release; do
  [ ! -e "$checkout/target/$profile/scripted-model" ] || model=$checkout/target/$profile/scripted-model
done
cp "${model:?run cargo xtask bundle first}" "$stage/bin"
ln -s /usr/bin/signalbox /usr/bin/signalbox-desktop "$stage/bin"
chown -hR nobody "$stage"

sh "$release/install.sh"
trap 'sh "$release/install.sh" --uninstall; rm -rf "$stage"' EXIT

# The mounts exist only for these tests.
# shellcheck disable=SC2016
unshare --mount sh -euc '
  mount --bind -o ro "$1/ui/node_modules" "$2/ui/node_modules"
  mount -t tmpfs -o mode=000 none "$1"
  cd "$2/ui"
  exec setpriv --reuid=nobody --regid=nogroup --clear-groups \
    env -i PATH="$3:/usr/bin:/bin" HOME="$2" CHECKOUT="$1" SIGNALBOX_BIN_DIR="$2/bin" \
    node node_modules/vitest/vitest.mjs run --config e2e/vitest.config.ts --mode installed
' sh "$checkout" "$stage" "$(dirname "$(command -v node)")"
