//! `find -printf` and `find -ls`.

use std::io::Write;

use bstr::ByteSlice;
use sunaba_process::{Errno, Failure, Process};
use sunaba_text::escape::{self, Escape};
use sunaba_text::printf::Spec;
use sunaba_vfs::walk::Walk;
use sunaba_vfs::{FileType, Metadata, Timestamp, USER_ID, path};

use crate::date::Clock;
use crate::files::volume::type_name;
use crate::mode;
use crate::system::USER_NAME;

/// The letter of `-type`.
pub(super) fn kind_letter(kind: FileType) -> u8 {
    if kind == FileType::File { b'f' } else { mode::kind_letter(kind) as u8 }
}

/// The file being printed.
pub(super) struct Subject<'a> {
    pub process: &'a Process,
    pub clock: &'a Clock,
    pub walk: &'a Walk<'a>,
    pub root_length: usize,
}

enum Piece {
    Byte(u8),
    /// With the second letter of `%Tk` and its like.
    Directive(Spec, u8),
}

pub(super) struct Format(Vec<Piece>);

impl Format {
    pub fn parse(process: &Process, mut text: &[u8]) -> Result<Self, Failure> {
        let mut pieces = Vec::new();
        while let Some(&byte) = text.split_off_first() {
            let (piece, length) = match (byte, text) {
                (b'\\', [b'c', ..]) => break,
                (b'\\', [b'\\', ..]) | (b'%', [b'%', ..]) => (Piece::Byte(byte), 1),
                (b'\\', _) => match escape::parse(text, escape::Style::C) {
                    Some((Escape::Byte(byte), length)) => (Piece::Byte(byte), length),
                    _ => {
                        process.warn(format_args!(
                            "warning: unrecognized escape `\\{}'",
                            text[..text.len().min(1)].as_bstr()
                        ));
                        (Piece::Byte(byte), 0)
                    }
                },
                (b'%', []) => return Err(Failure::new("error: % at end of format string")),
                (b'%', _) => {
                    let invalid =
                        |_| Failure::new(format_args!("error: invalid format directive `%{}'", text.as_bstr()));
                    let (spec, length) = Spec::parse(text).map_err(invalid)?;
                    match (spec.conversion, text.get(length)) {
                        (b'A' | b'B' | b'C' | b'T', Some(&field)) => (Piece::Directive(spec, field), length + 1),
                        (letter, _) if b"abcdDfFgGhHiklmMnpPsStuUyYZ".contains(&letter) => {
                            (Piece::Directive(spec, 0), length)
                        }
                        (letter, _) => {
                            process
                                .warn(format_args!("warning: unrecognized format directive `%{}'", char::from(letter)));
                            (Piece::Byte(byte), 0)
                        }
                    }
                }
                _ => (Piece::Byte(byte), 0),
            };
            pieces.push(piece);
            text = &text[length..];
        }
        Ok(Self(pieces))
    }

    pub fn push(&self, out: &mut Vec<u8>, subject: &Subject<'_>) -> Result<(), Errno> {
        for piece in &self.0 {
            match *piece {
                Piece::Byte(byte) => out.push(byte),
                Piece::Directive(spec, field) => subject.push(out, spec, field)?,
            }
        }
        Ok(())
    }
}

