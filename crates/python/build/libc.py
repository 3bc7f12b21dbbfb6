"""The C library: musl as zig ships it, with guest/c where it expects a kernel."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

import guestkit
import toolchain

SOURCES = """
    complex/*.c conf/*.c ctype/*.c dirent/*.c errno/*.c exit/*.c fcntl/*.c locale/*.c math/*.c multibyte/*.c prng/*.c
    select/*.c stat/*.c stdio/*.c stdlib/*.c string/*.c temp/*.c time/*.c unistd/*.c
    env/__environ.c env/*env.c fenv/fe?etexceptflag.c fenv/feholdexcept.c fenv/fesetround.c fenv/feupdateenv.c
    fenv/__flt_rounds.c internal/*scan.c internal/libc.c internal/procfdname.c internal/shgetc.c internal/syscall_ret.c
    legacy/getpagesize.c linux/getrandom.c linux/sysinfo.c linux/utimes.c
    misc/basename.c misc/dirname.c misc/ffs*.c misc/getauxval.c misc/getentropy.c misc/getrlimit.c misc/getrusage.c
    misc/ioctl.c misc/setrlimit.c misc/syscall.c misc/uname.c mman/madvise.c mman/mmap.c mman/mremap.c mman/msync.c
    mman/munmap.c network/h_errno.c network/hton?.c network/ntoh?.c network/in6addr_*.c network/inet_*.c
    sched/sched_yield.c signal/block.c signal/raise.c signal/restore.c signal/sigaction.c signal/sig*set.c
    signal/sigismember.c signal/signal.c signal/sigprocmask.c signal/sigrtm*.c
    thread/__lock.c thread/__syscall_cp.c thread/__timedwait.c thread/__wait.c thread/default_attr.c thread/lock_ptc.c
    thread/pthread_attr_*.c thread/pthread_cond*.c thread/pthread_equal.c thread/pthread_?etspecific.c
    thread/pthread_key_create.c thread/pthread_mutex*.c thread/pthread_once.c thread/pthread_rwlock_*.c
    thread/pthread_self.c thread/pthread_setcancelstate.c thread/pthread_sigmask.c thread/pthread_testcancel.c
    thread/pthread_cleanup_push.c thread/sem_destroy.c thread/sem_init.c thread/sem_post.c thread/sem_*wait.c
    thread/vmlock.c
"""
#: guest/c has these, or nothing needs them.
LEFT_OUT = """
    dirent/closedir.c dirent/dirfd.c dirent/*opendir.c dirent/readdir.c dirent/rewinddir.c dirent/seekdir.c
    dirent/telldir.c stdio/popen.c stdio/pclose.c string/memset.c time/localtime_r.c time/mktime.c time/timer_*.c
    time/strftime.c time/wcsftime.c string/memcmp.c string/memchr.c
"""
#: WebAssembly has instructions for these, which guest/c uses.
INSTRUCTIONS = "ceil", "copysign", "rint", "nearbyint", "sqrt", "trunc"


def internal_options() -> list[str]:
    """For code that is part of the library."""
    musl = toolchain.zig_folder() / "lib/libc/musl"
    folders = [toolchain.own_headers("musl"), *(musl / name for name in ("arch/riscv64", "arch/generic"))]
    folders += [musl / "src/include", musl / "src/internal", musl / "include"]
    return ["-ffreestanding", "-D_XOPEN_SOURCE=700", *(f"-I{folder}" for folder in folders)]


def compiler_runtime(folder: Path) -> None:
    """Wide arithmetic, and the parts of musl that zig has rewritten in its own language."""
    zig = toolchain.zig_folder()
    environment = {**os.environ, "ZIG_GLOBAL_CACHE_DIR": str(guestkit.CACHE / "zig")}
    environment["ZIG_LOCAL_CACHE_DIR"] = environment["ZIG_GLOBAL_CACHE_DIR"]
    options = ["-target", "wasm64-freestanding", "-OReleaseFast", "-fno-builtin", "-fno-compiler-rt", "-fstrip"]
    command = [zig / "zig", "build-obj", zig / "lib/compiler_rt.zig", *options, "-femit-bin=runtime.o"]
    subprocess.run(command, cwd=folder, env=environment, check=True)


def build() -> list[Path]:
    zig = toolchain.zig_folder()
    left_out = " ".join([LEFT_OUT, *(f"math/{name}.c math/{name}f.c" for name in INSTRUCTIONS)])
    files = toolchain.units(zig / "lib/libc/musl/src", SOURCES, ["-O2", "-std=c99", *internal_options()], left_out)
    runtime = guestkit.cached_folder("python compiler runtime", guestkit.digest(zig), compiler_runtime)
    return [toolchain.library("python libc", files), runtime / "runtime.o"]
