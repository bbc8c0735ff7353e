# Sourced by the set-up scripts. apt_install fails quietly where there is no apt, or we are not root.
apt_install() {
    [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null || return 1
    echo "Installing $* with apt."
    apt-get update -qq || true # one stale source need not stop the rest
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@" >/dev/null
}
