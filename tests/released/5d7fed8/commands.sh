#!/usr/bin/env bash
# Usage: commands.sh PROGRAMS [cuda] [npp], where the words say what the programs in that folder were built with.
set -eu
sources=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH=$(cd "$1" && pwd):$PATH
features=" ${*:2} "
backend=$OSGCUDA_BACKEND
unset DISPLAY OSGCUDA_UPDATE

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -R "$sources"/. .
chmod -R u+w .

fail() {
    echo "commands.sh:${BASH_LINENO[-2]}: $*"
    exit 1
}

# exits STATUS COMMAND...
exits() {
    local status=0
    "${@:2}" >log 2>&1 || status=$?
    [[ $status == "$1" ]] || fail "${*:2} gave status $status, not $1:"$'\n'"$(cat log)"
}

printed() {
    grep -q "$1" log || fail "the last command did not print $1"
}

# holds FILE TYPE NUMBERS: all that follows the header of a .npy, as od's TYPE.
holds() {
    local numbers
    numbers=$(od -An -v -t"$2" -j$((10 + $(od -An -tu2 -j8 -N2 "$1"))) "$1" | xargs)
    [[ $numbers == "$3" ]] || fail "$1 holds $numbers, not $3:"$'\n'"$(cat log)"
}

if [[ $backend != cpu ]] && ! osgcuda doctor >log 2>&1; then
    [[ ${OSGCUDA_REQUIRE_GPU:-} != 1 ]] || fail "$backend cannot run:"$'\n'"$(cat log)"
    echo "Skipped: $backend cannot run."
    cat log
    exit 77
fi

exits 0 osgcuda --version
printed '[0-9]'
for command in osgcuda 'osgcuda '{render,test,view,check,doctor} osgcudaradar osgcudabench; do
    read -ra words <<<"$command"
    exits 0 "${words[@]}" -h
    exits 0 "${words[@]}" --help
done
exits 0 osgcuda doctor --backend "$backend" --device 0
exits 0 osgcuda doctor --backend auto
exits 3 env CUDA_VISIBLE_DEVICES= osgcuda doctor --backend cuda
exits 3 env CUDA_VISIBLE_DEVICES= OSGCUDA_BACKEND=cuda-copy osgcuda doctor

# Kernels: no expectation fails, and so many reach their end.
exits 0 osgcuda render kernels.osgcuda --size 16x8 --frames 2 --save tally=tally%d.npy
holds tally0.npy u4 '0 16'
holds tally1.npy u4 '0 16'
if [[ $backend != cpu ]]; then
    exits 0 osgcuda render gpu.osgcuda --size 1x1 --save tally=tally.npy
    holds tally.npy u4 '0 1'
fi

# render. The scene's bytes are 51 102 153, and each frame adds 1.
gain=(gain.osgcuda --size 1x1)
exits 0 osgcuda render "${gain[@]}" -o frame.npy --save scene=scene.png --save result=result.npy --save lift=lift.npy
holds frame.npy u1 '51 102 153'
holds result.npy u1 '51 102 153 255'
holds lift.npy f4 '0 0 0'
exits 0 osgcuda render "${gain[@]}" --output out%04d.npy --frames 3 --set gain=2 --set tint=1,0.5,0 \
    --input lift=floats.npy --backend "$backend" --device 0
holds out0000.npy u1 '103 103 1'
holds out0002.npy u1 '105 105 3'
exits 0 osgcuda render gain.osgcuda --input scene=scene.png -o replayed.npy
exits 0 cmp frame.npy replayed.npy
exits 0 osgcuda render gain.osgcuda --size 3x3 --model wall.obj --save depth=depth.npy --save stencil=stencil.npy
holds stencil.npy u1 '0 0 0 0 0 0 0 0 0'
exits 0 osgcuda render "${gain[@]}" --timings
printed '[0-9]'
exits 2 osgcuda render "${gain[@]}" --set gain=3 -o frame.npy
holds frame.npy u1 '51 102 153'
for case in 'r8 u1 255' 'rg16 u2 65535 65535' 'r8ui u1 1'; do
    read -r format type numbers <<<"$case"
    printf '[images]\nones = { format = "%s", initial = 1 }\n' "$format" >ones.osgcuda
    exits 0 osgcuda render ones.osgcuda --size 1x1 --save ones=ones.npy
    holds ones.npy "$type" "$numbers"
done

