//! What a new sandbox starts with: a small Linux tree and a few variables.

use sunaba_process::{DEFAULT_PATH, Environment};
use sunaba_vfs::{FileSystem, OpenOptions, Result};

use super::Options;
use super::files::Embedder;

const DIRECTORIES: [&str; 5] = ["/etc", "/home", "/tmp", "/usr/local/bin", "/var/tmp"];

const FILES: [(&str, &str); 5] = [
    ("/etc/group", "root:x:0:\nuser:x:1000:\n"),
    ("/etc/hostname", "sandbox\n"),
    ("/etc/hosts", "127.0.0.1\tlocalhost sandbox\n::1\tlocalhost\n"),
    ("/etc/os-release", "NAME=sunaba\nID=sunaba\nPRETTY_NAME=\"sunaba sandbox (GNU/Linux-compatible)\"\n"),
    ("/etc/passwd", "root:x:0:0:root:/root:/bin/bash\nuser:x:1000:1000:user:/home/workspace:/bin/bash\n"),
];

pub(super) fn create(system: &FileSystem, options: &Options) -> Result<()> {
    let caller = Embedder { cwd: b"/", closing: None };
    let fs = system.view(&caller);
    for directory in DIRECTORIES {
        fs.create_dir_all(directory.as_bytes())?;
    }
    fs.set_mode(b"/tmp", 0o1777)?;
    fs.symlink(b"usr/bin", b"/bin")?;
    for (path, text) in FILES {
        fs.open_handle(path.as_bytes(), &OpenOptions::WRITE)?.write_at(text.as_bytes(), 0)?;
    }
    fs.create_dir_all(options.cwd.as_bytes())
}

pub(super) fn environment(home: &[u8]) -> Environment {
    let variables: [(&str, &[u8]); 6] = [
        ("HOME", home),
        ("LANG", b"C.UTF-8"),
        ("LOGNAME", b"user"),
        ("PATH", DEFAULT_PATH),
        ("SHELL", b"/bin/bash"),
        ("USER", b"user"),
    ];
    variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
}
