"""What `subprocess` starts programs with."""

import errno
import os
import stat
from collections.abc import Callable, Sequence

from _sandbox.host import failure
from _sandbox.processes import spawn
from _sandbox.system import Path


def fork_exec(
    args: Sequence[Path],
    candidates: Sequence[bytes],
    close_fds: bool,
    pass_fds: Sequence[int],
    cwd: Path | None,
    env: list[bytes] | None,
    stdin: int,
    _stdin_parent: int,
    _stdout_parent: int,
    stdout: int,
    _stderr_parent: int,
    stderr: int,
    _report_parent: int,
    report: int,
    restore_signals: bool,
    start_new_session: bool,
    process_group: int,
    gid: int | None,
    groups: list[int] | None,
    uid: int | None,
    umask: int,
    preexec_fn: Callable[[], object] | None,
    _allow_vfork: bool,
) -> int:
    if preexec_fn not in (None, os.setsid):
        raise failure(errno.ENOTSUP, "preexec_fn is not available in this sandbox")
    if not {uid, gid, *(groups or ())} <= {None, os.getuid()}:
        raise failure(errno.EPERM)
    if cwd is not None and not stat.S_ISDIR(os.stat(cwd).st_mode):
        raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), cwd)
    directory = None if cwd is None else os.fsencode(cwd)
    descriptors = {fd: fd for fd in pass_fds if fd != report}
    descriptors |= {number: fd for number, fd in enumerate((stdin, stdout, stderr)) if fd != -1}
    leads_group = start_new_session or process_group == 0 or preexec_fn is not None
    reason = errno.ENOENT
    for program in candidates:
        try:
            return spawn(program, args, env, directory, descriptors, None if umask < 0 else umask, leads_group)
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR):
                reason = error.errno
    raise OSError(reason, os.strerror(reason), args[0])
