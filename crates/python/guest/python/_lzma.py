"""The engine of the `lzma` module, for .xz and .lzma files. Raw streams and custom filter chains are refused."""

from typing import NoReturn

from _sandbox.codecs import Compressor, Decompressor

FORMAT_AUTO, FORMAT_XZ, FORMAT_ALONE, FORMAT_RAW = range(4)
CHECK_NONE, CHECK_CRC32, CHECK_CRC64, CHECK_SHA256, CHECK_ID_MAX, CHECK_UNKNOWN = 0, 1, 4, 10, 15, 16
FILTER_LZMA1, FILTER_LZMA2 = 0x4000000000000001, 0x21
PRESET_DEFAULT, PRESET_EXTREME = 6, 1 << 31
_XZ_FIRST_BYTE = 0xFD


class LZMAError(Exception):
    pass


def _refuse(*_: object) -> NoReturn:
    raise LZMAError("raw LZMA streams, custom filters and other checks than CRC64 are not available in this sandbox")


_encode_filter_properties = _decode_filter_properties = _refuse


def is_check_supported(check_id: int, /) -> bool:
    return check_id == CHECK_CRC64


class LZMACompressor(Compressor):
    def __init__(
        self, format: int = FORMAT_XZ, check: int = -1, preset: int | None = None, filters: None = None
    ) -> None:
        if format not in (FORMAT_XZ, FORMAT_ALONE) or check not in (-1, CHECK_CRC64) or filters is not None:
            _refuse()
        level = PRESET_DEFAULT if preset is None else preset & ~PRESET_EXTREME
        if not 0 <= level <= 9:
            raise LZMAError("Invalid or unsupported options")
        super().__init__("xz" if format == FORMAT_XZ else "lzma", level)


class LZMADecompressor(Decompressor):
    def __init__(self, format: int = FORMAT_AUTO, memlimit: int | None = None, filters: None = None) -> None:
        if format == FORMAT_RAW or filters is not None:
            _refuse()
        self._format = format

    def _kind(self, first_byte: int) -> str:
        is_xz = first_byte == _XZ_FIRST_BYTE if self._format == FORMAT_AUTO else self._format == FORMAT_XZ
        return "xz" if is_xz else "lzma"

    def _damaged(self, reason: str) -> Exception:
        return LZMAError(f"Corrupt input data: {reason}")