impl Subject<'_> {
    fn link_target(&self) -> Result<Vec<u8>, Errno> {
        if self.walk.kind() == FileType::Symlink {
            self.process.fs().read_link(self.walk.path())
        } else {
            Ok(Vec::new())
        }
    }

    fn push(&self, out: &mut Vec<u8>, spec: Spec, field: u8) -> Result<(), Errno> {
        self.process.check()?;
        let (walk, path) = (self.walk, self.walk.path());
        let name_start = path::trim_trailing_slashes(path).rfind_byte(b'/').map(|slash| slash + 1);
        let text: &[u8] = match spec.conversion {
            b'p' => path,
            b'f' => &path[name_start.filter(|&start| start < path.len()).unwrap_or(0)..],
            b'h' => name_start.map_or(b".", |start| &path[..start - 1]),
            b'H' => &path[..self.root_length],
            b'P' => path[self.root_length..].strip_prefix(b"/").unwrap_or(&path[self.root_length..]),
            b'u' | b'g' => USER_NAME.as_bytes(),
            b'U' | b'G' => &USER_ID.to_string().into_bytes(),
            b'l' => &self.link_target()?,
            b'y' => &[kind_letter(walk.kind())],
            b'Y' => &[match self.process.fs().metadata(path) {
                Ok(target) => kind_letter(target.kind),
                Err(Errno::ENOENT | Errno::ENOTDIR) => b'N',
                Err(Errno::ELOOP) => b'L',
                Err(_) => b'?',
            }],
            b'F' => self.process.fs().mount_of(path).map_or("unknown", |mount| type_name(&mount)).as_bytes(),
            b'Z' => b"",
            b'd' => {
                spec.push_signed(out, walk.depth() as i64);
                return Ok(());
            }
            b'm' => {
                return walk
                    .metadata()
                    .map(|file| Spec { conversion: b'o', ..spec }.push_unsigned(out, file.mode.into()));
            }
            b'S' => {
                let file = walk.metadata()?;
                let density = if file.size == 0 { 1.0 } else { file.blocks as f64 * 512.0 / file.size as f64 };
                Spec { conversion: b'g', ..spec }.push_float(out, density);
                return Ok(());
            }
            letter => &self.describe(&walk.metadata()?, letter, field),
        };
        spec.push_bytes(out, text);
        Ok(())
    }

    fn describe(&self, file: &Metadata, letter: u8, field: u8) -> Vec<u8> {
        let number = match letter {
            b'a' | b'A' => return self.time(file.accessed, field),
            b'B' => return self.time(file.created, field),
            b'c' | b'C' => return self.time(file.changed, field),
            b't' | b'T' => return self.time(file.modified, field),
            b'M' => return mode::describe(file.kind, file.mode).into(),
            b'b' => file.blocks,
            b'k' => file.blocks.div_ceil(2),
            b'D' => file.device,
            b'i' => file.inode,
            b'n' => file.links,
            _ => file.size,
        };
        number.to_string().into()
    }

    /// Wherever there are seconds, ten more digits follow them.
    fn time(&self, time: Timestamp, field: u8) -> Vec<u8> {
        let format: &[u8] = match field {
            0 => b"%a %b %e %T.%N0 %Y",
            b'@' => b"%s.%N0",
            b'+' => b"%F+%T.%N0",
            b'S' | b'T' | b'X' => &[b'%', field, b'.', b'%', b'N', b'0'],
            _ => &[b'%', field],
        };
        self.clock.format(format, time)
    }
}

/// The columns of `-ls`, which grow as wider numbers come.
pub(super) struct Listing([usize; 4]);

impl Default for Listing {
    fn default() -> Self {
        Self([9, 6, 3, 8])
    }
}

impl Listing {
    pub fn push(&mut self, out: &mut Vec<u8>, subject: &Subject<'_>) -> Result<(), Errno> {
        let file = subject.walk.metadata()?;
        let mut numbers = [file.inode, file.blocks.div_ceil(2), file.links, file.size].map(|number| number.to_string());
        for (text, width) in numbers.iter_mut().zip(&mut self.0) {
            *width = text.len().max(*width);
            *text = format!("{text:>0$}", *width);
        }
        let ([inode, blocks, links, size], mode) = (numbers, mode::describe(file.kind, file.mode));
        let _ = write!(out, "{inode} {blocks} {mode} {links} {USER_NAME:8} {USER_NAME:8} {size} ");
        let is_recent =
            (-3600..=180 * 86_400).contains(&subject.clock.now.seconds.saturating_sub(file.modified.seconds));
        subject.clock.push(out, if is_recent { b"%b %e %R " } else { b"%b %e  %Y " }, file.modified);
        push_name(out, subject.walk.path());
        if file.is_symlink() {
            out.extend_from_slice(b" -> ");
            push_name(out, &subject.link_target()?);
        }
        out.push(b'\n');
        Ok(())
    }
}

fn push_name(out: &mut Vec<u8>, name: &[u8]) {
    for &byte in name {
        match byte {
            b'\\' | b' ' | b'"' => out.extend([b'\\', byte]),
            b'!'..=b'~' => out.push(byte),
            7 | 11 => escape::push_octal(out, byte),
            _ => escape::push_escaped(out, byte),
        }
    }
}
