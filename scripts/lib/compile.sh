# Machine code takes half the CPU and memory of the JIT's, and 70 MiB less on disk. Skills are code from disk.
AOT=(--aot --aot-allow-code-from-disk --no-compile-function-source)

# compile OUT BUN… [-- FLAG…]   In the project's root, with `bun` on the PATH. BUN… is the command that runs the compiler.
compile() {
  local out=$1 compiler=() said
  shift
  while [ $# -gt 0 ] && [ "$1" != -- ]; do compiler+=("$1") && shift; done
  # The order puts the functions that a daemon runs side by side, so that fewer pages of the binary are resident.
  [ $# -gt 0 ] && shift || set -- "${AOT[@]}" --aot-order="$(dirname "${BASH_SOURCE[0]}")/functions.order"

  # The page's files get an ending that the bundler doesn't know, so that it embeds them as they are.
  mkdir -p dist/web
  bun build src/web/main.tsx --production --metafile=dist/web/bundled.json --outfile dist/web/app.js >/dev/null
  mv dist/web/app.js dist/web/app.js.asset
  bun build src/web/style.css --minify >dist/web/style.css.asset
  for file in index.html icon.svg; do cp "src/web/$file" "dist/web/$file.asset"; done

  # Splitting keeps a feature's code out of memory until it is imported.
  # `proper-lockfile` stays out: OPC UA only tries it for a folder of certificates that it is never given.
  # The binary must not take a .env or a bunfig.toml from whatever folder it is started in.
  said=$("${compiler[@]}" build --compile "$@" --splitting --format=esm --minify --keep-names --metafile=dist/bundled.json \
     --external proper-lockfile --no-compile-autoload-dotenv --no-compile-autoload-bunfig \
    --root src src/main.ts src/store/worker.ts --outfile "$out" 2>&1) || { echo "$said" >&2; return 1; }
}
