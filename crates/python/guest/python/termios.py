"""Nothing here is a terminal, so this has Linux's constants, and every call fails as it does there on a pipe."""

import errno
import io
import os
from typing import NoReturn


class error(Exception):  # noqa: N801, N818
    pass


def _name(names: str, values: object) -> None:
    globals().update((name, value) for name, value in zip(names.split(), values, strict=False) if name != "_")


_BITS = [1 << place for place in range(16)]
_name("IGNBRK BRKINT IGNPAR PARMRK INPCK ISTRIP INLCR IGNCR ICRNL IUCLC IXON IXANY IXOFF IMAXBEL", _BITS)
_name("OPOST OLCUC ONLCR OCRNL ONOCR ONLRET OFILL OFDEL", _BITS)
_name("ISIG ICANON XCASE ECHO ECHOE ECHOK ECHONL NOFLSH TOSTOP ECHOCTL ECHOPRT ECHOKE FLUSHO _ PENDIN IEXTEN", _BITS)
_name("CSTOPB CREAD PARENB PARODD HUPCL CLOCAL", _BITS[6:])
_name("CS5 CS6 CS7 CS8 CSIZE NCCS", (0, 16, 32, 48, 48, 32))
_name("VINTR VQUIT VERASE VKILL VEOF VTIME VMIN VSWTC VSTART VSTOP VSUSP VEOL VREPRINT VDISCARD", range(14))
_name("VWERASE VLNEXT VEOL2", range(14, 17))
_name("B0 B50 B75 B110 B134 B150 B200 B300 B600 B1200 B1800 B2400 B4800 B9600 B19200 B38400", range(16))
_name("B57600 B115200 B230400 B460800", range(4097, 4101))
_name("TCSANOW TCSADRAIN TCSAFLUSH", range(3))
_name("TCIFLUSH TCOFLUSH TCIOFLUSH", range(3))
_name("TCOOFF TCOON TCIOFF TCION", range(4))
_name("TIOCSCTTY TIOCGPGRP TIOCSPGRP TIOCOUTQ TIOCSTI TIOCGWINSZ TIOCSWINSZ", range(0x540E, 0x5415))
_name("TCGETS TCSETS FIONREAD FIONBIO TIOCNOTTY", (0x5401, 0x5402, 0x541B, 0x5421, 0x5422))


def tcgetattr(fd: int | io.IOBase, /, *_: object) -> NoReturn:
    try:
        os.fstat(fd if isinstance(fd, int) else fd.fileno())
    except io.UnsupportedOperation:
        raise
    except OSError as failure:
        raise error(*failure.args) from None
    raise error(errno.ENOTTY, os.strerror(errno.ENOTTY))


tcsetattr = tcsendbreak = tcdrain = tcflush = tcflow = tcgetwinsize = tcsetwinsize = tcgetattr
