"""There is no `fork`, so the workers of `multiprocessing` and of process pools are threads."""

from __future__ import annotations

import concurrent.futures
import concurrent.futures.process
import itertools
import multiprocessing
import multiprocessing.dummy
import multiprocessing.pool
import os
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Mapping
from multiprocessing.context import BaseContext
from typing import Any


class Process(threading.Thread):
    _numbers = itertools.count(1)

    def __init__(
        self,
        group: None = None,
        target: Callable[..., object] | None = None,
        name: str | None = None,
        args: Iterable[object] = (),
        kwargs: Mapping[str, object] | None = None,
        *,
        daemon: bool | None = None,
    ) -> None:
        super().__init__(group, target, name or f"Process-{next(self._numbers)}", args, kwargs, daemon=daemon)
        self.exitcode: int | None = None
        self.pid: int | None = None

    def start(self) -> None:
        self.pid = os.getpid()
        self._run, self.run = self.run, self._run_and_record
        super().start()

    def _run_and_record(self) -> None:
        try:
            self._run()
            self.exitcode = 0
        except SystemExit as request:
            self.exitcode = request.code if isinstance(request.code, int) else int(request.code is not None)
        except BaseException:
            print(f"Process {self.name}:", file=sys.stderr)
            traceback.print_exc()
            self.exitcode = 1

    def terminate(self) -> None:
        if self.is_alive():
            raise NotImplementedError("a multiprocessing.Process is a thread in this sandbox and cannot be terminated")

    kill = close = terminate


class Queue(queue.Queue[Any]):
    def close(self) -> None:
        """There is no feeder thread to stop or to wait for."""

    join_thread = cancel_join_thread = close


class Locked:
    def __init__(self) -> None:
        self._lock = threading.RLock()

    def get_lock(self) -> Any:
        return self._lock


class Value(Locked):
    def __init__(self, typecode: str, value: object = 0, lock: bool = True) -> None:
        super().__init__()
        self.value = value


class Array(list[Any], Locked):
    def __init__(self, typecode: str, size_or_initializer: int | Iterable[object], lock: bool = True) -> None:
        zero = 0.0 if typecode in ("f", "d") else 0
        super().__init__([zero] * size_or_initializer if isinstance(size_or_initializer, int) else size_or_initializer)
        Locked.__init__(self)


class Pool(multiprocessing.pool.ThreadPool):
    def __init__(
        self,
        processes: int | None = None,
        initializer: Callable[..., object] | None = None,
        initargs: Iterable[object] = (),
        maxtasksperchild: int | None = None,
    ) -> None:
        super().__init__(processes, initializer, initargs)


SHARED = {
    **{kind.__name__: kind for kind in (Queue, Value, Array, Pool)},
    **{name: getattr(threading, name) for name in ("Lock", "RLock", "Event", "Condition", "Barrier")},
    **{name: getattr(threading, name) for name in ("Semaphore", "BoundedSemaphore")},
    "JoinableQueue": Queue,
}


class Manager:
    def __init__(self) -> None:
        vars(self).update(SHARED, dict=dict, list=list, set=set, Namespace=multiprocessing.dummy.Namespace)

    def __enter__(self) -> Manager:
        return self

    def shutdown(self, *_: object) -> None:
        """The objects live in this interpreter: there is no server to stop."""

    __exit__ = shutdown


class ProcessPoolExecutor(concurrent.futures.ThreadPoolExecutor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: object = None,
        initializer: Callable[..., object] | None = None,
        initargs: tuple[object, ...] = (),
        *,
        max_tasks_per_child: int | None = None,
    ) -> None:
        super().__init__(os.cpu_count() if max_workers is None else max_workers, "Process", initializer, initargs)


for name, kind in {**SHARED, "Process": Process, "Manager": Manager, "Pipe": multiprocessing.dummy.Pipe}.items():
    setattr(multiprocessing, name, kind)
    for context in BaseContext, *BaseContext.__subclasses__():
        setattr(context, name, staticmethod(kind))
concurrent.futures.ProcessPoolExecutor = concurrent.futures.process.ProcessPoolExecutor = ProcessPoolExecutor
