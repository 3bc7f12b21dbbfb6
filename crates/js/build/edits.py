"""Applies the `.edits` files here. Each text must be found exactly once, so that a new release cannot drop an edit."""

from __future__ import annotations

from pathlib import Path


def _lines(block: str, kinds: str) -> str:
    return "".join(f"{line[1:]}\n" for line in block.splitlines() if line[0] in kinds)


def apply(name: str, original: bytes) -> bytes:
    """`name` is that of the C file."""
    source = original.decode()
    for block in Path(__file__).with_name(name).with_suffix(".edits").read_text(encoding="utf-8").split("\n\n"):
        old, new = _lines(block, " -"), _lines(block, " +")
        if old and source.count(f"\n{old}") != 1:
            raise RuntimeError(f"{name} does not have exactly one place for this edit:\n{block}")
        source = source.replace(f"\n{old}", f"\n{new}") if old else source
    return source.encode()
