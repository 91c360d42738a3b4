# shellcheck shell=bash
# What the other scripts need on Debian or Ubuntu. They source this from the checkout's root.
# Each function installs only what is missing, and says so first.

DEMO_PACKAGES=(
    ca-certificates curl gcc libc6-dev bubblewrap python3
    xvfb openbox mousepad xdotool dbus dconf-service dconf-gsettings-backend fonts-dejavu-core
)
TEST_PACKAGES=(
    "${DEMO_PACKAGES[@]}"
    dbus-x11 dconf-cli x11-utils sqlite3 gnumeric libreoffice-calc libreoffice-gtk3
    libreoffice-writer libreoffice-impress
    gpg gpgv gpg-agent apt-utils dpkg-dev bubblewrap openssl xz-utils
    python3 python3-venv shellcheck bsdutils gpgconf
    strace
    keyutils at-spi2-core featherpad ffmpeg python3-tk xclip x11-xkb-utils xkb-data
    chromium chromium-driver keepassxc gnome-text-editor tint2
)
AGENTENV=(agentenv-framework==0.9.1364 'agentenv-framework-protocol[computer]==0.1.379')
# The last two are for agentenv's reference driver, a benchmark's peer.
PYTHON_TOOLS=(ruff==0.17.8 mypy==2.5.0 mss==10.2.0 python-xlib==0.33)
VENV=$PWD/target/venv
HARBOR=harbor==0.26.0
HARBOR_TOOLS=$PWD/target/harbor
BASE_IMAGE=deskcap-test-base

say() { printf '\n==> %s\n' "$*" >&2; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "installing needs root, and there is no sudo. Install those packages, or run this as root."
    fi
}

need_packages() {
    command -v dpkg-query >/dev/null || fail "this script sets up Debian or Ubuntu. Elsewhere, install: $*"
    local name missing=()
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
    done
    # Without apt's lists a capture cannot tell where a package came from, and an export refuses it.
    if ((${#missing[@]})) || ! compgen -G '/var/lib/apt/lists/*_Packages*' >/dev/null; then
        say "Updating apt's package lists${missing[*]:+, and installing: ${missing[*]}}"
        as_root apt-get update -qq
    fi
    if ((${#missing[@]})); then
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
    fi
}

# Tried before the build, so that nobody waits for one that cannot be used.
need_sandbox() {
    bwrap --unshare-all --unshare-user --ro-bind / / --proc /proc --dev /dev true ||
        fail "the private desktop's sandbox cannot start here. \"The sandbox\" in docs/install.md has the remedies."
}

need_demo_packages() {
    need_packages "${DEMO_PACKAGES[@]}"
    need_sandbox
}

need_rust() {
    local wanted found own=${CARGO_HOME:-$HOME/.cargo}/bin
    wanted=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
    PATH=$PATH:$own
    found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) || true
    if [[ -n $found ]] && printf '%s\n' "$wanted" "$found" | sort -CV; then
        return
    fi
    if ! command -v rustup >/dev/null; then
        say "Installing rustup into ${own%/bin}; your shell's profile is not changed"
        curl --proto '=https' -fsSL https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
    fi
    export PATH=$own:$PATH RUSTUP_TOOLCHAIN=$wanted
    if ! rustup toolchain list | grep -q "^${wanted}[.-]"; then
        say "Installing Rust $wanted with rustup"
        rustup toolchain install "$wanted" --profile minimal --component rustfmt,clippy
    fi
}

# Sets DESKCAP to a binary's absolute path: the one that it names already, or a debug build.
need_deskcap() {
    if [[ -z ${DESKCAP:-} ]]; then
        need_rust
        say "Building deskcap"
        cargo build --locked --package deskcap
    fi
    DESKCAP=$(realpath "${DESKCAP:-${CARGO_TARGET_DIR:-target}/debug/deskcap}")
}

need_venv() {
    local wanted="${AGENTENV[*]} ${PYTHON_TOOLS[*]}"
    [[ $(cat "$VENV/installed" 2>/dev/null) == "$wanted" ]] && return
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        fail "the tests need Python 3.11 or later as python3, as Debian 12 and Ubuntu 24.04 have."
    say "Installing into $VENV with pip: $wanted"
    python3 -m venv "$VENV"
    # agentenv asks for 3.11.4, and Debian 12 has 3.11.2. Only agentenv itself is excused, not what it depends on.
    "$VENV/bin/pip" install -q --disable-pip-version-check --no-deps --ignore-requires-python "${AGENTENV[@]}"
    "$VENV/bin/pip" install -q --disable-pip-version-check "${AGENTENV[@]}" "${PYTHON_TOOLS[@]}"
    echo "$wanted" >"$VENV/installed"
}

need_test_tools() {
    need_packages "${TEST_PACKAGES[@]}"
    need_sandbox
    need_rust
    need_venv
}

has_new_python() { python3 -c 'import sys; sys.exit(sys.version_info < (3, 12))'; }

has_compose() { docker compose version &>/dev/null; }

# Prints why the container tests cannot run here, if they cannot.
container_obstacle() {
    if ! docker info &>/dev/null; then
        echo "no Docker engine answers"
    elif ! command -v micromamba >/dev/null && ! { has_new_python && has_compose; }; then
        echo "Harbor needs Python 3.12 and Docker's Compose plugin, and there is no micromamba to install them"
    fi
}

# Harbor in a Python environment of its own, and in docker/ a client configuration that finds Compose.
need_harbor() {
    [[ $(cat "$HARBOR_TOOLS/installed" 2>/dev/null) == "$HARBOR" ]] && return
    say "Installing into $HARBOR_TOOLS: $HARBOR"
    local python=python3 missing=() plugins=$HARBOR_TOOLS/docker/cli-plugins
    rm -rf "$HARBOR_TOOLS"
    mkdir -p "$plugins"
    if ! has_new_python; then
        missing+=(python=3.12)
        python=$HARBOR_TOOLS/conda/bin/python
    fi
    if ! has_compose; then
        missing+=(docker-compose=5.5.1)
        ln -s "$HARBOR_TOOLS/conda/bin/docker-compose" "$plugins/"
    elif [[ -e ${DOCKER_CONFIG:-$HOME/.docker}/cli-plugins/docker-compose ]]; then
        ln -s "${DOCKER_CONFIG:-$HOME/.docker}/cli-plugins/docker-compose" "$plugins/"
    fi
    if ((${#missing[@]})); then
        micromamba create -qy -p "$HARBOR_TOOLS/conda" --override-channels -c conda-forge "${missing[@]}"
    fi
    "$python" -m venv "$HARBOR_TOOLS/venv"
    "$HARBOR_TOOLS/venv/bin/pip" install -q --disable-pip-version-check --no-compile "$HARBOR"
    echo "$HARBOR" >"$HARBOR_TOOLS/installed"
}

need_base_image() { docker image inspect "$BASE_IMAGE" &>/dev/null || scripts/base-image "$BASE_IMAGE"; }

need_container_tools() {
    # Both mostly wait for downloads.
    need_base_image &
    local making=$!
    need_harbor
    wait "$making"
}
