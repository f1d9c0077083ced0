#!/usr/bin/env bash
# What `scan` finds in a project, and that no fault of one file or process loses a kernel.
# shellcheck source=tests/cli/expect.sh
source "$(dirname "$0")/expect.sh"
export GPUBMC_CUDA_PATH=none GPUBMC_NO_CACHE=1

# kernel NAME STATEMENT prints a kernel and a function that launches it.
kernel() { printf '__global__ void %s(int* p) { %s; }\nvoid run_%s(int* p) { %s<<<1, 4>>>(p); }\n' "$1" "$2" "$1" "$1"; }
safe='p[threadIdx.x] = 1'
racy='__shared__ int s[5]; s[threadIdx.x] = 1; p[threadIdx.x] = s[threadIdx.x + 1]'
# rows TEXT: the rows of the JSON in `out`, as NAME:VERDICT, are these.
# shellcheck disable=SC2016
rows() { holds --arg rows "$1" '[.kernels[] | .name + ":" + .verdict] | sort | join(" ") == $rows'; }

mkdir -p mixed/build mixed/.hidden empty
{ kernel good "$safe" && kernel bad "$racy"; } >mixed/a.cu
kernel broken "$safe; )" >mixed/broken.cu
echo 'int no_kernel( {' >mixed/helper.cu
echo 'kernel void open(global int* p) { p[get_global_id(0)] = 1; }' >mixed/b.cl
echo 'this is not compiled' >mixed/host.cpp
printf '#ifdef OTHER\n%s\n#endif\n' "$(kernel inactive "$safe")" >mixed/c.cu
kernel built "$racy" | tee mixed/build/x.cu >mixed/.hidden/x.cu
gives 1 '"schema": 1' scan mixed --format json
expect "one bad file does not stop the rest" rows 'bad:violation broken:error good:verified open:verified'
expect "the error has its line" holds '.kernels[] | select(.name == "broken") | .reason | contains("broken.cu:1")'
expect "what has no row has a warning" holds '.warnings | join(" ") | test("helper.cu") and test("inactive") and test("build")'
expect "a finding is whole" holds '.kernels[] | select(.name == "bad") | .findings[0] |
  .kind == "data-race" and (.sites | length) == 2 and .sites[0].access.space == "shared" and (.why | length) > 0'
cp out mixed.json
for case in good:0 bad:1; do
  mapfile -t command < <(jq -r --arg name "${case%:*}" '.kernels[] | select(.name == $name) | .commands[0][]' mixed.json)
  gives "${case#*:}" sm_80 check "${command[@]}"
done
gives 3 '1 error' scan mixed/broken.cu

gives 2 'cannot read absent' scan mixed absent
gives 2 'no kernel in empty' scan empty
gives 2 'helper.cu was not compiled' scan mixed/helper.cu
gives 2 'no PATH' scan
gives 2 'after -p' scan mixed.json
gives 2 '"kernels": []' scan mixed --arch 80 --format json
gives 2 'ends in .xml' scan --junit mixed/a.cu mixed/c.cu

# Headers: found nearby, shared between files, and with kernels of their own.
mkdir -p project/{.git,include/lib,src,far/away/lib}
echo '#define STEP 1' >project/include/lib/step.h
echo '#error the wrong one' >project/far/away/lib/step.h
echo 'template <int N> __global__ void shared(int* p) { p[threadIdx.x * N] = 1; }' >project/src/shared.cuh
kernel alone "$safe" >project/src/alone.h
kernel part 'p[threadIdx.x * STEP] = 1' >project/src/part.cu
printf '#include "lib/step.h"\n#include "part.cu"\n#include "shared.cuh"\nvoid a(int* p) { shared<1><<<1, 4>>>(p); }\n' >project/src/a.cu
printf '#include <lib/step.h>\n#include "shared.cuh"\nvoid b(int* p) { shared<2><<<1, 4>>>(p); }\n' >project/src/b.cu
gives 0 '"-Iproject/include"' scan project/src --format json -j 1
expect "each kernel has one row" rows 'alone:verified part:verified shared:verified'
expect "with the runs of both files" holds '[.kernels[] | select(.name == "shared") | .commands[][0]] | unique | length == 2'
expect "a header is compiled only if it must be" holds '.files == 4'
for shard in 1 2 3; do "$gpubmc" scan project/src --shard $shard/3 --format json -q; done >out
expect "the shards partition the rows" holds --slurp '[.[].kernels[].name] | sort == ["alone", "part", "shared"]'
expect "and lose no run" holds --slurp '[.[].kernels[] | select(.name == "shared") | .commands[][0]] | unique | length == 2'
gives 0 '1 kernel in 1 file' scan project/src --filter 'al?ne'
gives 0 '1 kernel in' scan project/src --filter shared.cuh
gives 2 'that --filter matches' scan project/src --filter nothing

