"""Measures tilepod against its peers, in one run and with as many threads on each side."""

import argparse
import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from allreduce import allreduce_seconds
from editing import editing
from hosts import BYTES, allreduce_seconds_across, put_seconds
from measuring import (
    CPUS,
    Build,
    Row,
    best_of,
    cost_of,
    loaded_machine,
    milliseconds,
    output_of,
    peak_bytes,
    speed_row,
    timings_of,
    wall_seconds,
)
from products import Shape, against_peer, attention, gemm, text_of

DEMO_SHAPE = (5416, 1408, 6144)
DEMO_RANKS = 8


def allreduce(build: Build) -> Iterator[Row]:
    for ranks in 2, 8:
        for size in 8, 1 << 10, 4 << 10, 16 << 10, 64 << 10, 256 << 10, 1 << 20, 4 << 20, 16 << 20, 64 << 20:
            times = allreduce_seconds(build, ranks, size)
            theirs, peer = min((times[name], name) for name in ("Open MPI", "MPICH"))
            yield Row(
                f"AllReduce of {size} bytes, {ranks} ranks: window, device memory",
                f"{times['window'] * 1e6:.1f} us, {times['device'] * 1e6:.1f} us",
                f"{theirs * 1e6:.1f} us, {peer}",
                f"{theirs / times['window']:.2f}x, {theirs / times['device']:.2f}x the speed",
            )


def between_ranks(build: Build) -> Iterator[Row]:
    def open_mpi() -> float:
        launcher = ["mpiexec.openmpi", "--allow-run-as-root", "--use-hwthread-cpus", "-n", 2]
        return timings_of([*launcher, build.folder / "bench/mpi_round_trip.openmpi"])["mpi"]

    def ours(program: str, name: str) -> float:
        return timings_of([build.tilepod, "run", "-n", 2, build.folder / "bench" / program, "{rank}"])[name]

    for program, put_name, signal_name in ("between_ranks", "TPUT", "TNOTIFY"), ("shmem", "SHMEM's put", "SHMEM's"):
        put, copy, signal, mpi = best_of(
            *(partial(ours, program, name) for name in ("put", "memcpy", "signal")), open_mpi
        )
        yield speed_row(
            f"{put_name} of 16 MiB", put, copy, "memcpy", lambda time: f"{(16 << 20) / time / 1e9:.1f} GB/s"
        )
        yield speed_row(
            f"{signal_name} signal round trip", signal, mpi, "Open MPI", lambda time: f"{time * 1e9:.0f} ns"
        )


def against_fastest(work: str, times: dict[str, float], show: Callable[[float], str]) -> Row:
    ours = times.pop("tilepod")
    peer = min(times, key=times.__getitem__)
    return speed_row(work, ours, times[peer], peer, show)


def hosts(build: Build) -> Iterator[Row]:
    yield against_fastest("TPUT of 16 MiB", put_seconds(build), lambda seconds: f"{BYTES / seconds / 1e9:.2f} GB/s")
    for ranks in 2, 8:
        times = allreduce_seconds_across(build, ranks)
        yield against_fastest(f"AllReduce of 16 MiB, {ranks} ranks", times, lambda seconds: f"{seconds * 1e3:.1f} ms")


def demo_command(build: Build, *options: object, shape: Shape = DEMO_SHAPE) -> list[object]:
    return [build.tilepod, "run", "-n", DEMO_RANKS, *options, build.folder / "examples/gemm_allreduce", text_of(shape)]


def demo_seconds(build: Build, *options: object) -> float:
    return float(re.findall(r"([\d.]+) s,", output_of(demo_command(build, *options)))[0])


