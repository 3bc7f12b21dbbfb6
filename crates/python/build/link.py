"""Links the shared library libpython with our C code and libc into one module, as a dynamic loader would.

The module has no data segments, so that every thread can be an instance of it. What the
segments held is returned as a memory image. Every global but the stack pointer becomes a constant.
"""

from __future__ import annotations

import wasm
from wasm import Module, Reader, constant, sized, unsigned, vector

PAGE = 1 << 16
HOST_MODULES = ("wasi_snapshot_preview1", "sandbox", "sqlite")
ENTRY_POINTS = ("initialize", "seal_heap", "run", "run_thread", "interrupt", "malloc")
#: The value of a global that is not a constant.
STACK_POINTER = -1


def needed_symbols(library: Module, replaced: set[str]) -> list[str]:
    """The imports of libpython that our module has to export."""
    provided = {"__stack_pointer", "__memory_base", "__table_base", *library.exports, *replaced}
    return sorted({item.name for item in library.imported_functions + library.imported_globals} - provided)


class Linker:
    def __init__(self, library: Module, ours: Module) -> None:
        self.library, self.ours = library, ours
        self.imports = [item for item in ours.imported_functions if item.module in HOST_MODULES]
        self.signatures = [ours.types[item.type] for item in self.imports]
        self.library_shift = len(self.signatures) - len(library.imported_functions)
        self.signatures += [library.types[index] for index in library.function_types]
        self.our_shift = len(self.signatures) - len(ours.imported_functions)
        self.signatures += [ours.types[index] for index in ours.function_types]
        self.types = list(dict.fromkeys(library.types + ours.types))

        self.functions = {library: self._library_functions(), ours: self._our_functions()}
        self.globals = {ours: [STACK_POINTER] + [value.offset for value in ours.globals[1:]]}
        ((start, entries),) = ours.elements
        self.table = [0] * start.offset + [self.functions[ours][index] for index in entries]
        self.table_start = start.offset
        self.globals[library] = self._library_globals()

    def _our_export(self, name: str) -> int | None:
        export = self.ours.exports.get(f"__wrap_{name}") or self.ours.exports.get(name)
        return export[1] + self.our_shift if export and export[0] == wasm.FUNCTION_KIND else None

    def _checked(self, name: str, target: int | None, signature: bytes) -> int:
        if target is None:
            raise ValueError(f"nothing defines {name}")
        if self.signatures[target] != signature:
            raise ValueError(f"{name} has the wrong type: {self.signatures[target].hex()}, not {signature.hex()}")
        return target

    def _library_functions(self) -> list[int]:
        library = self.library
        targets = [
            self._checked(item.name, self._our_export(item.name), library.types[item.type])
            for item in library.imported_functions
        ]
        for index, kind in enumerate(library.function_types, len(targets)):
            name = library.names[index]
            replaced = f"__wrap_{name}" in self.ours.exports or (name.startswith("sqlite3_") and self._our_export(name))
            own = index + self.library_shift
            targets.append(self._checked(name, self._our_export(name), library.types[kind]) if replaced else own)
        return targets

    def _our_functions(self) -> list[int]:
        by_name = {name: index + self.library_shift for index, name in self.library.names.items()}
        targets = [
            self.imports.index(item)
            if item in self.imports
            else self._checked(item.name, by_name.get(item.name), self.ours.types[item.type])
            for item in self.ours.imported_functions
        ]
        targets += [index + self.our_shift for index in range(len(targets), len(targets) + len(self.ours.bodies))]
        return targets

    def _our_address(self, name: str) -> int:
        return self.globals[self.ours][self.ours.exports[name][1]]

    def _library_globals(self) -> list[int]:
        library, imported = self.library, len(self.library.imported_globals)
        data = self._our_address("library_data")
        fixed = {"__stack_pointer": STACK_POINTER, "__memory_base": data, "__table_base": len(self.table)}
        self.table += [self.functions[library][index] for index in library.elements[0][1]]
        values = []
        for item in library.imported_globals:
            own = library.exports.get(item.name)
            if item.module == "GOT.func":
                values.append(len(self.table))
                self.table.append(self.functions[library][own[1]] if own else self._our_export(item.name))
            elif item.module == "GOT.mem":
                values.append(data + library.globals[own[1] - imported].offset if own else self._our_address(item.name))
            else:
                values.append(fixed[item.name])
        return values + [offset + (0 if base is None else values[base]) for offset, base in library.globals]

    def _relocate(self, module: Module, body: bytes, callees: list[int]) -> bytes:
        reader = Reader(body)
        reader.vector(lambda locals_: (locals_.number(), locals_.byte()))
        pieces, copied = [], 0
        while (start := wasm.PORTABLE.match(body, reader.position).end()) < len(body):
            reader.position = start
            opcode, operand = reader.byte(), reader.number()
            if opcode == wasm.BR_TABLE:
                for _ in range(operand + 1):
                    reader.number()
                continue
            if opcode == wasm.CALL:
                callees.append(self.functions[module][operand])
                replacement = bytes([opcode]) + unsigned(callees[-1])
            elif opcode == wasm.CALL_INDIRECT:
                reader.number()
                replacement = bytes([opcode]) + unsigned(self.types.index(module.types[operand])) + b"\0"
            elif opcode in (wasm.GLOBAL_GET, wasm.GLOBAL_SET) and self.globals[module][operand] == STACK_POINTER:
                replacement = bytes([opcode, 0])
            elif opcode == wasm.GLOBAL_GET:
                replacement = constant(self.globals[module][operand])
            else:
                raise ValueError(f"cannot relocate opcode {opcode:#x}")
            pieces += body[copied:start], replacement
            copied = reader.position
        return b"".join([*pieces, body[copied:]])

    def _code(self, entry_points: list[int]) -> list[bytes]:
        """The bodies of all functions; one that nothing reaches is just `unreachable`."""
        sources = [(module, body) for module in (self.library, self.ours) for body in module.bodies]
        code: dict[int, bytes] = {}
        pending = entry_points + self.table
        while pending:
            index = pending.pop() - len(self.imports)
            if index >= 0 and index not in code:
                code[index] = self._relocate(*sources[index], pending)
        return [code.get(index, b"\0\0\x0b") for index in range(len(sources))]

    def module(self) -> bytes:
        def name(text: str) -> bytes:
            return sized(text.encode())

        type_of = [unsigned(self.types.index(signature)) for signature in self.signatures]
        exports = {entry: self.ours.exports[entry][1] + self.our_shift for entry in ENTRY_POINTS}
        imports = [name(item.module) + name(item.name) + b"\0" + kind for item, kind in zip(self.imports, type_of)]
        entries = vector(map(unsigned, self.table[self.table_start :]))
        return wasm.encode(
            {
                wasm.TYPE: vector(self.types),
                wasm.IMPORT: vector(imports),
                wasm.FUNCTION: vector(type_of[len(imports) :]),
                wasm.TABLE: vector([b"\x70\x01" + unsigned(len(self.table)) * 2]),
                wasm.MEMORY: vector([b"\0" + unsigned(1)]),
                wasm.GLOBAL: vector([b"\x7f\x01" + constant(self.ours.globals[0].offset) + b"\x0b"]),
                wasm.EXPORT: vector(
                    [name(entry) + b"\0" + unsigned(index) for entry, index in exports.items()]
                    + [name("stack_pointer") + b"\x03\0", name("memory") + b"\x02\0"]
                ),
                wasm.ELEMENT: vector([b"\0" + constant(self.table_start) + b"\x0b" + entries]),
                wasm.CODE: vector(map(sized, self._code(list(exports.values())))),
            }
        )

    def memory(self) -> bytes:
        image = bytearray(-(-self._our_address("__heap_base") // PAGE) * PAGE)
        for module in (self.ours, self.library):
            for (offset, base), data in module.data:
                start = offset + (0 if base is None else self.globals[module][base])
                image[start : start + len(data)] = data
        return bytes(image)
