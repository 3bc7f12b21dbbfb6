//! Node's file calls as small programs. File transfers lose the reason for a failure; the C locale's messages keep it.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use sunaba_backend::posix::quote;
use sunaba_backend::{
    DirEntry, Error, ErrorKind, FileKind, FileWriter, Metadata, Remove, Result, Sha256, Staged, WriteMode, WriteOptions,
};

use super::{Answer, Machine};
use crate::http::unreadable;
use crate::runtime::retrying;

/// For work that grows with the data: checksums, and moving or removing trees.
pub(super) const LONG: Duration = Duration::from_secs(3600);

const REASONS: &[(&str, &str)] = &[
    ("No such file or directory", "ENOENT"),
    ("Not a directory", "ENOTDIR"),
    ("Is a directory", "EISDIR"),
    ("File exists", "EEXIST"),
    ("Directory not empty", "ENOTEMPTY"),
    ("Permission denied", "EACCES"),
    ("Operation not permitted", "EPERM"),
    ("Read-only file system", "EROFS"),
    ("No space left on device", "ENOSPC"),
    ("uota exceeded", "EDQUOT"),
    ("levels of symbolic links", "ELOOP"),
    ("Symbolic link loop", "ELOOP"),
    ("name too long", "ENAMETOOLONG"),
    ("Invalid argument", "EINVAL"),
    ("ross-device link", "EXDEV"),
    ("Is a tree", "ERR_FS_EISDIR"),
];

pub(super) const HELPERS: &str = r#"fail() { echo "$1" >&2; exit 1; }
exists() { [ -e "$1" ] || [ -L "$1" ]; }
is_tree() { [ -d "$1" ] && [ ! -L "$1" ]; }"#;

