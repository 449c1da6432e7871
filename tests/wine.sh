#!/usr/bin/env bash
# Runs a Windows Python under Wine, with this checkout installed. The first run sets it up in build/wine.
# Usage: tests/wine.sh -m pytest tests/run
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
home=${WINE_HOME:-$project/build/wine}
python=$home/python
packages=$python/Lib/site-packages

# With the mount manager, each look at a file would wait for one more process.
export WINEPREFIX=$home/prefix WINEDEBUG=-all LANG=C.UTF-8 WINEDLLOVERRIDES='mscoree=;mshtml=;mountmgr.sys=d'
unset PYTHONDONTWRITEBYTECODE  # compiling every library anew would double the time

make_python() {
    rm -rf "$home"
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --always-copy --prefix "$python" --platform win-64 \
        --override-channels --channel conda-forge python=3.12 pip
    rm -rf "${python:?}/lib"  # Windows would take it for Lib
    wine wineboot --init
    wine winecfg -v win10

    # What Wine 8 lacks: a library that Rust wheels need, a call that importing h5py reaches, and CopyFile2.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$home/random.def"
    ld -m i386pep --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$home/random.def"
    rm "$python/DLLs/_wmi.pyd"
    sed -i 's/hasattr(_winapi, "CopyFile2")/False/' "$python/Lib/shutil.py"
    # Dask waits for the clock to stand still between two ticks, as Windows's does and Wine's does not.
    printf 'import time\ntime.time = lambda fine=time.time: fine() * 64 // 1 / 64\n' >"$packages/sitecustomize.py"
    touch "$home/python-ready"
}

windows_python() {
    # numpy needs Microsoft's ucrtbase. Python does not start unless its three streams are pipes or the null device.
    WINEDLLOVERRIDES="$WINEDLLOVERRIDES;ucrtbase=n,b;winedbg.exe=d" \
        WINEPATH="Z:$python;Z:$python/Library/bin;Z:$python/Scripts" \
        wine "$python/python.exe" "$@" </dev/null 2>&1 | cat
}

install_packages() {
    "$project/.venv/bin/uv" pip install --quiet --link-mode copy --python-platform windows --python-version 3.12 \
        --target "$packages" --constraints "$project/constraints.txt" --requirements "$project/pyproject.toml" \
        --extra all editables hatchling hypothesis openpyxl pandas pip polars pybind11 pytest pytest-xdist xarray
    # Only a Windows pip writes verify.exe and gaugeblock.exe.
    windows_python -m pip --isolated install --quiet --no-index --no-deps --no-build-isolation --editable "Z:$project"
    touch "$home/packages-ready"
}

[ -e "$home/python-ready" ] || make_python
[ "$home/packages-ready" -nt "$project/pyproject.toml" ] || install_packages
windows_python "$@"
