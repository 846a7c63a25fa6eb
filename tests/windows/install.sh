#!/bin/sh
# Makes FOLDER hold a Windows CPython under Debian 12's Wine 8, with the rig's built wheel and all
# that its tests need. Needs micromamba and binutils. Only the wheel is made afresh on a second run.
#   install.sh PYTHON FOLDER        where PYTHON has pip and hatchling
set -eu
python=$1 root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$2" && cd "$2" && folder=$PWD

# numpy needs crealf, which Wine's ucrtbase lacks, so use Microsoft's, which comes with Python.
# With no winedbg, a crash ends instead of waiting in a dialogue.
cat >env.sh <<END
export WINEPREFIX="$folder/prefix" WINEDEBUG=-all LC_ALL=C.UTF-8 ALSOFT_DRIVERS=null
export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe=;ucrtbase=n,b"
END
# Python dies at its start ("Invalid handle") if a standard stream is a Unix file, so give it pipes.
cat >wine <<END
#!/bin/bash
. "$folder/env.sh"
set -o pipefail
{ wine "\$@" 2>&1 >&3 | cat >&2; } 3>&1 | cat
END
chmod +x wine
install() {
    "$python" -m pip install -q --no-compile --no-deps --upgrade --target py/Lib/site-packages \
        --platform win_amd64 --python-version 3.11 --only-binary=:all: --find-links dist "$@"
}

if [ "$(cat stamp 2>/dev/null)" != "$(cksum <"$root/requirements/dev.txt")" ]; then
    rm -rf py prefix dist
    # micromamba puts pip in lib/, which would clash with Lib/ under Wine.
    MAMBA_ROOT_PREFIX=$folder/mamba micromamba create -qy -p "$folder/py" --platform win-64 -c conda-forge python=3.11
    rm -rf py/lib mamba

    # pip reads markers for this system, so choose the locked Windows packages here.
    "$python" - "$root/requirements/dev.txt" >locked.txt <<'END'
import sys
from packaging.requirements import Requirement
windows = {"sys_platform": "win32", "os_name": "nt", "platform_system": "Windows", "platform_machine": "AMD64",
           "python_version": "3.11", "python_full_version": "3.11.9"}
for line in open(sys.argv[1]):
    if line[0].isalpha():
        wanted = Requirement(line.rstrip("\\\n"))
        if not wanted.marker or wanted.marker.evaluate(windows):
            print(f"{wanted.name}{wanted.specifier}")
END
    "$python" -m pip wheel -q --no-deps -w dist "$(grep ^font-roboto locked.txt)" # it has no wheel
    install -r locked.txt

    . ./env.sh
    DISPLAY='' wineboot -i </dev/null >/dev/null 2>&1
    wineserver -w
    # pydantic-core needs ProcessPrng, from a DLL that Wine 8 lacks. Forward it to RtlGenRandom.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >prng.def
    ld -m i386pep --shared -e 0 -o prefix/drive_c/windows/system32/bcryptprimitives.dll prng.def
    cksum <"$root/requirements/dev.txt" >stamp
fi

rm -f dist/apex_rig-*
"$python" -m pip wheel -q --no-deps --no-build-isolation -w dist "$root"
install dist/apex_rig-*.whl