def demo(build: Build) -> Iterator[Row]:
    yield against_peer(build, "demo", "half", DEMO_SHAPE, partial(demo_seconds, build), DEMO_RANKS)
    m, n, k = DEMO_SHAPE
    touched = DEMO_RANKS * 2 * (m * k + n * k + m * n)  # A, B and C, in half
    peak = peak_bytes(demo_command(build))
    yield Row(
        "demo, peak memory",
        f"{peak >> 20} MiB",
        f"{touched >> 20} MiB of matrices",
        f"{peak / touched:.2f}x the memory",
    )


def events(build: Build) -> Iterator[Row]:
    counted, plain = best_of(partial(demo_seconds, build, "--count-events"), partial(demo_seconds, build))
    yield Row(
        "demo, counting events",
        milliseconds(counted),
        f"{milliseconds(plain)}, plain",
        f"{counted / plain:.2f}x the time",
    )


def turns(build: Build) -> Iterator[Row]:
    runs = 20
    command = demo_command(build, "--count-events", "--seed", 7)
    with loaded_machine():
        orders = {re.findall(r"order of turns +(\w+)", output_of(command))[0] for _ in range(runs)}
    yield Row("demo, orders of turns", f"{len(orders)} in {runs} runs", "one seed, every CPU loaded", "")


def elementwise(build: Build) -> Iterator[Row]:
    seconds = timings_of([build.folder / "bench/elementwise"])
    for name in (name for name in seconds if not name.endswith("-loop")):
        ours, loop = seconds[name], seconds[f"{name}-loop"]
        yield Row(
            f"{name} on 60 KiB tiles",
            f"{ours * 1e9:.0f} ns",
            f"{loop * 1e9:.0f} ns, native loop",
            f"{ours / loop:.2f}x the time",
        )


def cost_rows(work: str, command: list[object], base: list[object], base_name: str) -> Iterator[Row]:
    ours, theirs = best_of(partial(wall_seconds, command), partial(wall_seconds, base))
    yield Row(work, milliseconds(ours), f"{milliseconds(theirs)}, {base_name}", f"{ours / theirs:.2f}x the time")
    peak, base_peak = peak_bytes(command), peak_bytes(base)
    yield Row(work, f"{peak >> 20} MiB", f"{base_peak >> 20} MiB, {base_name}", f"{peak / base_peak:.2f}x the memory")


def checker(build: Build) -> Iterator[Row]:
    run = demo_command(build)
    yield from cost_rows("check of the demo", [run[0], "check", *run[2:]], run, "run")
    launches: list[object] = [build.tilepod, "check", "-n", 2, build.folder / "bench/launches"]
    yield from cost_rows("check of 20,000 launches", [*launches, 20_000], [*launches, 2_000], "2,000 launches")
    for work, batch in ("a small launch", 100), ("a small launch and its synchronisation", 1):
        checked, checked_once, plain, plain_once = best_of(
            *(
                partial(wall_seconds, [build.tilepod, tool, *launches[2:], count, batch])
                for tool in ("check", "run")
                for count in (10_001, 1)
            )
        )
        ours, theirs = (checked - checked_once) / 10_000, (plain - plain_once) / 10_000
        yield Row(
            f"check of {work}", f"{ours * 1e6:.0f} us", f"{theirs * 1e6:.0f} us, run", f"{ours / theirs:.1f}x the time"
        )


def ascend_c(build: Build) -> Iterator[Row]:
    program = build.folder / "bench/ascend_c"
    ours, loop = best_of(lambda: timings_of([program, "add"])["tilepod"], lambda: timings_of([program, "add"])["loop"])
    yield Row(
        "Ascend C sum by queues",
        milliseconds(ours),
        f"{milliseconds(loop)}, native loop",
        f"{ours / loop:.2f}x the time",
    )
    for kernel in "half", "add":
        check, run = ([build.tilepod, tool, program, kernel, 10] for tool in ("check", "run"))
        yield next(cost_rows(f"check of the Ascend C kernel `{kernel}`", check, run, "run"))


