# shellcheck shell=bash
# Installs whichever of the checks' programs are missing. Sourced by .ci/run.

golangci_lint_version=2.12.2
stripe_mock_version=0.208.0

# Not below /root: PostgreSQL runs as another user, who must reach its programs.
tools=${PAYONCE_CI_TOOLS:-/var/cache/payonce-ci}
postgres_15=/usr/lib/postgresql/15/bin
postgres_18=$tools/postgresql-18/bin
export PATH=$tools/bin:$PATH:/usr/local/go/bin:/usr/sbin

# from_debian PROGRAM PACKAGE
from_debian() {
  command -v "$1" >/dev/null && return
  [[ -n ${debian_updated:-} ]] || apt-get update -qq
  debian_updated=1
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2" >/dev/null
}

# from_conda_forge PROGRAM PACKAGE VERSION
from_conda_forge() {
  local prefix=$tools/$2-$3
  [[ -x $prefix/bin/$1 ]] || micromamba create -y -q -p "$prefix" -c conda-forge "$2=$3"
}

install_tools() {
  mkdir -p "$tools/bin"
  from_debian "$postgres_15/postgres" postgresql-15
  from_debian chromium chromium
  from_debian pgbouncer pgbouncer
  from_debian promtool prometheus
  from_debian systemd-analyze systemd
  from_debian node nodejs
  from_debian npm npm
  from_debian gcc build-essential # for the race detector

  from_conda_forge postgres postgresql 18
  from_conda_forge golangci-lint golangci-lint "$golangci_lint_version"
  ln -sf "$tools/golangci-lint-$golangci_lint_version/bin/golangci-lint" "$tools/bin/"
  GOBIN=$tools/bin go install "github.com/stripe/stripe-mock@v$stripe_mock_version"
}
