# Sourced after setup.sh. package ARCH BINARY FOLDER   Makes the tarball and the .deb of a binary that has just been built.
VERSION=$(bun -p 'require("./package.json").version')

package() (
  local arch=$1 binary=$2 out=$3 name="hermes-edge-$VERSION-linux-$1" staging tree
  umask 022
  staging=$(mktemp -d)
  trap 'rm -rf "$staging"' EXIT
  tree="$staging/$name"
  put() { install -D -m "$1" "$2" "$tree/$3"; }

  put 755 "$binary" usr/bin/hermes-edge
  put 755 config/package/prepare usr/lib/hermes-edge/prepare
  for unit in config/systemd/hermes-edge*; do put 644 "$unit" "usr/lib/systemd/system/${unit##*/}"; done
  sed -e 's/^Description=.*/&, profile %i/' -e 's/^Exec.*/& --profile %i/' config/systemd/hermes-edge.service \
    >"$tree/usr/lib/systemd/system/hermes-edge@.service"
  put 644 config/package/sysusers.conf usr/lib/sysusers.d/hermes-edge.conf
  put 644 config/package/gpio.rules usr/lib/udev/rules.d/60-hermes-edge.rules
  for file in unconfigured.yaml config.schema.json; do put 644 "config/$file" "usr/share/hermes-edge/$file"; done
  put 644 config/completion/hermes-edge.bash usr/share/bash-completion/completions/hermes-edge
  put 644 config/completion/hermes-edge.zsh usr/share/zsh/vendor-completions/_hermes-edge
  put 644 LICENSE usr/share/doc/hermes-edge/copyright
  # The manual, and what it links to.
  for file in {README,CHANGELOG,CONTRIBUTING}.md docs/* languages/en.yaml config/{server-room.yaml,config.schema.json} \
    config/cookbook/*/{config.yaml,tests/*} config/{tasks,templates,grafana}/*; do
    put 644 "$file" "usr/share/doc/hermes-edge/$file"
  done
  bun scripts/lib/licences.ts >"$out/THIRD-PARTY-LICENSES.txt"
  put 644 "$out/THIRD-PARTY-LICENSES.txt" usr/share/doc/hermes-edge/THIRD-PARTY-LICENSES.txt

  put 755 config/package/install install
  for script in preinst postinst; do put 644 "config/package/$script" "$script"; done
  tar -C "$staging" --owner=0 --group=0 --sort=name -cf - "$name" | gzip -n "-${COMPRESSION:-6}" >"$out/$name.tar.gz"
  rm "$tree"/{install,preinst,postinst}

  for script in preinst postinst prerm; do put 755 "config/package/$script" "DEBIAN/$script"; done
  (cd "$tree" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
  cat >"$tree/DEBIAN/control" <<CONTROL
Package: hermes-edge
Version: $VERSION
Architecture: ${arch/x64/amd64}
Maintainer: The hermes-edge maintainers
Installed-Size: $(du -sk "$tree/usr" | cut -f1)
Depends: libc6 (>= 2.28), systemd
Section: admin
Priority: optional
Description: AI agent runtime for Raspberry Pis and industrial gateways
 Polls sensors, drives actuators and reacts to alarms with no network, and lets
 an operator talk to the plant through a small local model.
 .
 On amd64 it needs a processor with SSE4.2.
CONTROL
  dpkg-deb --root-owner-group -Zgzip "-z${COMPRESSION:-6}" --build "$tree" "$out/hermes-edge_${VERSION}_${arch/x64/amd64}.deb" >/dev/null
)
