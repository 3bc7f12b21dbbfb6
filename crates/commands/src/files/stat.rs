//! `stat`.

use sunaba_process::{Command, Errno, Failure, Opt, Outcome, Process};
use sunaba_text::escape::{self, Escape};
use sunaba_text::printf::Spec;
use sunaba_text::quote;
use sunaba_vfs::{FileType, Metadata, MountInfo, Timestamp, USER_ID};

use super::volume::{Space, type_name};
use crate::date::Clock;
use crate::mode;
use crate::report::{Context, for_each_operand};
use crate::system::USER_NAME;

pub(super) const COMMAND: Command = Command::new("stat", "Describe files or their mounts.", "[OPTION]... FILE...", run)
    .options(&[
        Opt::flag("L", "dereference", "follow links"),
        Opt::flag("f", "file-system", "describe the mount that holds the file"),
        Opt::value("", "cached", "MODE", "always, never or default; nothing is cached"),
        Opt::value("c", "format", "FORMAT", "print FORMAT and a newline for each file"),
        Opt::value("", "printf", "FORMAT", "print FORMAT, with backslash escapes"),
        Opt::flag("t", "terse", "print one line of numbers"),
    ])
    .details(
        "For files: %n name, %N quoted name and link target, %s size, %b blocks of %B bytes, %F kind, %a and %A mode,\n\
         %f raw mode, %u %U owner, %g %G group, %h links, %i inode, %d %D device, %m mount point, %o block size,\n\
         %w %x %y %z times of birth, access, modification and change (%W %X %Y %Z in seconds).\n\
         For mounts: %b blocks of %S bytes, %f and %a free, %c inodes, %d free inodes, %l longest name, %T type.",
    )
    .differences(&["Device files have the numbers 0,0."]);

const FILE: &str = "  File: %N\n  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F\n\
    Device: %Hd,%Ld\tInode: %-11i Links: %h\n\
    Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)\n\
    Access: %x\nModify: %y\nChange: %z\n Birth: %w\n";
const FILE_TERSE: &str = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n";
const MOUNT: &str = "  File: \"%n\"\n    ID: %-8i Namelen: %-7l Type: %T\n\
    Block size: %-10s Fundamental block size: %S\n\
    Blocks: Total: %-10b Free: %-10f Available: %a\nInodes: Total: %-10c Free: %d\n";
const MOUNT_TERSE: &str = "%n %i %l %t %s %S %b %f %a %c %d\n";

/// What `%F` prints.
pub(crate) fn kind_name(metadata: &Metadata) -> &'static str {
    match metadata.kind {
        FileType::File if metadata.size == 0 => "regular empty file",
        FileType::File => "regular file",
        FileType::Directory => "directory",
        FileType::Symlink => "symbolic link",
        FileType::Fifo => "fifo",
        FileType::CharDevice => "character special file",
        FileType::BlockDevice => "block special file",
        FileType::Socket => "socket",
    }
}

enum Value {
    Text(Vec<u8>),
    /// With its printf conversion.
    Number(u64, u8),
    Seconds(Timestamp),
}

struct Subject<'a> {
    process: &'a Process,
    name: &'a [u8],
    metadata: Metadata,
    mount: Option<MountInfo>,
    /// The style of `%N`.
    style: quote::Style,
}

fn run(process: &mut Process) -> Outcome {
    let args = process.parse_args()?;
    if let Some(option) = args.last("cached") {
        option.choose(&[("default", ()), ("never", ()), ("always", ())])?;
    }
    let of_mount = args.has("file-system");
    if of_mount && args.operands.contains(&&b"-"[..]) {
        return Err(sunaba_process::Failure::new(
            "using '-' to denote standard input does not work in file system mode",
        ));
    }
    let given = args.options.iter().rfind(|option| matches!(option.name, "format" | "printf"));
    let usual = [[FILE, FILE_TERSE], [MOUNT, MOUNT_TERSE]][usize::from(of_mount)][usize::from(args.has("terse"))];
    let format = given.map_or(usual.as_bytes(), |option| option.bytes());
    let style = given.map_or(quote::Style::Literal, |_| super::quoting_style(process, quote::Style::ShellEscapeAlways));
    for_each_operand(process, &args.operands, |name| {
        let fs = process.fs();
        let metadata = match name {
            b"-" => process.descriptor(0).and_then(|file| file.metadata()),
            _ if of_mount || args.has("dereference") => fs.metadata(name),
            _ => fs.symlink_metadata(name),
        };
        let metadata =
            metadata.about(if of_mount { "cannot read file system information for" } else { "cannot statx" }, name)?;
        let mount = if of_mount { Some(fs.mount_of(name).naming(name)?) } else { None };
        let subject = Subject { process, name, metadata, mount, style };
        subject.print(format, given.is_some_and(|option| option.name == "printf"))?;
        if given.is_some_and(|option| option.name == "format") { process.stdout().write_all(b"\n") } else { Ok(()) }
    })
}

