"""Fills the gaps that this build leaves in library modules."""

import hashlib
import hmac
import io
import locale
import re
import zoneinfo
import zoneinfo._common
from collections.abc import Buffer

from .host import call, provide

set_any_locale = locale._setlocale


@provide(locale)
def _setlocale(category: int, name: str | None = None, /) -> str:
    """musl accepts any name, and then behaves as C.UTF-8."""
    if name and not re.fullmatch(r"((C|POSIX|C\.(?i:utf-?8));?)+", name):
        raise locale.Error("unsupported locale setting")
    return set_any_locale(category, name)


@provide(zoneinfo._common)
def load_tzdata(key: str) -> io.BytesIO:
    rules = call("zone", key.encode(errors="replace"))
    if rules is None:
        raise zoneinfo.ZoneInfoNotFoundError(f"No time zone found with key {key}")
    return io.BytesIO(rules)


@provide(zoneinfo, zoneinfo._tzpath)
def available_timezones() -> set[str]:
    return {name.decode() for name in call("zones")}


@provide(hashlib)
def pbkdf2_hmac(hash_name: str, password: Buffer, salt: Buffer, iterations: int, dklen: int | None = None) -> bytes:
    if iterations < 1:
        raise ValueError("iteration value must be greater than 0.")
    inner, outer = hashlib.new(hash_name), hashlib.new(hash_name)
    if dklen is None:
        dklen = inner.digest_size
    if dklen < 1:
        raise ValueError("key length must be greater than 0.")
    key = bytes(memoryview(password))
    key = (hashlib.new(hash_name, key).digest() if len(key) > inner.block_size else key).ljust(inner.block_size, b"\0")
    inner.update(key.translate(hmac.trans_36))
    outer.update(key.translate(hmac.trans_5C))
    derived = b""
    while len(derived) < dklen:
        block, total = bytes(memoryview(salt)) + (len(derived) // inner.digest_size + 1).to_bytes(4), 0
        for _ in range(iterations):
            for state in inner.copy(), outer.copy():
                state.update(block)
                block = state.digest()
            total ^= int.from_bytes(block)
        derived += total.to_bytes(inner.digest_size)
    return derived[:dklen]


hashlib.__all__ += ("pbkdf2_hmac",)
