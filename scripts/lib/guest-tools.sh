# Sourced by test-tools.sh: gets what test/support/guest.ts boots, which is Debian's arm64 kernel, busybox, libc, gpiod and netcat.

get_guest() {
  local packages="busybox-static libc6 gpiod netcat-openbsd libbsd0 libmd0" modules="virtio_pci virtio_console xhci-pci ftdi_sio" folder staging
  modules+=" virtio_blk ext4 crc32c_generic vfat nls_cp437 nls_ascii"
  unset TEST_GUEST
  apt_install qemu-system-arm cpio device-tree-compiler xz-utils || return
  # Named after this file's contents, so that a change here makes a new one.
  folder="$CACHE/guest-$(sha256sum <"${BASH_SOURCE[0]}" | cut -c1-12)"
  if [ ! -d "$folder" ]; then
    say "Downloading Debian's arm64 kernel, $packages (65 MB) with apt into $folder"
    staging=$(mktemp -d "$CACHE/staging.XXXXXX") || return
    # A shell of its own, since `set -e` has no effect in a function whose status is being tested.
    (cd "$staging" && bash -euo pipefail -s "$packages" "$modules" >&2) <<'SCRIPT' && mv -T "$staging/guest" "$folder"
mkdir -p lists/partial cache/archives/partial guest
touch status
# The machine's own sources, with a private state: nothing is installed, and its own lists stay as they are.
apt=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
  -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::status=$PWD/status" -o "Dir::Cache=$PWD/cache")
apt-get "${apt[@]}" update -qq </dev/null
kernel=$(apt-cache "${apt[@]}" depends linux-image-arm64 | awk '/Depends: linux-image/ { print $2 }')
packages="$1 $(apt-cache "${apt[@]}" depends gpiod | awk '/Depends: libgpiod/ { print $2 }')"
apt-get "${apt[@]}" download -qq "$kernel" $packages </dev/null

dpkg-deb -x "$kernel"_*.deb kernel
cp kernel/boot/vmlinuz-* guest/kernel
for package in $packages; do dpkg-deb -x "$package"_*.deb root; done
rm -rf root/usr/share root/usr/lib/*/gconv
for folder in bin lib; do [ -e "root/$folder" ] || ln -s "usr/$folder" "root/$folder"; done

into="root/lib/modules/${kernel#linux-image-}"
mkdir -p "$into"
add_module() {
  local file needed
  file=$(find kernel -name "${1//[-_]/[-_]}.ko*")
  if [ -z "$file" ]; then
    grep -q "/${1//[-_]/[-_]}.ko" "$(find kernel -name modules.builtin)"
    return
  fi
  xz -dcf "$file" >"$into/$1.ko"
  for needed in $(tr '\0,' '\n ' <"$into/$1.ko" | sed -n 's/^depends=//p'); do add_module "$needed"; done
}
for module in $2; do LC_ALL=C add_module "$module"; done
(cd root && find . | cpio --quiet -o -H newc -R 0:0) >guest/root.cpio
SCRIPT
    rm -rf "$staging"
    [ -d "$folder" ] || return
  fi
  scripts/build arm64 || return
  export TEST_GUEST="$folder"
}
