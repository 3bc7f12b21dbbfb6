"""The engine of the `bz2` module."""

from _sandbox.codecs import Compressor, Decompressor


class BZ2Compressor(Compressor):
    def __init__(self, compresslevel: int = 9, /) -> None:
        if not 1 <= compresslevel <= 9:
            raise ValueError("compresslevel must be between 1 and 9")
        super().__init__("bzip2", compresslevel)


class BZ2Decompressor(Decompressor):
    def _kind(self, first_byte: int) -> str:
        return "bzip2"

    def _damaged(self, reason: str) -> Exception:
        return OSError("Invalid data stream")
