#!/bin/sh
# Installs the rig from its git URL, with its extras, and tests that outside the checkout: once with
# the lowest versions that pyproject.toml allows, and once with the newest Python and libraries.
#   versions.sh [lowest] [newest]
set -eu
root=$PWD folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
extras=can,cluster,fmu,gltf,gym,lsl,mdf,video,vr
[ $# != 0 ] || set -- lowest newest

for kind; do
    case $kind in
    lowest) python=python=3.11 resolution=lowest-direct ;;
    *) python=python resolution=highest ;;
    esac
    at=$folder/$kind
    micromamba create --quiet --yes --prefix "$at/env" --channel conda-forge "$python" uv
    install() { "$at/env/bin/uv" pip install --quiet --python "$at/env/bin/python" "$@"; }
    install --resolution $resolution --requirements pyproject.toml $(echo ",$extras" | sed 's/,/ --extra /g')
    install "apex-rig[$extras] @ git+file://$root" --group dev --group build
    cp -r tests examples config docs ./*.md pyproject.toml "$at"
    (
        cd "$at" && env/bin/rig doctor
        env/bin/python -m pytest @tests/quick.txt @tests/of_libraries.txt -p no:cacheprovider
    )
done
