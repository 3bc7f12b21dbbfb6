"""Makes a module that was linked for a 64-bit memory use a 32-bit one.

Pointers keep their 64 bits, so C sees the sizes that it has on Linux. Each access drops the upper half, which lets the
engine guard the memory with unmapped pages in place of a check.

The type of every function that has an address is also written to the start of the heap, for `signature_of` in kernel.h.
"""

from __future__ import annotations

import re
import struct

import wasm
from guestkit import PAGE
from wasm import Reader, constant, sized, unsigned, vector

I32, I64, F32, F64, V128 = 0x7F, 0x7E, 0x7D, 0x7C, 0x7B
NARROW, WIDEN, WIDEN_SIGNED, GET, SET = b"\xa7", b"\xad", b"\xac", b"\x20", b"\x21"
#: The locals that a function gains, to hold the operands that lie above an address.
SPARE = I32, I64, F32, F64, V128, I64

_NUMBER = rb"[\x80-\xff]*[\x00-\x7f]"
#: A run of instructions that stay as they are, and then one that does not.
_STEP = re.compile(
    rb"""(?:[\x02-\x04\x08\x0c\x0d\x10\x12\x20-\x24\x41\x42\xd0]N | [\x00\x01\x05\x0a\x0b\x0f\x1a\x1b\x45-\xc4]
        | \x43.{4} | \x44.{8} | \x1c\x01. | \xfc[\x00-\x07]
        | \xfd(?:[\x0c\x0d].{16} | [\x15-\x22]. | [\x0e-\x14\x23-\x53\x5e-\x7f] | [\x80-\xff]\x01))*
    (?: (?P<address>[\x11\x13\x28-\x35]NN | \xfd[\x00-\x0a\x5c\x5d]NN)
        | (?P<i32>[\x36\x3a\x3b]NN) | (?P<i64>[\x37\x3c-\x3e]NN) | (?P<f32>\x38NN) | (?P<f64>\x39NN)
        | (?P<v128>\xfd\x0bNN | \xfd[\x54-\x5b]NN.)
        | (?P<copy>\xfc\x0a\0\0) | (?P<fill>\xfc\x0b\0) | (?P<size>\x3f\0) | (?P<grow>\x40\0)
        | (?P<br_table>\x0e) | (?P<try_table>\x1fN) | )""".replace(b"N", _NUMBER),
    re.DOTALL | re.VERBOSE,
)


def _surroundings(first_spare: int) -> dict[str, tuple[bytes, bytes]]:
    """What goes before and after each kind of instruction."""
    i32, i64, f32, f64, v128, length = (unsigned(first_spare + place) for place in range(len(SPARE)))
    stores = {"i32": i32, "i64": i64, "f32": f32, "f64": f64, "v128": v128}
    return {
        "address": (NARROW, b""),
        **{kind: (SET + local + NARROW + GET + local, b"") for kind, local in stores.items()},
        "copy": (SET + length + SET + i64 + NARROW + GET + i64 + NARROW + GET + length + NARROW, b""),
        "fill": (SET + length + SET + i32 + NARROW + GET + i32 + GET + length + NARROW, b""),
        "size": (b"", WIDEN),
        "grow": (NARROW, WIDEN_SIGNED),
    }


def _skip_catch(reader: Reader) -> None:
    if reader.byte() < 2:  # It names a tag.
        reader.number()
    reader.number()


def lower_function(body: bytes, parameters: int) -> bytes:
    reader = Reader(body)
    groups = reader.vector(lambda group: (group.number(), group.byte()))
    around = _surroundings(parameters + sum(count for count, _ in groups))
    pieces = [vector(unsigned(count) + bytes([kind]) for count, kind in [*groups, *((1, kind) for kind in SPARE)])]
    position = copied = reader.position
    while kind := (step := _STEP.match(body, position)).lastgroup:
        start, position = step.span(kind)
        if kind in around:
            before, after = around[kind]
            pieces += body[copied:start], before
            copied = start
            if after:
                pieces += body[start:position], after
                copied = position
            continue
        reader.position = position
        reader.vector(_skip_catch if kind == "try_table" else Reader.number)
        if kind == "br_table":
            reader.number()
        position = reader.position
    if step.end() != len(body):
        raise ValueError(f"cannot lower the instruction {body[step.end() :][:3].hex()}")
    return b"".join([*pieces, body[copied:]])


def _signature(reader: Reader) -> tuple[bytes, bytes]:
    _form, parameters, results = reader.byte(), reader.sized(), reader.sized()
    return parameters, results


def _digits(signature: tuple[bytes, bytes]) -> int:
    """An octal digit for the result and one for each of the first parameters: 1 is i32, 2 is i64, and 7 no result."""
    parameters, results = signature
    return int("".join(str(min(0x80 - kind, 7)) for kind in (results[:1] or b"\0") + parameters[:9]), 8)


def _imported_type(reader: Reader) -> int:
    _module, name, kind = reader.sized(), reader.sized(), reader.byte()
    if kind != 0:
        raise ValueError(f"the import {name.decode()} is not a function")
    return reader.number()


def _global_value(reader: Reader) -> int:
    reader.position += 2
    return reader.constant()


def lower(module: bytes) -> bytes:
    """The module must export the addresses `__heap_base` and `function_count`, and have no padding in its numbers."""
    parts = wasm.sections(module)
    found = {kind: Reader(body) for kind, body in parts}
    types = found[wasm.TYPE].vector(_signature)
    imported = found[wasm.IMPORT].vector(_imported_type)
    signatures = [types[index] for index in imported + found[wasm.FUNCTION].vector(Reader.number)]
    values = found[wasm.GLOBAL].vector(_global_value)
    exports = dict(found[wasm.EXPORT].vector(lambda export: (export.sized(), (export.byte(), export.number()))))
    heap, count = (values[exports[name][1]] for name in (b"__heap_base", b"function_count"))

    ((_, first, functions),) = found[wasm.ELEMENT].vector(lambda r: (r.number(), r.constant(), r.vector(Reader.number)))
    table = [0] * first + [_digits(signatures[index]) for index in functions]
    segments = found[wasm.DATA].vector(lambda segment: (segment.number(), segment.constant(), segment.sized()))
    segments += [(0, count, struct.pack("<I", len(table))), (0, heap, struct.pack(f"<{len(table)}I", *table))]
    bodies = zip(found[wasm.CODE].vector(Reader.sized), signatures[len(imported) :])
    lowered = {
        wasm.TABLE: vector([b"\x70\x01" + unsigned(len(table)) * 2]),
        wasm.MEMORY: vector([b"\0" + unsigned((heap + 4 * len(table)) // PAGE + 1)]),
        wasm.ELEMENT: vector([b"\0" + constant(first) + vector(map(unsigned, functions))]),
        wasm.CODE: vector(sized(lower_function(body, len(parameters))) for body, (parameters, _) in bodies),
        wasm.DATA_COUNT: unsigned(len(segments)),
        wasm.DATA: vector(b"\0" + constant(address) + sized(data) for _, address, data in segments),
    }
    return wasm.MAGIC + wasm.join((kind, lowered.get(kind, body)) for kind, body in parts)
