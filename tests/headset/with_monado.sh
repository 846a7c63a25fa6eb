#!/bin/sh
# Runs PYTHON with its arguments in a Debian 13 that has Monado, which Debian 12 lacks. That system
# is made in the cache folder (1.1 GB), and has no network. Needs root and debootstrap.
#   with_monado.sh PYTHON ARGUMENT...
set -eu
python=$1
system=$("$python" -c 'from rig.base import folders; print(folders.cache() / "monado")')

if [ ! -x "$system/usr/bin/monado-service" ]; then
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
    rm -rf "$system"
    debootstrap --variant=minbase trixie "$system" "$mirror"
    chroot "$system" apt-get install -y --no-install-recommends libgl1 libegl1 libopengl0 \
        libgl1-mesa-dri libglx-mesa0 mesa-vulkan-drivers libopenal1 xvfb xauth xdotool \
        libopenxr1-monado monado-service
fi

# Our own Python, its packages and the project are lent to it, each at its usual path.
lent=$("$python" - <<'END'
import os, sys, sysconfig
from rig.base import folders
own = [sys.base_prefix]
if sys.base_prefix == "/usr":
    own = [sysconfig.get_path("stdlib"), "/usr/bin/python3", os.path.realpath(sys.executable)]
packages = [path for path in sys.path if path.endswith("site-packages")]
print(*own, *packages, sys.prefix, os.getcwd(), folders.cache() / "compiled", sep="\n")
END
)
export system lent
exec unshare --mount --net sh -euc '
    printf "%s\n" /proc /dev /sys "$lent" | while read -r path; do
        if [ -d "$path" ]; then mkdir -p "$system$path"; else touch "$system$path"; fi
        mount --rbind "$path" "$system$path"
    done
    exec chroot "$system" env --chdir="$PWD" "$@"
' sh "$@"