# test
exits 2 osgcuda test "${gain[@]}" --expect frame=reference.png
exits 0 osgcuda test "${gain[@]}" --expect frame=reference.png --update
exits 0 env OSGCUDA_UPDATE=1 osgcuda test "${gain[@]}" --expect result=reference.npy
exits 0 cmp reference.npy result.npy
exits 0 osgcuda test "${gain[@]}" --expect frame=reference.png --expect lift=lift.npy --frames 2 -o second.png
exits 1 osgcuda test "${gain[@]}" --expect frame=reference.png --frames 3
exits 0 test -s reference.frame.diff.png
exits 0 osgcuda test "${gain[@]}" --expect frame=reference.png --frames 3 --tolerance 0.01 --output third.png
exits 0 osgcuda test "${gain[@]}" --expect frame=reference.png --set gain=0 --max-mismatch 1
mkdir differences
exits 1 osgcuda test "${gain[@]}" --expect frame=reference.png --input lift=floats.npy --tolerance 0 \
    --diff-dir differences
exits 0 test -s differences/reference.frame.diff.png
exits 1 osgcuda test gain.osgcuda --size 3x3 --expect depth=depth.npy
exits 0 osgcuda test gain.osgcuda --size 3x3 --expect depth=depth.npy --model wall.obj --save depth=again.npy \
    --timings --backend "$backend" --device 0
exits 0 cmp depth.npy again.npy

# check, and view, which gets as far as the window that it cannot open: bad usage would give 2.
options=(--model wall.obj --input lift=floats.npy --set gain=2 --frames 2 --backend "$backend" --device 0)
exits 0 osgcuda check "${gain[@]}" "${options[@]}" --save result=unwritten.npy
exits 1 test -e unwritten.npy
exits 3 osgcuda view "${gain[@]}" "${options[@]}"
exits 2 osgcuda view "${gain[@]}" --no-such-option
printf '[[pass]]\npixel = "no such code"\noutput = "result"\n' >broken.osgcuda
exits 2 osgcuda check broken.osgcuda
if [[ $features == *' cuda '* ]]; then
    for pipeline in kernels gpu; do
        exits 0 env CUDA_HOME="${CUDA_HOME:-/usr/local/cuda}" osgcuda check $pipeline.osgcuda --backend cuda
    done
fi

# The environment
for staging in shader pbo; do
    exits 0 env OSGCUDA_STAGING=$staging OSGCUDA_WAIT=1 OMP_NUM_THREADS=1 osgcuda render "${gain[@]}" -o $staging.npy
    holds $staging.npy u1 '51 102 153'
done
if [[ $backend == cpu ]]; then
    printf '#!/bin/sh\ntouch "%s"\nexec "%s" "$@"\n' "$work/compiled" "${OSGCUDA_CXX:-c++}" >compiler
    chmod +x compiler
    printf '[[pass]]\ncode = "__global__ void k() {}"\nkernel = "k"\nblock = [1]\ngrid = [1]\n' >empty.osgcuda
    mkdir -m 700 home
    compile=(OSGCUDA_CXX="$work/compiler" osgcuda check empty.osgcuda --backend cpu)
    exits 0 env -u XDG_CACHE_HOME HOME="$work/home" "${compile[@]}"
    exits 0 rm compiled
    exits 0 env XDG_CACHE_HOME="$work/home/.cache" "${compile[@]}"
    exits 1 test -e compiled
    exits 0 test -d home/.cache/osgcuda
fi

# osgcudaradar. The wall is 10 to the north of the antenna.
radar=(osgcudaradar --model wall.obj --antenna '0,-10,0' --range 20 --gain 3 --false-alarms 1e-6 --size 96x48
    --cells 128x64 --camera 64 --backend "$backend" --frames 4 --step 1)
exits 0 "${radar[@]}" --seed 7 -o radar%02d.png --array power.npy --detections plots.csv
exits 0 test -s radar03.png
exits 0 grep -qa '(64, 128)' power.npy
# shellcheck disable=SC2016
exits 0 awk -F, '$2 > 9 && $2 < 11 && ($3 < 10 || $3 > 350) { found = 1 } END { exit !found }' plots.csv
exits 0 "${radar[@]}" --seed 7 --output radar.png --array same.npy
exits 0 cmp power.npy same.npy
exits 0 "${radar[@]}" --seed 8 --array other.npy
exits 1 cmp power.npy other.npy

# osgcudabench. The GPU's groups are slow, so they get no GPU, and must then end in another way than bad usage does.
if [[ $backend == cpu ]]; then
    exits 0 osgcudabench cpu --json results.json
    exits 0 grep -q '"median"' results.json
fi
bench() {
    CUDA_VISIBLE_DEVICES='' osgcudabench "$@" >log 2>&1 && echo 0 || echo $?
}
if [[ $features == *' cuda '* ]]; then
    groups=(interop cameras pixel scaling radar depth-stencil)
    [[ $features != *' npp '* ]] || groups+=(filters)
    status=$(bench "${groups[@]}")
    exits 0 test "$status" -lt 126
    exits 0 test "$status" != "$(bench no-such-group)"
fi
