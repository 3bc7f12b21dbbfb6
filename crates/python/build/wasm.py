"""Reads and writes the pieces of the WebAssembly binary format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

MAGIC = b"\0asm\1\0\0\0"
CUSTOM, TYPE, IMPORT, FUNCTION, TABLE, MEMORY, GLOBAL, EXPORT, START, ELEMENT, CODE, DATA, DATA_COUNT = range(13)
END, I32_CONST = 0x0B, 0x41


def unsigned(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + unsigned(value >> 7)


def constant(value: int) -> bytes:
    """The expression for a 32-bit value that is not negative."""
    digits = unsigned(value)
    if digits[-1] & 0x40:
        digits = digits[:-1] + bytes([digits[-1] | 0x80, 0])
    return bytes([I32_CONST]) + digits + bytes([END])


def sized(data: bytes) -> bytes:
    return unsigned(len(data)) + data


def vector(items: Iterable[bytes]) -> bytes:
    listed = list(items)
    return unsigned(len(listed)) + b"".join(listed)


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def byte(self) -> int:
        self.position += 1
        return self.data[self.position - 1]

    def number(self) -> int:
        value = shift = 0
        while (digit := self.byte()) >= 0x80:
            value |= (digit & 0x7F) << shift
            shift += 7
        return value | digit << shift

    def sized(self) -> bytes:
        length = self.number()
        self.position += length
        return self.data[self.position - length : self.position]

    def rest(self) -> bytes:
        return self.data[self.position :]

    def vector(self, item: Callable[[Reader], T]) -> list[T]:
        return [item(self) for _ in range(self.number())]

    def constant(self) -> int:
        _opcode, value, _end = self.byte(), self.number(), self.byte()
        return value

    def parts(self) -> Iterator[tuple[int, bytes]]:
        """Sections or subsections, to the end."""
        while self.position < len(self.data):
            yield self.byte(), self.sized()


def sections(module: bytes) -> list[tuple[int, bytes]]:
    return list(Reader(module[len(MAGIC) :]).parts())


def join(parts: Iterable[tuple[int, bytes]]) -> bytes:
    return b"".join(bytes([kind]) + sized(body) for kind, body in parts)
