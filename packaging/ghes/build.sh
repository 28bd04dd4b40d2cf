#!/bin/sh
# Builds the pre-receive hook environment and script for GitHub Enterprise Server into a folder.
# The environment takes this machine's sh and git, so build on x86-64 Linux with git 2.39 or later.
set -eu

if [ $# -ne 1 ] || [ "$(uname -s)" != Linux ]; then
	echo "usage, on Linux: $0 OUTDIR" >&2
	exit 2
fi
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
out=$(cd "$1" && pwd)
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
umask 022

# add copies a program to a path in the environment, with the libraries that it loads.
add() {
	install -D "$1" "$root$2"
	for library in $(ldd "$1" | grep -o '/[^ ]*'); do
		install -D "$library" "$root$library"
	done
}

add /bin/sh /bin/sh
# The git on PATH may be a wrapper script; the one in git's own folder is the program.
add "$(git --exec-path)/git" /usr/bin/git
(cd "$here/../.." && CGO_ENABLED=0 go build -buildvcs=false -ldflags='-s -w' -o "$root/usr/bin/landbot-pre-receive" ./cmd/pre-receive)
mkdir "$root/dev" "$root/etc" "$root/proc" "$root/tmp"
chmod 755 "$root"
chmod 1777 "$root/tmp"

archive=$out/landbot-hook-environment-$(uname -m).tar.gz
tar -C "$root" --owner=0 --group=0 --numeric-owner -czf "$archive" .
install "$here/landbot-hook.sh" "$out/landbot-hook.sh"
printf '%s\n' "$archive" "$out/landbot-hook.sh"
