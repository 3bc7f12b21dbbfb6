//! Members in a tar stream. It reads and writes GNU, ustar and pax archives.
//!
//! The `tar` crate reads and writes the fields; its own reader would hold a long name of any size in memory.

use std::io::{self, Read, Write};

use bstr::ByteSlice;
use sunaba_process::Process;
use tar::{EntryType, Header, PaxExtensions};

use crate::archive::codec::copy;

pub(super) const BLOCK: u64 = 512;
const NAME_FIELD: usize = 100;
const PREFIX_FIELD: usize = 155;
const MAX_EXTENSION: u64 = 1 << 20;

#[derive(Clone)]
pub(super) struct Member {
    pub name: Vec<u8>,
    pub link: Vec<u8>,
    pub kind: EntryType,
    pub mode: u32,
    pub size: u64,
    pub modified: i64,
    /// The owner and the group: each a name, perhaps empty, and a number.
    pub owners: [(Vec<u8>, u64); 2],
}

fn invalid(message: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

pub(super) struct Archive<'a> {
    process: &'a Process,
    input: Box<dyn Read + 'a>,
    /// What is unread of the present member's contents.
    remaining: u64,
    /// Where the next header is.
    pub offset: u64,
    padding: u64,
    /// Whether an end marker may be followed by more members.
    pub skips_zeros: bool,
}

impl<'a> Archive<'a> {
    pub fn new(process: &'a Process, input: Box<dyn Read + 'a>) -> Self {
        Self { process, input, remaining: 0, offset: 0, padding: 0, skips_zeros: false }
    }

    /// The next member, whose contents can then be read from the archive.
    pub fn next_member(&mut self) -> io::Result<Option<Member>> {
        let mut overrides: Vec<(Vec<u8>, Vec<u8>)> = Vec::new();
        while let Some(header) = self.next_header()? {
            let kind = header.entry_type();
            let find = |key: &str| overrides.iter().rfind(|pair| pair.0 == key.as_bytes()).map(|pair| pair.1.clone());
            let number = |key| find(key)?.split_str(".").next()?.to_str().ok()?.parse::<i64>().ok();
            if kind.is_gnu_sparse() || overrides.iter().any(|pair| pair.0.starts_with(b"GNU.sparse")) {
                return Err(invalid("sparse members are not supported in this sandbox"));
            }
            if matches!(
                kind,
                EntryType::GNULongName | EntryType::GNULongLink | EntryType::XHeader | EntryType::XGlobalHeader
            ) {
                let data = self.read_extension(header.entry_size()?)?;
                let text = data.split_str("\0").next().unwrap_or_default().to_vec();
                match kind {
                    EntryType::GNULongName => overrides.push((b"path".into(), text)),
                    EntryType::GNULongLink => overrides.push((b"linkpath".into(), text)),
                    EntryType::XHeader => overrides.extend(
                        PaxExtensions::new(&data)
                            .flatten()
                            .map(|pair| (pair.key_bytes().into(), pair.value_bytes().into())),
                    ),
                    _ => {}
                }
                continue;
            }
            let name = find("path").unwrap_or_else(|| header.path_bytes().into_owned());
            let owner = |key, name: Option<&[u8]>, id: io::Result<u64>| {
                (find(key).or(name.map(Into::into)).unwrap_or_default(), id.unwrap_or(0))
            };
            let member = Member {
                kind: if kind.is_file() && name.ends_with(b"/") { EntryType::Directory } else { kind },
                link: find("linkpath").or(header.link_name_bytes().map(Into::into)).unwrap_or_default(),
                mode: header.mode()? & 0o7777,
                size: number("size").map_or_else(|| header.entry_size(), |size| Ok(size.cast_unsigned()))?,
                modified: number("mtime").unwrap_or(header.mtime().unwrap_or(0).cast_signed()),
                owners: [
                    owner("uname", header.username_bytes(), header.uid()),
                    owner("gname", header.groupname_bytes(), header.gid()),
                ],
                name,
            };
            self.expect_contents(if kind.is_dir() || kind.is_hard_link() { 0 } else { member.size });
            return Ok(Some(member));
        }
        // A compressed stream has its checksum at the very end.
        copy(self.process, &mut self.input, &mut io::sink()).map(|_| None)
    }

    fn expect_contents(&mut self, size: u64) {
        (self.remaining, self.padding) = (size, size.wrapping_neg() % BLOCK);
        self.offset = self.offset.saturating_add(size).saturating_add(BLOCK + self.padding);
    }

    fn read_extension(&mut self, size: u64) -> io::Result<Vec<u8>> {
        if size > MAX_EXTENSION {
            return Err(invalid("an extended header is too large"));
        }
        self.expect_contents(size);
        let mut data = Vec::new();
        self.read_to_end(&mut data).map(|_| data)
    }

