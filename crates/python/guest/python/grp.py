"""The group database: the sandbox's /etc/group."""

from typing import NamedTuple


class struct_group(NamedTuple):  # noqa: N801
    gr_name: str
    gr_passwd: str
    gr_gid: int
    gr_mem: list[str]


def getgrall() -> list[struct_group]:
    with open("/etc/group") as file:
        groups = [line.rstrip("\n").split(":") for line in file if ":" in line]
    return [
        struct_group(name, password, int(gid), users.replace(",", " ").split()) for name, password, gid, users in groups
    ]


def getgrgid(id: int) -> struct_group:
    for group in getgrall():
        if group.gr_gid == id:
            return group
    raise KeyError(f"getgrgid(): gid not found: {id}")


def getgrnam(name: str) -> struct_group:
    for group in getgrall():
        if group.gr_name == name:
            return group
    raise KeyError(f"getgrnam(): name not found: {name!r}")
