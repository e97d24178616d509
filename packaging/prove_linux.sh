#!/usr/bin/env bash
# Tries the Debian package and the portable archive in a clean minimal Debian, as an ordinary user.
# Usage, as root and with a DISPLAY that asks for no password, such as that of Xvfb -noreset
# (which otherwise restarts between clients, and turns away any that comes just then):
#     prove_linux.sh PACKAGE.deb ARCHIVE.tar.xz
# shellcheck disable=SC2016 # The user's shell expands those.
set -euo pipefail
package=$(realpath "$1") archive=$(realpath "$2")
: "${DISPLAY:?Start Xvfb, and set DISPLAY.}"
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# The mounts are private to each command, and go with it.
inside() {
    unshare --mount sh -ec 'mount -t proc proc "$0/proc"; mount -t tmpfs shm "$0/dev/shm"
        exec chroot "$0" "$@"' "$root" env -i PATH=/usr/sbin:/usr/bin DISPLAY="$DISPLAY" "$@"
}
as_user() { inside setpriv --reuid=student --regid=student --clear-groups \
    env -C /home/student HOME=/home/student PATH=/home/student/.local/bin:/usr/bin sh -ec "$1"; }
apt_get() { inside DEBIAN_FRONTEND=noninteractive apt-get -qq -y -o Dpkg::Use-Pty=0 "$@" >/dev/null; }
users_files() { (cd "$root/home/student" && find mine* -type f -exec sha256sum {} + | sort); }

# From the command to a visible window that shows the project, five times.
time_the_window() {
    local began window
    for _ in 1 2 3 4 5; do
        began=$(date +%s%N)
        as_user "echo \$\$ >pid; exec $1" &
        for _ in $(seq 1000); do
            window=$(xdotool search --onlyvisible --name '^mine.* - ACT-R Workbench') && break
            sleep 0.02
        done
        echo -n "$((($(date +%s%N) - began) / 1000000)) ms  "
        kill "$(cat "$root/home/student/pid")"
        wait $! 2>/dev/null || true
        test "$window"
    done 2>/dev/null
    echo
}

echo "== A minimal system"
debootstrap --variant=minbase bookworm "$root" >/dev/null
inside useradd --create-home student

echo "== The package"
cp "$package" "$root/tmp/program.deb"
apt_get install --no-install-recommends /tmp/program.deb
test ! -e "$root/usr/bin/python3"
as_user 'workbench self-test' | tee /dev/stderr | grep 'engine .* compiled;' >/dev/null
as_user 'workbench new mine && workbench train mine.actrproj --episodes 20' >/dev/null
as_user 'workbench-python -c "import workbench, distributed; workbench.train"'
before=$(users_files)
time_the_window 'workbench mine.actrproj'

echo "== The self-test must fail without a part"
torch=$(echo "$root"/opt/actr-workbench/python/lib/python3.*/site-packages/torch/lib/libtorch_cpu.so)
rm "$torch"
as_user '! workbench self-test >result && grep "^Failed: neural agent" result'

echo "== Upgrading and removing"
apt_get install --reinstall /tmp/program.deb
test -e "$torch"
apt_get install desktop-file-utils shared-mime-info
inside desktop-file-validate /usr/share/applications/actr-workbench.desktop
inside grep 'x-actr-project:\*.actrproj' /usr/share/mime/globs2
inside grep 'x-actr-project=actr-workbench' /usr/share/applications/mimeinfo.cache
apt_get purge actr-workbench
test ! -e "$root/opt/actr-workbench"
test ! -L "$root/usr/bin/workbench"

echo "== The archive, with the system libraries that the package left"
as_user 'mkdir "My Programs"'
tar --extract --file "$archive" --directory "$root/home/student/My Programs"
inside chown -R student: /home/student
as_user '"My Programs"/*/add-to-desktop && workbench self-test'
entry=$root/home/student/.local/share/applications/actr-workbench.desktop
time_the_window "$(sed -n 's/%f/mine.actrproj/; s/^Exec=//p' "$entry")"
as_user '"My Programs"/*/add-to-desktop --remove && ! command -v workbench'
test ! -e "$entry"

test "$(users_files)" = "$before"
echo "Both hold, and the user's files are as they were."