mkdir -p hiding/{.git,src,compat}
touch hiding/compat/{wanted.h,unistd.h}
{ printf '#include "wanted.h"\n#include <unistd.h>\n' && kernel hidden "$safe"; } >hiding/src/a.cu
gives 3 'unistd.h would hide another' scan hiding/src

mkdir listed
kernel listed 'p[threadIdx.x * STEP] = 1' >listed/a.cu
kernel unlisted "$safe" >listed/b.cu
echo '[{"directory": ".", "file": "a.cu", "command": "nvcc -DSTEP=1 -arch=sm_75 -c a.cu"}]' >listed/compile_commands.json
gives 0 sm_75 scan -p listed --format json
expect "the database chooses the files" rows listed:verified
gives 0 'b.cu has kernels that were not checked' scan -p listed listed
gives 2 'has no command for listed/b.cu' scan -p listed listed/b.cu
echo '#include "b.cu"' >listed/plain.cpp
echo '[{"directory": ".", "file": "plain.cpp", "command": "nvcc -x cu -c plain.cpp"}]' >listed/compile_commands.json
gives 0 'verified      unlisted' scan -p listed

{ kernel old "$safe" && kernel newer "asm volatile(\"fence.proxy.async;\"); $safe"; } >hopper.cu
gives 0 '"sm_90"' scan hopper.cu --format json
expect "only the kernel that needs it gets a newer architecture" \
  holds '.kernels[] | select(.name == "old") | .commands[0] | index("sm_80")'
gives 3 'without --arch sm_90' scan hopper.cu --arch sm_80
{ echo '#include <hip/hip_runtime.h>' && kernel amd "$safe"; } >amd.cpp
gives 0 'check amd.cpp --kernel' scan amd.cpp

mkdir macros
printf '#define KERNEL(name) __global__ void name(int* p) { %s; }\nKERNEL(one) KERNEL(two)\n' "$safe" >macros/used.cuh
printf '#define GLOBAL __global__\nnot_standing_alone x;\n' >macros/unused.h
mkfifo macros/pipe.cu
gives 3 'not a regular file' scan macros --format json
expect "macros make kernels, and an unreadable file has a row" rows ':error one:verified two:verified'

# A clang that does not return from one file stands for a compilation that takes long.
cat >slow-clang <<END
#!/usr/bin/env bash
[[ \$* == *stuck.cu* ]] && echo \$PPID \$\$ >"$folder/stuck" && exec sleep 100
exec "${GPUBMC_CLANG:-clang-19}" "\$@"
END
chmod +x slow-clang
mkdir slow
kernel quick "$safe" >slow/quick.cu
kernel stuck "$safe" >slow/stuck.cu
start_slow_scan() {
  rm -f stuck
  GPUBMC_CLANG=$folder/slow-clang "$gpubmc" scan slow -j 1 --format json >out 2>err &
  scanner=$!
  until [[ -s stuck ]] || ! kill -0 $scanner; do sleep 0.05; done
  read -r worker clang <stuck
}
has_ended() { for _ in {1..40}; do grep -qs '^State:.[^Z]' "/proc/$1/status" || return 0; sleep 0.05; done; false; }

start_slow_scan
kill -TERM $scanner
wait $scanner
expect "an interrupted scan is undecided" test $? -eq 3
expect "and says what is known" rows 'quick:verified stuck:inconclusive'
expect "it leaves no worker" has_ended "$worker"
expect "and no clang" has_ended "$clang"

mkdir crashed
TMPDIR=$folder/crashed start_slow_scan
kill -SEGV "$worker"
wait $scanner
expect "a crash is undecided" test $? -eq 3
expect "and costs one answer" rows 'quick:verified stuck:error'
expect "it leaves no clang" has_ended "$clang"