impl Subject<'_> {
    fn print(&self, mut format: &[u8], escapes: bool) -> Result<(), Failure> {
        let out = self.process.stdout();
        while let Some(&byte) = format.split_off_first() {
            match (byte, format) {
                (b'%', [] | [b'%', ..]) => {
                    format.split_off_first();
                    out.write_all(b"%")?;
                }
                (b'%', _) => {
                    let parsed = Spec::parse(format).ok().filter(|parsed| parsed.0.conversion != b'%');
                    let invalid =
                        || Failure::new(format_args!("{}: invalid directive", quote::curly(&[b"%", format].concat())));
                    let (spec, length) = parsed.ok_or_else(invalid)?;
                    let bare_point = format[..length - 1].ends_with(b".");
                    format = &format[length..];
                    let value = match (&self.mount, spec.conversion, format.first()) {
                        (Some(mount), letter, _) => self.mount_value(mount, letter),
                        (None, half @ (b'H' | b'L'), Some(&letter @ (b'd' | b'r'))) => {
                            format = &format[1..];
                            Value::Number(
                                if letter == b'd' { device_half(self.metadata.device, half) } else { 0 },
                                b'u',
                            )
                        }
                        (None, letter, _) => self.file_value(letter)?,
                    };
                    out.append(|buffer| value.push(buffer, spec, bare_point))?;
                }
                (b'\\', [_, ..]) if escapes => {
                    let (byte, length) = match escape::parse(format, escape::Style::PrintfFormat) {
                        Some((Escape::Byte(byte), length)) => (byte, length),
                        _ => {
                            self.process
                                .warn(format_args!("warning: unrecognized escape '\\{}'", char::from(format[0])));
                            (format[0], 1)
                        }
                    };
                    format = &format[length..];
                    out.write_all(&[byte])?;
                }
                _ => out.write_all(&[byte])?,
            }
        }
        Ok(())
    }

    fn file_value(&self, letter: u8) -> Result<Value, Errno> {
        let (file, fs) = (&self.metadata, self.process.fs());
        let decimal = |number| Value::Number(number, b'u');
        Ok(match letter {
            b'a' => Value::Number(file.mode.into(), b'o'),
            b'A' => Value::Text(mode::describe(file.kind, file.mode).into()),
            b'b' => decimal(file.blocks),
            b'B' => decimal(512),
            b'd' => decimal(file.device),
            b'D' => Value::Number(file.device, b'x'),
            b'f' => Value::Number((file.kind.mode_bits() | file.mode).into(), b'x'),
            b'F' => Value::Text(kind_name(file).into()),
            b'u' | b'g' => decimal(USER_ID.into()),
            b'U' | b'G' => Value::Text(USER_NAME.into()),
            b'h' => decimal(file.links),
            b'i' => decimal(file.inode),
            b'm' => Value::Text(
                fs.mount_of(self.name).or_else(|_| fs.mount_of(sunaba_vfs::path::dirname(self.name)))?.target,
            ),
            b'n' => Value::Text(self.name.to_vec()),
            b'N' => {
                let mut text = Vec::new();
                quote::push(&mut text, self.name, self.style);
                if file.is_symlink() {
                    text.extend_from_slice(b" -> ");
                    quote::push(&mut text, &fs.read_link(self.name)?, self.style);
                }
                Value::Text(text)
            }
            b'o' => decimal(4096),
            b's' => decimal(file.size),
            b'r' | b'R' | b't' | b'T' => decimal(0),
            b'w'..=b'z' | b'W'..=b'Z' => {
                let times = [file.created, file.accessed, file.modified, file.changed];
                let time = times[usize::from(letter.to_ascii_lowercase() - b'w')];
                if letter.is_ascii_uppercase() {
                    Value::Seconds(time)
                } else {
                    Value::Text(Clock::new(self.process).format(b"%F %T.%N %z", time))
                }
            }
            _ => Value::Text(b"?".to_vec()),
        })
    }

    fn mount_value(&self, mount: &MountInfo, letter: u8) -> Value {
        let (space, decimal) = (Space::of(mount), |number| Value::Number(number, b'u'));
        match letter {
            b'a' | b'f' => decimal(space.free() / 4096),
            b'b' => decimal(space.total / 4096),
            b'c' => decimal(space.inodes().total),
            b'd' => decimal(space.inodes().free()),
            b'i' => Value::Number(self.metadata.device, b'x'),
            b'l' => decimal(255),
            b'n' => Value::Text(self.name.to_vec()),
            b's' | b'S' => decimal(4096),
            b't' => decimal(0),
            b'T' => Value::Text(type_name(mount).into()),
            _ => Value::Text(b"?".to_vec()),
        }
    }
}

/// The major (`H`) or minor number, as glibc splits a device number.
fn device_half(device: u64, half: u8) -> u64 {
    if half == b'H' {
        (device >> 8) & 0xfff | (device >> 32) & !0xfff
    } else {
        device & 0xff | (device >> 12) & 0xffff_ff00
    }
}

impl Value {
    fn push(&self, out: &mut Vec<u8>, spec: Spec, bare_point: bool) {
        match *self {
            Self::Text(ref text) => spec.push_bytes(out, text),
            Self::Number(number, conversion) => Spec { conversion, ..spec }.push_unsigned(out, number),
            Self::Seconds(time) => {
                let places = if bare_point { 9 } else { spec.precision.unwrap_or(0) };
                let nanos = if places == 0 { i128::from(time.seconds) * 1_000_000_000 } else { time.as_nanos() };
                let mut digits = format!("{}", nanos.abs() / 1_000_000_000);
                if places > 0 {
                    let mut fraction = format!("{:09}", nanos.abs() % 1_000_000_000).into_bytes();
                    fraction.resize(places, b'0');
                    digits.push('.');
                    digits.extend(fraction.into_iter().map(char::from));
                }
                Spec { conversion: b'd', precision: None, ..spec }.push_digits(out, nanos < 0, digits.as_bytes());
            }
        }
    }
}
