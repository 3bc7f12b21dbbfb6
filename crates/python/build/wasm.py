"""Reads and writes as much of the WebAssembly binary format as the linker needs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

T = TypeVar("T")

CUSTOM, TYPE, IMPORT, FUNCTION, TABLE, MEMORY, GLOBAL, EXPORT, START, ELEMENT, CODE, DATA = range(12)
FUNCTION_KIND, TABLE_KIND, MEMORY_KIND, GLOBAL_KIND = range(4)
END, BR_TABLE, CALL, CALL_INDIRECT, GLOBAL_GET, GLOBAL_SET = 0x0B, 0x0E, 0x10, 0x11, 0x23, 0x24
I32_CONST, I32_ADD = 0x41, 0x6A

_LEB = rb"[\x80-\xff]*[\x00-\x7f]"
#: A run of instructions that name no function, type or global, and so are the same in any module.
PORTABLE = re.compile(
    rb"(?:[\x00\x01\x05\x0b\x0f\x1a\x1b\x45-\xc4]|[\x02-\x04][\x40\x7c-\x7f]|[\x0c\x0d\x20-\x22\x3f-\x42]%b"
    rb"|[\x28-\x3e]%b%b|\x43.{4}|\x44.{8}|\xfc(?:[\x00-\x07]|\x0a\0\0|\x0b\0))*" % (_LEB, _LEB, _LEB),
    re.DOTALL,
)


def unsigned(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + unsigned(value >> 7)


def constant(value: int) -> bytes:
    """`i32.const` of a value that is not negative."""
    digits = unsigned(value)
    if digits[-1] & 0x40:
        digits = digits[:-1] + bytes([digits[-1] | 0x80, 0])
    return bytes([I32_CONST]) + digits


def sized(data: bytes) -> bytes:
    return unsigned(len(data)) + data


def vector(items: Iterable[bytes]) -> bytes:
    listed = list(items)
    return unsigned(len(listed)) + b"".join(listed)


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def more(self) -> bool:
        return self.position < len(self.data)

    def byte(self) -> int:
        self.position += 1
        return self.data[self.position - 1]

    def number(self) -> int:
        value = shift = 0
        while True:
            digit = self.byte()
            value |= (digit & 0x7F) << shift
            shift += 7
            if digit < 0x80:
                return value

    def sized(self) -> bytes:
        length = self.number()
        self.position += length
        return self.data[self.position - length : self.position]

    def name(self) -> str:
        return self.sized().decode()

    def vector(self, item: Callable[[Reader], T]) -> list[T]:
        return [item(self) for _ in range(self.number())]

    def expression(self) -> Expression:
        offset, base = 0, None
        while (opcode := self.byte()) != END:
            if opcode == I32_CONST:
                offset += self.number()
            elif opcode == GLOBAL_GET:
                base = self.number()
            elif opcode != I32_ADD:
                raise ValueError(f"unexpected opcode {opcode:#x} in a constant")
        return Expression(offset, base)


class Expression(NamedTuple):
    """A constant, plus the value of the global `base` if there is one."""

    offset: int
    base: int | None


class Import(NamedTuple):
    module: str
    name: str
    kind: int
    type: int


def _import(reader: Reader) -> Import:
    module, name, kind = reader.name(), reader.name(), reader.byte()
    if kind == FUNCTION_KIND:
        return Import(module, name, kind, reader.number())
    if kind != MEMORY_KIND:
        reader.byte()
    flags = reader.byte()
    if kind != GLOBAL_KIND:
        for _ in range(1 + (flags & 1)):
            reader.number()
    return Import(module, name, kind, 0)


def _signature(reader: Reader) -> bytes:
    return bytes([reader.byte()]) + sized(reader.sized()) + sized(reader.sized())


def _global(reader: Reader) -> Expression:
    reader.position += 2
    return reader.expression()


def _segment(reader: Reader, contents: Callable[[Reader], T]) -> tuple[Expression, T]:
    if reader.number() != 0:
        raise ValueError("only active segments are supported")
    return reader.expression(), contents(reader)


def _parts(data: bytes) -> Iterable[tuple[int, Reader]]:
    reader = Reader(data)
    while reader.more():
        yield reader.byte(), Reader(reader.sized())


class Module:
    def __init__(self, data: bytes) -> None:
        sections: dict[int | str, Reader] = {
            reader.name() if kind == CUSTOM else kind: reader for kind, reader in _parts(data[8:])
        }
        self.types = sections[TYPE].vector(_signature)
        imports = sections[IMPORT].vector(_import)
        self.imported_functions = [item for item in imports if item.kind == FUNCTION_KIND]
        self.imported_globals = [item for item in imports if item.kind == GLOBAL_KIND]
        self.function_types = sections[FUNCTION].vector(Reader.number)
        self.globals = sections[GLOBAL].vector(_global)
        self.exports = dict(sections[EXPORT].vector(lambda reader: (reader.name(), (reader.byte(), reader.number()))))
        self.elements = sections[ELEMENT].vector(lambda reader: _segment(reader, lambda r: r.vector(Reader.number)))
        self.bodies = sections[CODE].vector(Reader.sized)
        self.data = sections[DATA].vector(lambda reader: _segment(reader, Reader.sized))
        self.names: dict[int, str] = {}
        self.data_size = 0
        if "dylink.0" in sections:  # a shared library, which keeps its names
            self.data_size = _subsection(sections["dylink.0"], 1).number()
            self.names = dict(_subsection(sections["name"], 1).vector(lambda reader: (reader.number(), reader.name())))


def _subsection(section: Reader, wanted: int) -> Reader:
    return next(reader for kind, reader in _parts(section.data[section.position :]) if kind == wanted)


def encode(sections: dict[int, bytes]) -> bytes:
    return b"\0asm\1\0\0\0" + b"".join(bytes([kind]) + sized(body) for kind, body in sorted(sections.items()))
