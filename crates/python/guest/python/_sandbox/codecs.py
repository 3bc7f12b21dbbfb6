"""What `_bz2` and `_lzma` share: streams that the host converts a block at a time."""

import contextlib
import sys
from collections.abc import Buffer

from .host import call

BLOCK = 1 << 16


class Codec:
    _number: int | None = None

    def _finish(self) -> bytes:
        number, self._number = self._number, None
        return call("end_codec", number)

    def __del__(self) -> None:
        if self._number is not None:
            with contextlib.suppress(OSError):
                self._finish()


class Compressor(Codec):
    def __init__(self, kind: str, level: int) -> None:
        self._number = call("codec", kind, level)

    def compress(self, data: Buffer, /) -> bytes:
        if self._number is None:
            raise ValueError("Compressor has been flushed")
        view = memoryview(data).cast("B")
        blocks = (bytes(view[start : start + BLOCK]) for start in range(0, len(view), BLOCK))
        return b"".join(call("convert", self._number, block, 0)[1] for block in blocks)

    def flush(self) -> bytes:
        if self._number is None:
            raise ValueError("Repeated call to flush()")
        return self._finish()


class Decompressor(Codec):
    eof = False
    needs_input = True
    unused_data = b""
    _pending = memoryview(b"")

    def _kind(self, first_byte: int) -> str:
        raise NotImplementedError

    def _damaged(self, reason: str) -> Exception:
        raise NotImplementedError

    def decompress(self, data: Buffer, max_length: int = -1) -> bytes:
        if self.eof:
            raise EOFError("End of stream already reached")
        if data:
            self._pending = memoryview(b"".join((self._pending, data)))
        if self._number is None:
            if not self._pending:
                return b""
            self._number = call("codec", self._kind(self._pending[0]), None)
        room, pieces = sys.maxsize if max_length < 0 else max_length, []
        while room and not self.eof:
            try:
                used, piece, ended = call("convert", self._number, bytes(self._pending[:BLOCK]), room)
            except OSError as error:
                raise self._damaged(error.strerror) from None
            self._pending, self.eof = self._pending[used:], bool(ended)
            if not used and not piece:
                break
            pieces.append(piece)
            room -= len(piece)
        self.needs_input = bool(room) and not self.eof
        if self.eof:
            self.unused_data = self._finish() + self._pending
        return b"".join(pieces)
