//! Which real program each command is compatible with. Scripts choose their GNU branch by `--version`.

/// A package, its version, and its programs.
const PACKAGES: [(&str, &str, &str); 12] = [
    (
        "GNU coreutils",
        "9.1",
        "[ arch b2sum base32 base64 basename basenc cat chgrp chmod chown cksum comm cp csplit cut date dd df dirname du \
         echo env expand expr factor false fmt fold groups head id install join link ln logname ls md5sum mkdir mkfifo \
         mktemp mv nice nl nohup nproc numfmt od paste pr printenv printf pwd readlink realpath rm rmdir seq sha1sum \
         sha224sum sha256sum sha384sum sha512sum shred shuf sleep sort split stat stdbuf sum sync tac tail tee test \
         timeout touch tr true truncate tsort tty uname unexpand uniq unlink wc whoami yes \
         dir dircolors hostid mknod pathchk users vdir who",
    ),
    ("GNU sed", "4.9", "sed"),
    ("GNU grep", "3.8", "grep egrep fgrep"),
    ("GNU findutils", "4.9.0", "find xargs"),
    ("GNU diffutils", "3.8", "cmp diff"),
    ("GNU tar", "1.34", "tar"),
    ("GNU gzip", "1.12", "gzip gunzip zcat zgrep zegrep zfgrep"),
    ("GNU gettext-runtime", "0.21", "envsubst"),
    ("GNU libc", "2.36", "getconf getent iconv locale"),
    ("util-linux", "2.38.1", "column flock getopt hexdump more rev setsid uuidgen"),
    ("procps-ng", "4.0.2", "free pgrep pkill ps uptime"),
    ("PSmisc", "23.6", "killall"),
];

/// Programs whose first line has a form of its own.
const BANNERS: [(&str, &str); 6] = [
    ("make", "GNU Make 4.3"),
    ("gmake", "GNU Make 4.3"),
    ("patch", "GNU patch 2.7.6"),
    ("time", "time (GNU Time) 1.9"),
    ("wget", "GNU Wget 1.21.3"),
    ("strings", "GNU strings (GNU Binutils) 2.40"),
];

/// The first line of the real program's `--version`.
pub(crate) fn banner(name: &str) -> Option<String> {
    let in_package = || {
        let (package, version, _) = PACKAGES.iter().find(|package| package.2.split(' ').any(|known| known == name))?;
        Some(format!("{name} ({package}) {version}"))
    };
    BANNERS.iter().find(|entry| entry.0 == name).map(|entry| entry.1.to_owned()).or_else(in_package)
}