    fn next_header(&mut self) -> io::Result<Option<Header>> {
        self.remaining = self.remaining.saturating_add(std::mem::take(&mut self.padding));
        copy(self.process, self, &mut io::sink())?;
        let mut block = Vec::with_capacity(BLOCK as usize);
        self.input.by_ref().take(BLOCK).read_to_end(&mut block)?;
        while self.skips_zeros && block == [0; BLOCK as usize] {
            self.process.check()?;
            self.offset += BLOCK;
            block.clear();
            self.input.by_ref().take(BLOCK).read_to_end(&mut block)?;
        }
        if block.iter().all(|&byte| byte == 0) && !(block.is_empty() && self.offset == 0) {
            return Ok(None);
        }
        let header = (block.len() == BLOCK as usize).then(|| Header::from_byte_slice(&block).clone());
        let is_sound = |header: &Header| {
            let mut recomputed = header.clone();
            recomputed.set_cksum();
            header.cksum().ok() == recomputed.cksum().ok()
        };
        let problem =
            if self.offset == 0 { "This does not look like a tar archive" } else { "A header is damaged or cut short" };
        header.filter(is_sound).map(Some).ok_or_else(|| invalid(problem))
    }
}

impl Read for Archive<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.by_ref().take(self.remaining).read(buffer)?;
        if count == 0 && self.remaining > 0 && !buffer.is_empty() {
            return Err(invalid("Unexpected EOF in archive"));
        }
        self.remaining -= count as u64;
        Ok(count)
    }
}

/// How names that do not fit a header are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    Gnu,
    Ustar,
    Pax,
}

pub(super) struct Builder<'a> {
    pub process: &'a Process,
    pub output: &'a mut dyn Write,
    pub written: u64,
    pub dialect: Dialect,
    /// The archive's size is a multiple of this.
    pub record: u64,
}

/// A name as ustar's prefix and the rest, if it fits.
fn split_name(name: &[u8]) -> Option<(&[u8], &[u8])> {
    if name.len() <= NAME_FIELD {
        return Some((b"", name));
    }
    let slash = name[..(name.len() - 1).min(PREFIX_FIELD + 1)].rfind_byte(b'/')?;
    Some((&name[..slash], &name[slash + 1..])).filter(|parts| parts.1.len() <= NAME_FIELD)
}

/// One line of a pax header, which starts with its own length.
fn pax_record(key: &str, value: &[u8]) -> Vec<u8> {
    let rest = [b" ", key.as_bytes(), b"=", value, b"\n"].concat();
    let digits = |length: usize| length.to_string().len();
    [(rest.len() + digits(rest.len() + digits(rest.len()))).to_string().into_bytes(), rest].concat()
}

impl Builder<'_> {
    pub fn can_hold(&self, member: &Member) -> bool {
        self.dialect != Dialect::Ustar || (split_name(&member.name).is_some() && member.link.len() <= NAME_FIELD)
    }

    /// Adds a member, and returns whether `contents` had all of its size. What it lacks is filled with zeros.
    pub fn add(&mut self, member: &Member, contents: &mut dyn Read) -> io::Result<bool> {
        let texts =
            [(EntryType::GNULongLink, "linkpath", &member.link), (EntryType::GNULongName, "path", &member.name)];
        let long = texts.into_iter().filter(|text| text.2.len() > NAME_FIELD);
        let extensions: Vec<(_, &[u8], Vec<u8>)> = match self.dialect {
            Dialect::Gnu => {
                long.map(|(kind, _, text)| (kind, &b"././@LongLink"[..], [text, &b"\0"[..]].concat())).collect()
            }
            Dialect::Pax => vec![(
                EntryType::XHeader,
                b"PaxHeaders/member",
                long.flat_map(|(_, key, text)| pax_record(key, text)).collect(),
            )],
            Dialect::Ustar => Vec::new(),
        };
        for (kind, name, data) in extensions.into_iter().filter(|extension| !extension.2.is_empty()) {
            let (name, size) = (name.to_vec(), data.len() as u64);
            let owners = member.owners.each_ref().map(|owner| (if owner.0.is_empty() { "" } else { "root" }.into(), 0));
            self.add(&Member { name, link: Vec::new(), kind, mode: 0o644, size, modified: 0, owners }, &mut &data[..])?;
        }
        self.output.write_all(header_of(member, self.dialect).as_bytes())?;
        let copied = copy(self.process, &mut contents.take(member.size), self.output)?;
        self.written += BLOCK + copied;
        self.pad(member.size.next_multiple_of(BLOCK) - copied)?;
        Ok(copied == member.size)
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.pad((self.written + 2 * BLOCK).next_multiple_of(self.record) - self.written)
    }

    fn pad(&mut self, count: u64) -> io::Result<()> {
        self.written += count;
        copy(self.process, &mut io::repeat(0).take(count), self.output).map(drop)
    }
}

fn header_of(member: &Member, dialect: Dialect) -> Header {
    let mut header = if dialect == Dialect::Gnu { Header::new_gnu() } else { Header::new_ustar() };
    let [(user, uid), (group, gid)] = &member.owners;
    let (prefix, name) = split_name(&member.name).filter(|_| dialect != Dialect::Gnu).unwrap_or((b"", &member.name));
    for (field, text) in
        [(0..100, name), (157..257, &member.link), (265..297, user), (297..329, group), (345..500, prefix)]
    {
        header.as_mut_bytes()[field].iter_mut().zip(text).for_each(|(slot, &byte)| *slot = byte);
    }
    header.set_entry_type(member.kind);
    header.set_mode(member.mode);
    header.set_uid(*uid);
    header.set_gid(*gid);
    header.set_size(member.size);
    header.set_mtime(member.modified.max(0).cast_unsigned());
    header.set_cksum();
    // GNU tar writes six digits, a NUL and a space.
    let checksum = &mut header.as_old_mut().cksum;
    checksum.copy_within(1.., 0);
    checksum[7] = b' ';
    header
}
