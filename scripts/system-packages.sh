#!/bin/sh
# Usage: system-packages.sh NEED...    where a need is python, postgresql, nginx, chromium, npm, git, make
# or phpcs.
# Installs what is missing on Debian and Ubuntu. Elsewhere it says what to install, and fails.
set -eu
cd "$(dirname "$0")/.."
PATH="$PWD/.tools/bin:$PATH:/usr/sbin"
POLICY=/usr/sbin/policy-rc.d

have() { command -v "$1" >/dev/null; }
fail() { printf '%s\n' "$@" >&2; exit 1; }
is_ubuntu() { grep -qsE '^ID(_LIKE)?=.*ubuntu' /etc/os-release; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

is_met() {
    case $1 in
    python) scripts/find-python.sh >/dev/null ;;
    postgresql)
        # The places where server/db/cluster.py looks.
        for initdb in /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb \
            /opt/homebrew/opt/postgresql@*/bin/initdb /usr/local/opt/postgresql@*/bin/initdb initdb; do
            have "$initdb" && return
        done
        return 1 ;;
    chromium) have chromium-headless-shell || have chromium ;;
    *) have "$1" ;;
    esac
}

# Usage: packages MANAGER NEED...
packages() {
    manager=$1
    shift
    for need; do
        case $manager:$need in
        apt:python) printf ' %s' "$(apt_python)" ;;
        apt:chromium) is_ubuntu || printf ' chromium-headless-shell' ;;
        apt:phpcs) printf ' php-codesniffer' ;;
        dnf:phpcs) printf ' php-pear-PHP-CodeSniffer' ;;
        brew:phpcs) printf ' php-code-sniffer' ;;
        dnf:python) printf ' python3.12' ;;
        dnf:postgresql) printf ' postgresql-server' ;;
        brew:postgresql) printf ' postgresql@17' ;;
        brew:npm) printf ' node' ;;
        *) printf ' %s' "$need" ;;
        esac
    done
}

apt_python() {
    # Ubuntu 22.04's own Python is 3.10.
    if grep -qs CODENAME=jammy /etc/os-release; then echo python3.11-venv; else echo python3-venv; fi
}

# Debian starts a server as soon as it is installed, nginx on port 80. We only want the programs.
apt_install() {
    [ "$(id -u)" = 0 ] || have sudo || fail "As root, run this and then try again:" "  apt-get install $*"
    echo "Installing $*"
    if [ ! -e $POLICY ]; then
        trap 'as_root rm -f $POLICY' EXIT
        trap 'exit 1' HUP INT TERM
        printf '#!/bin/sh\nexit 101\n' | as_root tee $POLICY >/dev/null
        as_root chmod 755 $POLICY
    fi
    as_root apt-get update -qq || true # one broken source must not stop us
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=120 "$@" >/dev/null
    for package; do
        case $package in nginx | postgresql) keep_from_booting "$package" ;; esac
    done
}

keep_from_booting() {
    if [ -d /run/systemd/system ] && as_root systemctl disable --quiet "$1"; then
        echo "The system's $1 service is left off. If you want it: systemctl enable --now $1"
    fi
}

# Ubuntu's Chromium is a snap, which cannot be installed in a container or see the tests' /tmp.
playwright_chromium() {
    echo "Installing Playwright's build of Chromium"
    .venv/bin/playwright install --with-deps --no-shell chromium
    mkdir -p .tools/bin
    ln -sf "$(.venv/bin/python -c 'from playwright.sync_api import sync_playwright
with sync_playwright() as playwright: print(playwright.chromium.executable_path)')" .tools/bin/chromium
}

missing=
for need; do is_met "$need" || missing="$missing $need"; done
[ -n "$missing" ] || exit 0

# shellcheck disable=SC2086 # the lists are split into words on purpose
{
    have apt-get || fail "Missing:$missing. Install them and try again, for example with" \
        "  dnf install$(packages dnf $missing)" "  brew install$(packages brew $missing)"
    wanted=$(packages apt $missing)
    [ -z "$wanted" ] || apt_install $wanted
}
for need in $missing; do
    if [ "$need" = chromium ] && is_ubuntu; then playwright_chromium; fi
    if [ "$need" = python ] && ! is_met python; then
        fail "This system's Python is older than 3.11. Install a newer one, and set PYTHON to it."
    fi
done
