# Sourced after setup.sh: gets the independent programs that the tests run against, and exports where they are.
# They are kept in a cache outside the checkout, so that a fresh clone doesn't download them again.
CACHE="${HERMES_EDGE_TEST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hermes-edge-tests}"
PYMODBUS_VERSION=3.11.4
OLLAMA_VERSION=0.24.0
LLAMA_CPP_VERSION=9222
JINJA_VERSION=3.1.6
REFERENCES=(simple-pid==2.0.1 astral==3.2 aiosmtpd==1.4.6 asyncua==2.2.0 bacpypes3==0.0.110)
MOSQUITTO_VERSION=2.0.20
MICROMAMBA_VERSION=2.9.0-0
# The smallest that serves: the 135M model of this family copies a point's old value into its write.
MODEL_SOURCE=HuggingFaceTB/SmolLM2-360M-Instruct
MODEL_NAME=smollm2-360m-test
# For a hub that refuses that one. It follows no instructions, so it tries Ollama, the grammar and the guards, and not the prompt.
STAND_IN_SOURCE=distilbert/distilgpt2
STAND_IN_NAME=distilgpt2-test
EMBEDDER_SOURCE=sentence-transformers/all-MiniLM-L6-v2
EMBEDDER_NAME=all-minilm-test
mkdir -p "$CACHE"

# conda_install FOLDER PACKAGE…
conda_install() {
  local folder=$1 mamba platform=linux-64
  shift
  mamba=$(command -v micromamba || echo "$CACHE/micromamba")
  if [ ! -x "$mamba" ]; then
    [ "$HOST_ARCH" = x64 ] || platform=linux-aarch64
    say "Installing micromamba $MICROMAMBA_VERSION into $CACHE"
    bun scripts/lib/download.ts "$mamba" \
      "https://github.com/mamba-org/micromamba-releases/releases/download/$MICROMAMBA_VERSION/micromamba-$platform" || return
    chmod +x "$mamba"
  fi
  say "Installing $* from conda-forge into $folder"
  rm -rf "$folder"
  "$mamba" create -y -q -r "$CACHE/mamba" -p "$folder" --override-channels -c conda-forge "$@" >&2
}

apt_update() {
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get -o DPkg::Lock::Timeout=300 update -qq >&2
}

