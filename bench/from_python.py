"""from_python.py LIBRARY: the seconds of one launch with its synchronisation, and of one small operator."""

import ctypes
import sys
import timeit

import torch

CALLS = 2000
TRIES = 5


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    on_cpu = torch.rand(64)
    source, out = on_cpu.npu(), torch.empty(64, device="npu")

    def arguments() -> tuple[object, ...]:
        return torch.npu.current_stream(), ctypes.c_void_p(out.data_ptr()), ctypes.c_void_p(source.data_ptr())

    def from_python() -> None:
        library.launch(*arguments())
        torch.npu.synchronize()

    def best_seconds(name: str, timer: timeit.Timer, runs: int = CALLS) -> None:
        print(name, min(timer.repeat(TRIES, runs)) / CALLS)

    best_seconds("python", timeit.Timer(from_python))
    best_seconds("c++", timeit.Timer(lambda: library.launch_and_synchronize(CALLS, *arguments())), runs=1)
    best_seconds("npu", timeit.Timer(lambda: source + source))
    best_seconds("cpu", timeit.Timer(lambda: on_cpu + on_cpu))
    torch.testing.assert_close(out.cpu(), on_cpu)


if __name__ == "__main__":
    main()
