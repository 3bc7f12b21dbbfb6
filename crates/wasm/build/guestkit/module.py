"""Takes the data out of a linked module, so that making an instance of it leaves the memory as it is."""

from __future__ import annotations

PAGE = 1 << 16
CUSTOM, MEMORY, EXPORT, START, DATA, DATA_COUNT = 0, 5, 7, 8, 11, 12
GLOBAL_KIND = 3
I32_CONST, END = 0x41, 0x0B


def _unsigned(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _unsigned(value >> 7)


def _sized(data: bytes) -> bytes:
    return _unsigned(len(data)) + data


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.position = data, 0

    def take(self, length: int) -> bytes:
        self.position += length
        return self.data[self.position - length : self.position]

    def number(self) -> int:
        value = shift = 0
        while (digit := self.take(1)[0]) >= 0x80:
            value |= (digit & 0x7F) << shift
            shift += 7
        return value | digit << shift

    def rest(self) -> bytes:
        return self.data[self.position :]


def _fill(memory: bytearray, segments: _Reader) -> None:
    for _ in range(segments.number()):
        kind, opcode, address, end = segments.number(), segments.take(1)[0], segments.number(), segments.take(1)[0]
        if (kind, opcode, end) != (0, I32_CONST, END):
            raise ValueError("a data segment is passive, or has no constant address")
        data = segments.take(segments.number())
        memory[address : address + len(data)] = data


def split(module: bytes) -> tuple[bytes, bytes]:
    """The module without its data and with global 0 exported as `stack_pointer`, and the memory that it began with."""
    reader, memory = _Reader(module), bytearray()
    kept = [reader.take(8)]
    while reader.position < len(module):
        kind, body = reader.take(1), reader.take(reader.number())
        section = _Reader(body)
        if kind[0] == START:
            raise ValueError("a guest may have no start function")
        if kind[0] == MEMORY:
            _count, _flags, pages = section.number(), section.number(), section.number()
            memory = bytearray(pages * PAGE)
        elif kind[0] == DATA:
            _fill(memory, section)
        elif kind[0] == EXPORT and _sized(b"stack_pointer") not in body:
            count = section.number()
            body = _unsigned(count + 1) + section.rest() + _sized(b"stack_pointer") + bytes([GLOBAL_KIND, 0])
        if kind[0] not in (CUSTOM, DATA, DATA_COUNT):
            kept += kind, _sized(body)
    return b"".join(kept), bytes(memory)