# apt_install PACKAGE…   Installs those that are missing. Fails where there is no apt, or no right to use it.
apt_install() {
  local package missing=() as_root=()
  command -v apt-get >/dev/null || return
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  say "Installing ${missing[*]} with apt"
  apt_update &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get -o DPkg::Lock::Timeout=300 install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# optional WHAT FUNCTION   Outside CI, the tests that need something which can't be had are skipped.
optional() {
  "$2" && return
  [ -z "${CI:-}" ] || die "Couldn't get $1, and CI never skips the tests that need it."
  say "Couldn't get $1, so the tests that need it are SKIPPED."
}

get_pymodbus() {
  local folder="$CACHE/pymodbus-$PYMODBUS_VERSION"
  export TEST_PYTHON="$folder/bin/python"
  "$TEST_PYTHON" -c "import pymodbus, serial" 2>/dev/null && return
  say "Installing pymodbus $PYMODBUS_VERSION from PyPI into $folder"
  rm -rf "$folder"
  { python3 -c "import sys; sys.exit(sys.version_info < (3, 10))" && python3 -m venv "$folder"; } >/dev/null 2>&1 ||
    conda_install "$folder" python=3.12 pip || die "The tests need Python 3.10 or later, with venv."
  "$TEST_PYTHON" -m pip install -q "pymodbus[serial]==$PYMODBUS_VERSION" >&2
}

# Home Assistant's template language.
get_jinja() {
  export TEST_JINJA="$CACHE/jinja2-$JINJA_VERSION"
  [ -d "$TEST_JINJA/jinja2" ] || "$TEST_PYTHON" -m pip install -q --target "$TEST_JINJA" "jinja2==$JINJA_VERSION" >&2
}

# Independent implementations of a PID loop, of the sun's times, of a mail server, of OPC UA and of BACnet.
get_references() {
  export TEST_REFERENCES="$CACHE/references-$(echo "${REFERENCES[@]}" | cksum | cut -d' ' -f1)"
  [ -d "$TEST_REFERENCES/astral" ] || "$TEST_PYTHON" -m pip install -q --target "$TEST_REFERENCES" "${REFERENCES[@]}" >&2
}

get_ollama() {
  local folder="$CACHE/ollama-$OLLAMA_VERSION"
  OLLAMA="$folder/bin/ollama"
  [ -x "$OLLAMA" ] || conda_install "$folder" "ollama=$OLLAMA_VERSION=cpu*" || OLLAMA=$(command -v ollama)
}

# import_once KIND SOURCE NAME MEGABYTES
import_once() {
  [ ! -f "$TEST_OLLAMA_HOME/$3.imported" ] || return 0
  say "Downloading the model $2 ($4 MB) from huggingface.co into $CACHE"
  bun "scripts/lib/import-$1.ts" "$2" "$3" && touch "$TEST_OLLAMA_HOME/$3.imported"
}

get_model() {
  get_ollama || return
  export TEST_OLLAMA="$OLLAMA" TEST_OLLAMA_HOME="$CACHE/ollama-home"
  import_once embedder "$EMBEDDER_SOURCE" "$EMBEDDER_NAME" 90 || return
  export TEST_EMBEDDER="$EMBEDDER_NAME"
  import_once model "$MODEL_SOURCE" "$MODEL_NAME" 720 && export TEST_MODEL="$MODEL_NAME" && return
  say "$STAND_IN_SOURCE STANDS IN for $MODEL_SOURCE, so the tests say nothing of how well the prompt is followed."
  "$TEST_PYTHON" -m pip install -q gguf==0.19.0 safetensors==0.8.0 >&2 &&
    import_once model "$STAND_IN_SOURCE" "$STAND_IN_NAME" 350 &&
    export TEST_MODEL="$STAND_IN_NAME" TEST_MODEL_STANDS_IN=1
}

get_llama_cpp() {
  local folder="$CACHE/llama.cpp-$LLAMA_CPP_VERSION"
  [ -x "$folder/bin/llama-server" ] || conda_install "$folder" "llama.cpp=$LLAMA_CPP_VERSION=cpu*" || return
  export TEST_LLAMA_SERVER="$folder/bin/llama-server"
}

get_socat() {
  command -v socat >/dev/null || apt_install socat || { conda_install "$CACHE/socat" socat && PATH="$PATH:$CACHE/socat/bin"; }
}

# Not from apt, whose package would start a broker on the usual port.
get_mosquitto() {
  export TEST_MOSQUITTO="$CACHE/mosquitto-$MOSQUITTO_VERSION"
  [ -x "$TEST_MOSQUITTO/sbin/mosquitto" ] || conda_install "$TEST_MOSQUITTO" "mosquitto=$MOSQUITTO_VERSION" openssl
}

# apt_unpack PACKAGE PROGRAM   Unpacked and not installed, since the package would start a server on the usual port.
apt_unpack() {
  local folder="$CACHE/$1"
  [ ! -x "$folder/$2" ] || return 0
  command -v apt-get >/dev/null || return
  say "Unpacking Debian's $1 into $folder"
  mkdir -p "$folder"
  (cd "$folder" && { apt-get download -qq "$1" || { apt_update && apt-get download -qq "$1"; }; } &&
    dpkg -x "$1"_*.deb . && rm "$1"_*.deb) >&2
}

get_influxdb() {
  apt_unpack influxdb usr/bin/influxd && export TEST_INFLUXD="$CACHE/influxdb/usr/bin/influxd"
}

# The package of the clients brings the libraries that the agent needs.
get_snmpd() {
  apt_install snmp && apt_unpack snmpd usr/sbin/snmpd && export TEST_SNMPD="$CACHE/snmpd/usr/sbin/snmpd"
}

get_chromium() {
  command -v chromium >/dev/null || apt_install chromium fonts-dejavu-core || return
  TEST_CHROMIUM=$(command -v chromium) && export TEST_CHROMIUM
}

get_pymodbus
get_jinja
get_references
get_mosquitto || die "The tests need Mosquitto."
get_socat || die "The tests need socat."
apt_install dpkg fdisk e2fsprogs mtools zsh || say "Couldn't install fdisk, e2fsprogs, mtools and zsh, which some tests need."
PATH="$PATH:/usr/sbin:/sbin"
source scripts/lib/firmware-tools.sh
source scripts/lib/guest-tools.sh
unset TEST_SNMPD TEST_INFLUXD TEST_LLAMA_SERVER TEST_CHROMIUM TEST_MODEL TEST_MODEL_STANDS_IN TEST_EMBEDDER TEST_FIRMWARE TEST_GUEST
optional "the firmware's compilers and simavr" get_firmware_tools
optional "Chromium" get_chromium
optional "InfluxDB" get_influxdb
optional "snmpd" get_snmpd
optional "an arm64 guest" get_guest
optional "a real Ollama and model" get_model
optional "the server of llama.cpp" get_llama_cpp
