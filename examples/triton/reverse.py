"""Writes the PTX of a Triton kernel, and its launch, for gpubmc. It needs no GPU; see docs/ptx.md."""

import json
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def reverse(data, scratch, SIZE: tl.constexpr):
    at = tl.program_id(0) * SIZE + tl.arange(0, SIZE)
    mirrored = tl.program_id(0) * SIZE + SIZE - 1 - tl.arange(0, SIZE)
    tl.store(scratch + at, tl.load(data + at))
    # Other threads wrote these elements: tl.debug_barrier() belongs here.
    tl.store(data + at, tl.load(scratch + mirrored))


source = triton.compiler.ASTSource(reverse, {"data": "*fp32", "scratch": "*fp32", "SIZE": "constexpr"}, {"SIZE": 256})
kernel = triton.compile(source, GPUTarget("cuda", 80, 32))
Path("reverse.ptx").write_text(kernel.asm["ptx"])
Path("reverse.json").write_text(json.dumps(kernel.metadata._asdict(), default=vars))