/// rename(2), which unlike `mv` never moves something into its target.
const MOVE: &str = r#"move() {
  stat "$1" >/dev/null || exit
  if is_tree "$1"; then
    [ ! "$1" -ef "$2" ] || return 0
    case $2 in "${1%/}"/*) fail "Invalid argument" ;; esac
    if is_tree "$2"; then rmdir "$2" || exit; elif exists "$2"; then fail "Not a directory"; fi
  elif is_tree "$2"; then fail "Is a directory"
  elif [ -d "$2" ]; then rm -f "$2" || exit
  elif [ "$1" = "$2" ]; then return 0
  fi
  mv -f "$1" "$2" || exit
}"#;

/// Prints the record of the entry `$name`, for [`parse_entry`].
pub(super) const KIND: &str = r#"if [ -L "$name" ]; then kind=l; elif [ -d "$name" ]; then kind=d; elif [ -f "$name" ]; then kind=f; else kind=o; fi
printf '%s\0' "$kind$name""#;

pub(super) const SUM: &str = "sum=sha256sum; command -v $sum >/dev/null || sum='shasum -a 256'";

/// Fails if the account may not read `$p`.
const READABLE: &str = r#"[ ! -d "$p" ] || fail "Is a directory"; [ -p "$p" ] || : <"$p""#;
/// Files of `/proc` and `/sys` take no blocks, and their sizes say nothing. The most that is read of one.
const MAX_GENERATED_BYTES: usize = 32 << 20;

impl Machine {
    pub fn stat(&self, path: &str, follow: bool) -> Result<Metadata> {
        let (call, flag) = if follow { ("stat", "-L") } else { ("lstat", "") };
        let answer = self.query(&self.about(call, path, &format!("stat {flag} {} \"$p\"", self.stat_format))?)?;
        parse_stat(&String::from_utf8_lossy(&answer.for_file(call, path)?))
    }

    pub fn stat_all(&self, paths: &[&str]) -> Result<Vec<Result<Metadata>>> {
        // One `stat` for all, unless some path is at fault.
        let program = format!(
            r#"paths=({})
if all=$(stat -L {format} "${{paths[@]}}" 2>/dev/null); then while read -r line; do printf '%s\0' "$line"; done <<<"$all"; exit 0; fi
for p in "${{paths[@]}}"; do stat -L {format} "$p" 2>&1; printf '\0'; done"#,
            self.words(paths)?,
            format = self.stat_format
        );
        let answer = self.query(&program)?.success("look at the files")?;
        let answer = String::from_utf8_lossy(&answer);
        let read = |(text, path): (&str, &&str)| parse_stat(text).map_err(|_| file_error(text.trim(), "stat", path));
        all_of(answer.split_terminator('\0').zip(paths).map(read).collect(), paths)
    }

    pub fn checksums(&self, paths: &[&str]) -> Result<Vec<Sha256>> {
        let program = format!("{SUM}\nfor p in {}; do $sum <\"$p\" || exit; done", self.words(paths)?);
        let answer = retrying(|| self.command(&program, LONG))?.success("compute checksums")?;
        let sums =
            String::from_utf8_lossy(&answer).lines().filter_map(|line| Sha256::from_hex(line.get(..64)?)).collect();
        all_of(sums, paths)
    }

    pub fn read_dir(&self, path: &str) -> Result<Vec<DirEntry>> {
        let program = format!(
            "cd \"$p\" || exit; [ -r . ] || fail 'Permission denied'\nshopt -s dotglob nullglob; for name in *; do {KIND}; done"
        );
        let listing = self.query(&self.about("scandir", path, &program)?)?.for_file("scandir", path)?;
        Ok(listing.split(|&byte| byte == 0).filter_map(parse_entry).collect())
    }

    pub fn read_link(&self, path: &str) -> Result<String> {
        let program = r#"stat "$p" >/dev/null || exit; [ -L "$p" ] || fail "Invalid argument"; readlink -n "$p""#;
        let text = self.query(&self.about("readlink", path, program)?)?.for_file("readlink", path)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub fn mkdir(&self, path: &str, recursive: bool) -> Result<()> {
        if !recursive {
            return self.change("mkdir", path, r#"mkdir "$p""#);
        }
        self.query(&self.about("mkdir", path, r#"mkdir -p "$p""#)?)?.for_file("mkdir", path).map(drop)
    }

    pub fn remove(&self, path: &str, options: Remove) -> Result<()> {
        let remove =
            if options.recursive { r#"rm -rf "$p""# } else { r#"! is_tree "$p" || fail "Is a tree"; rm -f "$p""# };
        let result = self.change("rm", path, &format!("stat \"$p\" >/dev/null || exit; {remove}"));
        result.or_else(|error| if options.force && error.code == Some("ENOENT") { Ok(()) } else { Err(error) })
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<()> {
        self.change("rename", from, &format!("{MOVE}\nmove \"$p\" {}", self.word("rename", to)?))
    }

    pub fn chmod(&self, path: &str, mode: u32) -> Result<()> {
        self.change("chmod", path, &format!("stat -L \"$p\" >/dev/null && chmod {:05o} \"$p\"", mode & 0o7777))
    }

    pub fn symlink(&self, target: &str, path: &str) -> Result<()> {
        self.word("symlink", target)?;
        self.change(
            "symlink",
            path,
            &format!("! exists \"$p\" || fail 'File exists'; ln -s -- {} \"$p\"", quote(target)),
        )
    }

    pub fn hard_link(&self, existing: &str, path: &str) -> Result<()> {
        let program = format!(
            r#"old={}; stat "$old" >/dev/null || exit; ! exists "$p" || fail 'File exists'
! is_tree "$old" || fail 'Operation not permitted'; ln "$old" "$p""#,
            self.word("link", existing)?
        );
        self.change("link", path, &program)
    }

    pub fn real_path(&self, path: &str) -> Result<String> {
        let program = r#"stat -L "$p" >/dev/null && readlink -fn "$p""#;
        let text = self.query(&self.about("realpath", path, program)?)?.for_file("realpath", path)?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    pub fn set_times(&self, path: &str, accessed: SystemTime, modified: SystemTime) -> Result<()> {
        let stamp = |time| jiff::Timestamp::try_from(time).map_err(|_| Error::fs("EINVAL", "utime", path));
        let (accessed, modified) = (stamp(accessed)?, stamp(modified)?);
        let program = format!(r#"stat -L "$p" >/dev/null && touch -cad {accessed} "$p" && touch -cmd {modified} "$p""#);
        self.change("utime", path, &program)
    }

    pub fn open_read(&self, path: &str) -> Result<Box<dyn Read + Send>> {
        if !self.link.downloads_as_user()
            && let Some(data) = self.read_if_generated(path)?
        {
            return Ok(Box::new(io::Cursor::new(data)));
        }
        let explain = self.about("open", path, READABLE)?;
        retrying(|| self.link.download(&self.absolute(path))).map_err(|error| {
            let reachable = !matches!(error.kind, ErrorKind::Network | ErrorKind::Timeout | ErrorKind::Auth);
            let answer = reachable.then(|| self.query(&explain).ok()).flatten();
            answer.and_then(|answer| answer.for_file("open", path).err()).unwrap_or(error)
        })
    }

    /// Checks that the account may read the file, and reads it as that account if it has no stored contents.
    fn read_if_generated(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let program = format!(
            r#"{READABLE} || exit
[ -f "$p" ] || exit 0
read -r blocks size <<<"$(stat -L -c '%b %s' "$p" 2>/dev/null)"
[ "$blocks" = 0 ] && ((size <= 65536)) || exit 0
printf +; head -c {} <"$p""#,
            MAX_GENERATED_BYTES + 1
        );
        match self.query(&self.about("open", path, &program)?)?.for_file("open", path)?.strip_prefix(b"+") {
            Some(data) if data.len() > MAX_GENERATED_BYTES => Err(Error::fs("EFBIG", "read", path)),
            data => Ok(data.map(<[u8]>::to_vec)),
        }
    }

    /// The bytes go to a private file first, so a broken connection leaves the old content whole.
    pub fn open_write(self: &Arc<Self>, path: &str, options: WriteOptions) -> Result<Box<dyn FileWriter>> {
        let guard =
            if options.mode == WriteMode::CreateNew { r#"! exists "$p" || fail "File exists"; set -C"# } else { ":" };
        let redirect = if options.mode == WriteMode::Append { ">>" } else { ">" };
        let (umask, chmod) = match options.permissions {
            Some(mode) => ("umask 077", format!("[ -n \"$old\" ] || chmod {:o} \"$p\"", mode & 0o7777)),
            None => (":", ":".to_owned()),
        };
        let part = self.scratch();
        let program = format!(
            "part={}; trap 'rm -f \"$part\"' EXIT\n{guard}; old=; ! exists \"$p\" || old=1\n{umask}; cat \"$part\" {redirect}\"$p\" || exit; {chmod}",
            quote(&part)
        );
        self.word("open", path)?;
        Ok(Box::new(Placed { upload: self.link.upload(&part)?, machine: self.clone(), path: path.to_owned(), program }))
    }

    pub fn stage(&self, file: &Staged) -> Result<Box<dyn FileWriter>> {
        self.word("open", &file.part)?;
        self.link.upload(&self.absolute(&file.part))
    }

    pub fn commit(&self, files: &[Staged]) -> Result<()> {
        let mut program = format!("{HELPERS}\n{MOVE}");
        for file in files {
            let (part, target) = (self.word("rename", &file.part)?, self.word("rename", &file.target)?);
            program += &format!("\nchmod {:o} {part} || exit; move {part} {target}; echo", file.permissions);
        }
        let answer = self.command(&program, LONG)?;
        // One line was printed for each file that is in place.
        let failed = files.get(answer.stdout.len()).map_or("", |file| &file.target);
        answer.for_file("rename", failed).map(drop)
    }

    /// Runs a program that must not be repeated.
    fn change(&self, call: &str, path: &str, program: &str) -> Result<()> {
        self.command(&self.about(call, path, program)?, LONG)?.for_file(call, path).map(drop)
    }

    /// `program` with `$p` set to the absolute path.
    fn about(&self, call: &str, path: &str, program: &str) -> Result<String> {
        Ok(format!("{HELPERS}\np={}\n{program}", self.word(call, path)?))
    }

    pub(super) fn word(&self, call: &str, path: &str) -> Result<String> {
        match path {
            "" => Err(Error::fs("ENOENT", call, path)),
            _ if path.contains('\0') => Err(Error::fs("EINVAL", call, path)),
            _ => Ok(quote(&self.absolute(path))),
        }
    }

    pub(super) fn words(&self, paths: &[&str]) -> Result<String> {
        Ok(paths.iter().map(|path| self.word("stat", path)).collect::<Result<Vec<_>>>()?.join(" "))
    }
}

impl Answer {
    pub(super) fn for_file(self, call: &str, path: &str) -> Result<Vec<u8>> {
        if self.code == 0 { Ok(self.stdout) } else { Err(file_error(&self.complaint(), call, path)) }
    }
}

pub(super) fn parse_entry(record: &[u8]) -> Option<DirEntry> {
    let kind = match record.first()? {
        b'f' => FileKind::File,
        b'd' => FileKind::Directory,
        b'l' => FileKind::Symlink,
        _ => FileKind::Other,
    };
    Some(DirEntry { name: String::from_utf8_lossy(&record[1..]).into_owned(), kind })
}

fn file_error(complaint: &str, call: &str, path: &str) -> Error {
    match REASONS.iter().find(|(words, _)| complaint.ends_with(words)) {
        Some((_, code)) => Error::fs(code, call, path),
        None => Error { code: Some("EIO"), ..Error::new(ErrorKind::Api, format!("EIO: {complaint}, {call} '{path}'")) },
    }
}

fn all_of<T>(answers: Vec<T>, paths: &[&str]) -> Result<Vec<T>> {
    if answers.len() == paths.len() {
        Ok(answers)
    } else {
        Err(unreadable("the machine", "too few answers about its files"))
    }
}

/// Reads `MODE SIZE SECONDS`, perhaps followed by a date whose time has a fraction.
fn parse_stat(line: &str) -> Result<Metadata> {
    let parse = || {
        let mut words = line.split_whitespace();
        let mode = u32::from_str_radix(words.next()?, 16).ok()?;
        let (size, seconds): (u64, f64) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let fraction = words.nth(1).and_then(|time| time[time.find('.')?..].parse().ok()).unwrap_or(0.0);
        let kind = match mode >> 12 {
            0o10 => FileKind::File,
            0o04 => FileKind::Directory,
            0o12 => FileKind::Symlink,
            _ => FileKind::Other,
        };
        Some(Metadata { kind, size, mode: mode & 0o7777, modified_ms: (seconds + fraction) * 1000.0 })
    };
    parse().ok_or_else(|| unreadable("the machine's stat", &format!("{line:?}")))
}

/// An upload, and the program that puts it in its place.
struct Placed {
    upload: Box<dyn FileWriter>,
    machine: Arc<Machine>,
    path: String,
    program: String,
}

impl Write for Placed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.upload.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.upload.flush()
    }
}

impl FileWriter for Placed {
    fn finish(self: Box<Self>) -> Result<()> {
        self.upload.finish()?;
        self.machine.change("open", &self.path, &self.program)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_gnu_and_bsd_stat() {
        let gnu = parse_stat("81a4 12 1700000000 2023-11-14 22:13:20.250000000 +0000\n").unwrap();
        assert_eq!(gnu, Metadata { kind: FileKind::File, size: 12, mode: 0o644, modified_ms: 1_700_000_000_250.0 });
        assert_eq!(parse_stat("41ed 64 5\n").unwrap().kind, FileKind::Directory);
    }

    #[test]
    fn a_file_name_cannot_pose_as_the_reason() {
        assert_eq!(
            file_error("stat: cannot statx '/Is a directory': Permission denied", "stat", "x").code,
            Some("EACCES")
        );
    }
}