def python(build: Build) -> Iterator[Row]:
    script = Path(__file__).with_name("from_python.py")
    run: list[object] = [build.tilepod, "run", build.torch_home / "bin/python", "-B"]
    output_of([*run, "-c", "import torch"])  # builds the device once
    seconds = timings_of([*run, script, build.folder / "bench/from_python"])
    for work, ours, theirs, peer in (
        ("launch and synchronisation from Python", seconds["python"], seconds["c++"], "from C++"),
        ("PyTorch's sum of 64 floats", seconds["npu"], seconds["cpu"], "on the CPU device"),
    ):
        yield Row(work, f"{ours * 1e6:.1f} us", f"{theirs * 1e6:.1f} us, {peer}", f"{ours / theirs:.1f}x the time")


def profiler(build: Build) -> Iterator[Row]:
    run = demo_command(build)
    yield from cost_rows("profile of the demo", [run[0], "profile", *run[2:]], run, "run")


def pod(build: Build) -> Iterator[Row]:
    """The MoE exchange of the probes, in which each rank sends 1024 tokens of 7 KiB to 8 experts."""
    source = build.folder / "share/tilepod/probes/exchange.cpp"

    def command(ranks: int, tokens: int) -> list[object]:
        flags = ["--no-data", "--chip", "950", "--system", "950-clos", "-n", ranks]
        return [build.tilepod, "profile", *flags, source, tokens, 7168, 8]

    def empty(ranks: int) -> list[object]:
        return ["env", "UCX_TLS=self,sm", build.tilepod, "run", "-n", ranks, build.folder / "bench/empty_world.mpich"]

    output_of(command(2, 8))  # fills the cache of built programs
    commands = [command(8, 1024), command(64, 1024), empty(8), empty(64)]
    few, many, few_starts, many_starts = best_of(*(partial(wall_seconds, one) for one in commands))
    for work, large, small in (
        ("profile of a MoE exchange, 64 ranks", many, few),
        ("a program of only MPI_Init and MPI_Finalize", many_starts, few_starts),
        ("the difference", many - many_starts, few - few_starts),
    ):
        yield Row(work, f"{large:.1f} s", f"{small:.2f} s, 8 ranks", f"{large / small:.1f}x the time")
    seconds, peak = cost_of(command(128, 256))
    yield Row("the same on 128 ranks, with 256 tokens", f"{seconds:.1f} s, {peak >> 20} MiB", "", "")


def tenfold_rows(work: str, command: list[object], base: list[object]) -> Iterator[Row]:
    (seconds, peak), (base_seconds, base_peak) = cost_of(command), cost_of(base)
    yield Row(work, f"{seconds:.1f} s", f"{base_seconds:.1f} s, once", f"{seconds / base_seconds:.1f}x the time")
    yield Row(work, f"{peak >> 20} MiB", f"{base_peak >> 20} MiB, once", f"{peak / base_peak:.2f}x the memory")


def scale(build: Build) -> Iterator[Row]:
    bench: list[object] = [build.tilepod, "bench"]
    widest = [*bench, "allreduce", "-g", 64, "--blocks", 48, "-b", "4M", "-e", "4M", "-n", 1]
    fused = [*bench, "gemm_allreduce", "--shape", text_of(DEMO_SHAPE), "--layout-b", "col", "-c", 0, "-w", 0, "-n"]
    output_of([*bench, "allreduce", "-e", 8])  # these two only fill the cache of built programs
    output_of([*bench, "gemm_allreduce", "--shape", "8x8x8"])
    seconds, peak = cost_of(widest)
    yield Row("AllReduce of 4 MiB, 64 ranks of 48 blocks, whole command", f"{seconds:.1f} s, {peak >> 20} MiB", "", "")
    m, n, k = DEMO_SHAPE
    wide: list[object] = ["env", "HCCL_BUFFSIZE=2000", *demo_command(build, shape=(10 * m, n, k))]
    yield from tenfold_rows("the demo, ten times the rows", wide, demo_command(build))
    yield from tenfold_rows("the demo, ten launches", [*fused, 10], [*fused, 1])


