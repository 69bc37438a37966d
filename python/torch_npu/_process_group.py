"""A process group whose collectives run on a stream of its own, as on the chip."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.distributed as dist

from torch_npu import npu
from torch_npu._communicator import Communicator, new_root_info

Tensors = list[torch.Tensor]


class Work(dist.Work):
    """Waiting holds the current stream, and not the host."""

    def __init__(self, tensors: Tensors, end: Callable[[], npu.Event]) -> None:
        super().__init__()
        self.tensors = tensors
        self.end = end

    def wait(self, timeout: Any = None) -> bool:
        npu.current_stream(self.end().device).wait_event(self.end())
        return True

    def is_completed(self) -> bool:
        return bool(self.end().query())

    def result(self) -> Tensors:
        return self.tensors

    def get_future(self) -> Any:
        self.wait()
        future = torch.futures.Future()
        future.set_result(self.tensors)
        return future


def _require(name: str, whole: torch.Tensor, share: torch.Tensor, shares: int) -> None:
    if whole.dtype != share.dtype or whole.numel() != shares * share.numel():
        raise ValueError(
            f"{name} needs {shares} times {share.numel()} elements of {share.dtype}, "
            f"but got {whole.numel()} of {whole.dtype}"
        )


class ProcessGroupHCCL(dist.ProcessGroup):
    def __init__(self, store: dist.Store, rank: int, size: int) -> None:
        super().__init__(rank, size)
        self._store = store
        self._root_info = self.shared_root_info("collectives")
        self.at_shutdown: list[Callable[[], None]] = []
        self._name = ""
        self._link: tuple[Communicator, npu.Stream] | None = None
        self._transfers: list[tuple[torch.Tensor, int, bool]] = []
        self._end_of_transfers: list[npu.Event] = []

    def shared_root_info(self, purpose: str) -> bytes:
        if self.rank() == 0:
            self._store.set(f"root info for {purpose}", new_root_info())
        return bytes(self._store.get(f"root info for {purpose}"))

    # What torch.distributed and programs ask of a group.

    def getBackendName(self) -> str:
        return "hccl"

    def _set_group_name(self, name: str) -> None:
        self._name = name

    @property
    def group_name(self) -> str:
        return self._name

    @property
    def _device_types(self) -> list[torch.device]:
        return [torch.device("npu")]

    def _get_backend(self, device: torch.device) -> "ProcessGroupHCCL":
        return self

    supports_splitting = False
    supports_coalescing = False

    def get_hccl_comm_name(self, rank: int = 0, init_comm: bool = True) -> str:
        return self._connect([])[0].name()

    def shutdown(self) -> None:
        self._start_transfers()
        while self.at_shutdown:
            self.at_shutdown.pop()()
        if self._link is not None:
            communicator, stream = self._link
            self._link = None
            stream.synchronize()
            communicator.destroy()

    # The group's stream.

    def _connect(self, tensors: Tensors) -> tuple[Communicator, npu.Stream]:
        """The first call's tensors choose the device."""
        for tensor in tensors:
            if tensor.device.type != "npu":
                raise RuntimeError(f"hccl takes tensors on an npu, but got one on {tensor.device}")
        if self._link is None:
            with npu.device(tensors[0].device if tensors else None):
                self._link = Communicator(self._root_info, self.rank(), self.size()), npu.Stream()
        if strays := [tensor.device for tensor in tensors if tensor.device != self._link[1].device]:
            raise RuntimeError(f"this rank of the group is on {self._link[1].device}, but a tensor on {strays[0]}")
        return self._link

    def _follow_current_stream(self, tensors: Tensors) -> tuple[Communicator, npu.Stream]:
        communicator, stream = self._connect(tensors)
        stream.wait_stream(npu.current_stream(stream.device))
        for tensor in tensors:
            tensor.record_stream(stream)
        return communicator, stream

    def _run(self, outputs: Tensors, sources: Tensors, body: Callable[[Communicator], object]) -> Work:
        self._start_transfers()
        communicator, stream = self._follow_current_stream(outputs + sources)
        with npu.stream(stream), torch.no_grad():
            body(communicator)
        end = stream.record_event()
        return Work(outputs, lambda: end)

    @staticmethod
    @contextlib.contextmanager
    def _contiguous(output: torch.Tensor) -> Iterator[torch.Tensor]:
        dense = output.contiguous()
        yield dense
        if dense is not output:
            output.copy_(dense)

    # Collectives.

    def barrier(self, opts: Any = None) -> Work:
        work = self._run([], [], Communicator.barrier)
        work.end().synchronize()
        return work

    def broadcast(self, tensors: Tensors, opts: Any) -> Work:
        def body(communicator: Communicator) -> None:
            with self._contiguous(tensors[0]) as data:
                communicator.broadcast(data, opts.rootRank)

        return self._run(tensors, [], body)

    def allreduce(self, tensors: Tensors, opts: Any = None) -> Work:
        def body(communicator: Communicator) -> None:
            for tensor in tensors:
                with self._contiguous(tensor) as data:
                    communicator.reduce(data, data, opts.reduceOp if opts else dist.ReduceOp.SUM, False)

        return self._run(tensors, [], body)

    allreduce_coalesced = allreduce

    def reduce(self, tensors: Tensors, opts: Any) -> Work:
        return self.allreduce(tensors if self.rank() == opts.rootRank else [tensors[0].clone()], opts)

    def all_gather_single(self, output: torch.Tensor, source: torch.Tensor, opts: Any = None) -> Work:
        def body(communicator: Communicator) -> None:
            with self._contiguous(output) as data:
                communicator.all_gather(data, source.contiguous())

        _require("all_gather_into_tensor", output, source, self.size())
        return self._run([output], [source], body)

    def allgather(self, outputs: list[Tensors], sources: Tensors, opts: Any = None) -> Work:
        def body(communicator: Communicator) -> None:
            shares = sources[0].new_empty((self.size(), sources[0].numel()))
            communicator.all_gather(shares, sources[0].contiguous())
            for output, share in zip(outputs[0], shares, strict=bool(outputs[0])):
                output.copy_(share.view(output.shape))

        for output in outputs[0]:
            _require("all_gather", output, sources[0], 1)
        return self._run(outputs[0], sources, body)

    def gather(self, outputs: list[Tensors], sources: Tensors, opts: Any) -> Work:
        return self.allgather(outputs or [[]], sources)

    def scatter(self, outputs: Tensors, sources: list[Tensors], opts: Any) -> Work:
        def body(communicator: Communicator) -> None:
            with self._contiguous(outputs[0]) as data:
                communicator.scatter(data, torch.stack(sources[0]) if sources else data, opts.rootRank)

        for source in sources[0] if sources else []:
            _require("scatter", source, outputs[0], 1)
        return self._run(outputs, sources[0] if sources else [], body)

    def reduce_scatter_single(self, output: torch.Tensor, source: torch.Tensor, opts: Any) -> Work:
        def body(communicator: Communicator) -> None:
            with self._contiguous(output) as data:
                communicator.reduce(data, source.contiguous(), opts.reduceOp, True)

        _require("reduce_scatter", source, output, self.size())
        return self._run([output], [source], body)

    def reduce_scatter(self, outputs: Tensors, sources: list[Tensors], opts: Any) -> Work:
        return self.reduce_scatter_single(outputs[0], torch.stack(sources[0]), opts)

    def all_to_all_single(
        self,
        output: torch.Tensor,
        source: torch.Tensor,
        output_rows: list[int],
        source_rows: list[int],
        opts: Any = None,
    ) -> Work:
        def body(communicator: Communicator) -> None:
            with self._contiguous(output) as data:
                if output_rows or source_rows:
                    communicator.all_to_all_v(data, received, source.contiguous(), sent)
                else:
                    communicator.all_to_all(data, source.contiguous())

        def bytes_of_shares(tensor: torch.Tensor, rows: list[int]) -> list[int]:
            if not rows and len(tensor) % self.size() != 0:
                raise ValueError(f"all_to_all_single cannot share {len(tensor)} rows among {self.size()} ranks")
            if rows and len(rows) != self.size():
                raise ValueError(f"all_to_all_single got {len(rows)} sizes on {self.size()} ranks")
            return [share.nbytes for share in tensor.split(rows or [len(tensor) // self.size()] * self.size())]

        received, sent = bytes_of_shares(output, output_rows), bytes_of_shares(source, source_rows)
        if not output_rows and not source_rows:
            _require("all_to_all_single", output, source, 1)
        return self._run([output], [source], body)

    def alltoall(self, outputs: Tensors, sources: Tensors, opts: Any = None) -> Work:
        def body(communicator: Communicator) -> None:
            outputs[self.rank()].copy_(sources[self.rank()].reshape(outputs[self.rank()].shape))
            peers = [peer for peer in range(self.size()) if peer != self.rank()]
            with contextlib.ExitStack() as stack:
                receives = [(stack.enter_context(self._contiguous(outputs[peer])), peer, False) for peer in peers]
                communicator.exchange(receives + [(sources[peer].contiguous(), peer, True) for peer in peers])

        if {len(outputs), len(sources)} != {self.size()}:
            raise ValueError(f"all_to_all got {len(outputs)} outputs and {len(sources)} inputs on {self.size()} ranks")
        return self._run(outputs, sources, body)

    # Their names before PyTorch 2.13.
    _allgather_base = all_gather_single
    _reduce_scatter_base = reduce_scatter_single
    alltoall_base = all_to_all_single

    # Sends and receives start together at the first wait, so that a batch of them cannot block itself.

    def send(self, tensors: Tensors, peer: int, tag: int = 0) -> Work:
        return self._add_transfer(tensors[0], peer, True)

    def recv(self, tensors: Tensors, peer: int, tag: int = 0) -> Work:
        return self._add_transfer(tensors[0], peer, False)

    def _add_transfer(self, tensor: torch.Tensor, peer: int, sends: bool) -> Work:
        if not tensor.is_contiguous():
            raise ValueError(f"a tensor to send or receive must be contiguous, but its strides are {tensor.stride()}")
        self._follow_current_stream([tensor])
        self._transfers.append((tensor, peer, sends))
        ends = self._end_of_transfers

        def end() -> npu.Event:
            if not ends:
                self._start_transfers()
            return ends[0]

        return Work([tensor], end)

    def _start_transfers(self) -> None:
        if not self._transfers:
            return
        communicator, stream = self._connect([])
        transfers, self._transfers = self._transfers, []
        with npu.stream(stream):
            communicator.exchange(transfers)
        self._end_of_transfers.append(stream.record_event())
        self._end_of_transfers = []
