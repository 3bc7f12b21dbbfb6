"""Runs in the sandbox. Compares each C method, getter, setter and slot with the type that CPython calls it by.

On a real processor a function may leave out parameters that it does not use. In WebAssembly the call traps.
"""

import ctypes
import gc
import importlib
import sys
import types
from collections.abc import Iterator

from _sandbox_native import signature

# An octal digit for the result and one for each parameter: 1 is an int, 2 a pointer or a long, and 7 no result.
UNARY, BINARY, TERNARY, INQUIRY, DESTRUCTOR, ASSIGN = 0o22, 0o222, 0o2222, 0o12, 0o72, 0o1222
KEYWORDS, FASTCALL, METHOD = 0x2, 0x80, 0x200

#: The functions of PyTypeObject, by their place in words.
SLOTS = {6: DESTRUCTOR, 8: BINARY, 9: ASSIGN, 11: UNARY, 15: UNARY, 16: TERNARY, 17: UNARY, 18: BINARY, 19: ASSIGN}
SLOTS |= {23: ASSIGN, 24: INQUIRY, 25: 0o2221, 27: UNARY, 28: UNARY, 34: TERNARY, 35: ASSIGN, 37: ASSIGN, 38: BINARY}
SLOTS |= {39: TERNARY, 40: DESTRUCTOR, 41: INQUIRY, 47: DESTRUCTOR, 49: DESTRUCTOR, 50: 0o22222}
NUMBER = dict.fromkeys(range(36), BINARY) | dict.fromkeys([6, 7, 8, 10, 16, 18, 33], UNARY)
#: The tables that it points to: asynchronous, number, sequence, mapping and buffer.
TABLES = {
    10: {0: UNARY, 1: UNARY, 2: UNARY, 3: ASSIGN},
    12: NUMBER | {5: TERNARY, 9: INQUIRY, 23: TERNARY},
    13: {0: UNARY, 1: BINARY, 2: BINARY, 3: BINARY, 5: ASSIGN, 7: 0o122, 8: BINARY, 9: BINARY},
    14: {0: UNARY, 1: BINARY, 2: ASSIGN},
    20: {0: 0o1221, 1: 0o722},
}


def word(address: int, place: int) -> int:
    return ctypes.c_size_t.from_address(address + 8 * place).value


def method(definition: int) -> tuple[int, int]:
    parameters = 2 + sum(bool(word(definition, 2) & flag) for flag in (KEYWORDS, FASTCALL, METHOD))
    return word(definition, 1), int("2" * (parameters + 1), 8)


def functions(item: object) -> Iterator[tuple[int, int]]:
    """The addresses of the C functions in an object, each with the type that it should have."""
    if isinstance(item, staticmethod):
        yield from functions(item.__func__)
    elif isinstance(item, types.BuiltinFunctionType):
        yield method(word(id(item), 2))
    elif isinstance(item, types.MethodDescriptorType | types.ClassMethodDescriptorType):
        yield method(word(id(item), 5))
    elif isinstance(item, types.GetSetDescriptorType):
        yield from ((word(word(id(item), 5), 1), BINARY), (word(word(id(item), 5), 2), ASSIGN))
    elif isinstance(item, type):
        yield from ((word(id(item), place), wanted) for place, wanted in SLOTS.items())
        for start, slots in TABLES.items():
            if table := word(id(item), start):
                yield from ((word(table, place), wanted) for place, wanted in slots.items())


def everything() -> Iterator[object]:
    for name in sys.builtin_module_names:
        yield from list(vars(importlib.import_module(name)).values())
    yield from (item for item in gc.get_objects() if type(item) is types.BuiltinFunctionType)
    pending = [object]
    while pending:
        yield (kind := pending.pop())
        yield from vars(kind).values()
        pending += type.__subclasses__(kind)


found = {(address, wanted): item for item in everything() for address, wanted in functions(item) if address}
wrong = [
    f"{item!r}: {signature(at):o}, not {wanted:o}" for (at, wanted), item in found.items() if signature(at) != wanted
]
print(*wrong, f"{len(found)} functions, {len(wrong)} of the wrong type", sep="\n")
