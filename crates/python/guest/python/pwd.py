"""The user database: the sandbox's /etc/passwd."""

from typing import NamedTuple


class struct_passwd(NamedTuple):  # noqa: N801
    pw_name: str
    pw_passwd: str
    pw_uid: int
    pw_gid: int
    pw_gecos: str
    pw_dir: str
    pw_shell: str


def getpwall() -> list[struct_passwd]:
    with open("/etc/passwd") as file:
        users = [line.rstrip("\n").split(":") for line in file if ":" in line]
    return [struct_passwd(name, password, int(uid), int(gid), *rest) for name, password, uid, gid, *rest in users]


def getpwuid(uid: int, /) -> struct_passwd:
    for user in getpwall():
        if user.pw_uid == uid:
            return user
    raise KeyError(f"getpwuid(): uid not found: {uid}")


def getpwnam(name: str, /) -> struct_passwd:
    for user in getpwall():
        if user.pw_name == name:
            return user
    raise KeyError(f"getpwnam(): name not found: {name!r}")
