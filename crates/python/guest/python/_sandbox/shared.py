"""`multiprocessing.sharedctypes`. Interpreters share no memory, so each value lives in a file that has no name."""

import os
import struct
import tempfile
from _multiprocessing import Inherited
from collections.abc import Iterable, Iterator
from multiprocessing import context
from typing import Any

__all__ = ["Array", "RawArray", "RawValue", "Value", "synchronized"]

TYPECODES = "c?bBhHiIlLqQfd"


class Cells:
    """`length` values of one C type."""

    _fd = None

    def __init__(self, kind: object, length: int) -> None:
        self._code, self._length = getattr(kind, "_type_", kind), length
        if not (isinstance(self._code, str) and len(self._code) == 1 and self._code in TYPECODES):
            raise TypeError(f"only numbers and bytes can be shared between processes in this sandbox, not {kind!r}")
        self._size = struct.calcsize(self._code)
        with tempfile.TemporaryFile(buffering=0) as file:
            file.truncate(length * self._size)
            self._fd = Inherited(os.dup(file.fileno()))

    def __getstate__(self) -> dict[str, object]:
        context.assert_spawning(self)
        return vars(self)

    def __del__(self, close: Any = os.close) -> None:
        if self._fd is not None:
            close(self._fd)

    def _read(self, start: int, count: int) -> tuple[Any, ...]:
        return struct.unpack(f"{count}{self._code}", self._bytes(start * self._size, count * self._size))

    def _bytes(self, offset: int, length: int) -> bytes:
        data = bytearray()
        while len(data) < length and (more := os.pread(self._fd, length - len(data), offset + len(data))):
            data += more
        return bytes(data)

    def _write(self, start: int, values: list[Any]) -> None:
        code = self._code
        if code == "c":
            values = [bytes([value]) if isinstance(value, int) else value for value in values]
        elif code not in "?fd":
            # As in C, an integer wraps around.
            code, values = code.upper(), [value.__index__() % (1 << 8 * self._size) for value in values]
        data, offset = memoryview(struct.pack(f"{len(values)}{code}", *values)), start * self._size
        while data:
            written = os.pwrite(self._fd, data, offset)
            data, offset = data[written:], offset + written


class RawValue(Cells):
    def __init__(self, typecode_or_type: object, *initial: object) -> None:
        super().__init__(typecode_or_type, 1)
        self._write(0, list(initial[:1]))

    value = property(lambda self: self._read(0, 1)[0], lambda self, value: self._write(0, [value]))


class RawArray(Cells):
    def __init__(self, typecode_or_type: object, size_or_initializer: int | Iterable[object]) -> None:
        is_size = isinstance(size_or_initializer, int)
        values = [] if is_size else list(size_or_initializer)
        super().__init__(typecode_or_type, size_or_initializer if is_size else len(values))
        self._write(0, values)

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read(0, self._length))

    def _places(self, index: int | slice) -> Any:
        try:
            return range(self._length)[index]
        except IndexError:
            raise IndexError("invalid index") from None

    def __getitem__(self, index: int | slice) -> Any:
        places = self._places(index)
        if isinstance(places, int):
            return self._read(places, 1)[0]
        values = self._read(places.start, len(places)) if places.step == 1 else [self[place] for place in places]
        return b"".join(values) if self._code == "c" else list(values)

    def __setitem__(self, index: int | slice, value: Any) -> None:
        places = self._places(index)
        if isinstance(places, int):
            self._write(places, [value])
        elif len(value) != len(places):
            raise ValueError("Can only assign sequence of same size")
        elif places.step == 1:
            self._write(places.start, list(value))
        else:
            for place, each in zip(places, value, strict=True):
                self[place] = each

    def _set_raw(self, data: bytes) -> None:
        if len(data) > self._length:
            raise ValueError("byte string too long")
        self[: len(data)] = data

    def _set_value(self, data: bytes) -> None:
        self._set_raw(data + b"\0" if len(data) < self._length else data)

    raw = property(lambda self: self._bytes(0, self._length * self._size), _set_raw)
    value = property(lambda self: self.raw.partition(b"\0")[0], _set_value)


def locked(name: str) -> property:
    def get(self: "Synchronized") -> object:
        with self:
            return getattr(self._obj, name)

    def put(self: "Synchronized", value: object) -> None:
        with self:
            setattr(self._obj, name, value)

    return property(get, put)


class Synchronized:
    def __init__(self, cells: Cells, lock: Any) -> None:
        self._obj, self._lock = cells, lock

    def get_obj(self) -> Cells:
        return self._obj

    def get_lock(self) -> Any:
        return self._lock

    def __enter__(self) -> bool:
        return self._lock.__enter__()

    def __exit__(self, *error: object) -> None:
        self._lock.__exit__(*error)

    acquire, release = property(lambda self: self._lock.acquire), property(lambda self: self._lock.release)
    value = locked("value")


class SynchronizedArray(Synchronized):
    def __len__(self) -> int:
        return len(self._obj)

    def __getitem__(self, index: int | slice) -> Any:
        with self:
            return self._obj[index]

    def __setitem__(self, index: int | slice, value: object) -> None:
        with self:
            self._obj[index] = value

    raw = locked("raw")


SynchronizedBase, SynchronizedString = Synchronized, SynchronizedArray


def synchronized(obj: Cells, lock: Any = None, ctx: context.BaseContext | None = None) -> Cells | Synchronized:
    if lock is False:
        return obj
    if lock is True or lock is None:
        lock = (ctx or context._default_context.get_context()).RLock()
    return (SynchronizedArray if isinstance(obj, RawArray) else Synchronized)(obj, lock)


def Value(typecode_or_type: object, *initial: object, lock: Any = True, ctx: Any = None) -> Any:  # noqa: N802
    return synchronized(RawValue(typecode_or_type, *initial), lock, ctx)


def Array(typecode_or_type: object, size_or_initializer: Any, *, lock: Any = True, ctx: Any = None) -> Any:  # noqa: N802
    return synchronized(RawArray(typecode_or_type, size_or_initializer), lock, ctx)
