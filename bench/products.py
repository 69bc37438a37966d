"""The matrix products, against sgemm and against oneDNN in their own types."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from measuring import CPUS, Build, Row, best_of, speed_row, timings_of

Shape = tuple[int, int, int]
SQUARE = (2048, 2048, 2048)
SGEMMS = {"openblas": "OpenBLAS sgemm", "onednn": "oneDNN sgemm"}
PEERS = {"half": SGEMMS, "bf16": {"bf16": "oneDNN in bfloat16"}, "int8": {"int8": "oneDNN in int8"}}


def text_of(shape: Shape) -> str:
    return "x".join(map(str, shape))


def gflops(shape: Shape, count: int, seconds: float) -> str:
    return f"{2e-9 * shape[0] * shape[1] * shape[2] * count / seconds:.0f} GFLOPS"


def seconds_of(build: Build, program: str, *arguments: object) -> float:
    """With B in rows or in columns, whichever is faster."""
    environment = {"OMP_NUM_THREADS": str(CPUS), "OPENBLAS_NUM_THREADS": str(CPUS)}
    # OpenBLAS takes its slowest kernels on a CPU that is newer than it is.
    if "avx512f" in Path("/proc/cpuinfo").read_text():
        environment["OPENBLAS_CORETYPE"] = "SkylakeX"
    return min(timings_of([build.folder / "bench" / program, *arguments], environment).values())


def against_peer(build: Build, work: str, dtype: str, shape: Shape, run: Callable[[], float], calls: int = 1) -> Row:
    peers = PEERS[dtype]
    ours, *times = best_of(run, *(partial(seconds_of, build, "peer_gemm", name, *shape) for name in peers), rounds=5)
    theirs, peer = min(zip(times, peers.values(), strict=True))
    return speed_row(f"{work} {text_of(shape)}", ours, theirs * calls, peer, partial(gflops, shape, calls))


def gemm(build: Build) -> Iterator[Row]:
    for shape in SQUARE, (5504, 1536, 6144):
        plain = partial(seconds_of, build, "gemm", "plain", *shape)
        yield against_peer(build, "a plain half GEMM in PTO", "half", shape, plain)
        for dtype in PEERS:
            library = partial(seconds_of, build, "gemm", dtype, *shape)
            yield against_peer(build, f"the library's {dtype} GEMM", dtype, shape, library)
    for dtype in PEERS:
        ascend_c = partial(seconds_of, build, "ascend_c", dtype)
        yield against_peer(build, f"the {dtype} GEMM in Ascend C", dtype, SQUARE, ascend_c)


def attention(build: Build) -> Iterator[Row]:
    # Its two products of 4096x4096x128 take as many operations as this one.
    shape = (2048, 2048, 1024)
    ours, library = best_of(
        partial(seconds_of, build, "flash_attention", 4096, 4096), partial(seconds_of, build, "gemm", "half", *shape)
    )
    peer = f"the library's GEMM {text_of(shape)}"
    yield speed_row("flash attention 4096x4096, head 128", ours, library, peer, partial(gflops, shape, 1))