def growth(build: Build) -> Iterator[Row]:
    def row(work: str, command: list[object], tenth: list[object]) -> Row:
        seconds, base_seconds = best_of(partial(wall_seconds, command), partial(wall_seconds, tenth))
        peak, base_peak = peak_bytes(command), peak_bytes(tenth)
        return Row(
            work,
            f"{seconds:.2f} s, {peak >> 20} MiB",
            f"{base_seconds:.2f} s, {base_peak >> 20} MiB, a tenth",
            f"{seconds / base_seconds:.1f}x the time, {peak / base_peak:.2f}x the memory",
        )

    for tool in "check", "profile":
        for kind, count in ("strips", 400_000), ("atomics", 2_000_000), ("streams", 20_000), ("tests", 500):
            command: list[object] = [build.tilepod, tool, build.folder / "bench/growth", kind]
            yield row(f"{tool} of {count:,} {kind}", [*command, count], [*command, count // 10])
    for shape in "10485760x128x128", "67108860x1x1":
        rows, _, rest = shape.partition("x")
        tune: list[object] = [build.tilepod, "tune", "--shape"]
        yield row(f"tune {shape}", [*tune, shape], [*tune, f"{int(rows) // 10}x{rest}"])


def tuner(build: Build) -> Iterator[Row]:
    def best_time(shape: str, *flags: str) -> float:
        return float(re.findall(r"([\d.]+) us", output_of([build.tilepod, "tune", "--shape", shape, *flags]))[0])

    for shape in "8192x8192x8192", "8191x8191x8191", "1000x1000x1000", "1024x576x6144", "20x6144x4096", "300x2000x500":
        seconds = wall_seconds([build.tilepod, "tune", "--shape", shape])
        # An exhaustive search of a large unaligned shape takes hours.
        if shape.startswith("8191"):
            yield Row(f"tune {shape}", milliseconds(seconds), "", "")
            continue
        found, best = best_time(shape), best_time(shape, "--exhaustive")
        yield Row(
            f"tune {shape}",
            f"{milliseconds(seconds)}; finds {found} us",
            f"{best} us, exhaustive",
            f"{found / best:.3f}x the predicted time",
        )


def headers(build: Build) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        tiles, standard = Path(folder, "tiles.cpp"), Path(folder, "standard.cpp")
        tiles.write_text("#include <pto/pto-inst.hpp>\n__global__ AICORE void kernel() {}\n")
        standard.write_text("#include <iostream>\n#include <vector>\nvoid function() {}\n")
        flags: list[object] = ["-std=c++17", "-O2", "-c", "-o", Path(folder, "out.o")]
        ours, theirs = best_of(
            partial(wall_seconds, [build.tilepod, "cc", "-xcce", "--cce-aicore-arch=dav-c220-vec", *flags, tiles]),
            partial(wall_seconds, ["g++", *flags, standard]),
            rounds=10,
        )
    yield speed_row("compiling pto-inst.hpp", ours, theirs, "<iostream> and <vector>", milliseconds)


BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        gemm,
        attention,
        allreduce,
        between_ranks,
        hosts,
        demo,
        scale,
        elementwise,
        events,
        turns,
        checker,
        ascend_c,
        python,
        profiler,
        pod,
        growth,
        tuner,
        headers,
        editing,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("torch_home", type=Path, help="an environment with PyTorch")
    parser.add_argument("only", nargs="*", help=f"some of {', '.join(BENCHMARKS)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    print(f"| Work, on {CPUS} threads | tilepod | Peer | Ratio |\n|---|---|---|---|")
    for name in arguments.only or BENCHMARKS:
        for row in BENCHMARKS[name](Build(arguments.build.resolve(), arguments.torch_home.resolve())):
            print(f"| {row.work} | {row.tilepod} | {row.peer} | {row.result} |", flush=True)


if __name__ == "__main__":
    main()
