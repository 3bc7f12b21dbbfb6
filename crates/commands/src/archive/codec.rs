//! The four compression formats behind one interface.

use std::io::{self, BufRead, Read, Write};

use sunaba_process::{Errno, Process, Reader};

use super::gzip::GzipEncoder;

/// Small enough that the slowest encoder gets through a block between two checks for cancellation.
pub(super) const BLOCK: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

/// A compressor, whose output is complete only after `finish`.
pub(super) trait Encoder: Write {
    fn finish(self: Box<Self>) -> io::Result<()>;
}

macro_rules! encoders {
    ($($type:ty),*) => {$(
        impl<W: Write> Encoder for $type {
            fn finish(self: Box<Self>) -> io::Result<()> {
                <$type>::finish(*self).map(drop)
            }
        }
    )*};
}

encoders!(bzip2::write::BzEncoder<W>, lzma_rust2::XzWriter<W>, zstd::Encoder<'static, W>);

/// No compression.
impl<W: Write> Encoder for io::BufWriter<W> {
    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.flush()
    }
}

impl Format {
    const ALL: [Self; 4] = [Self::Gzip, Self::Bzip2, Self::Xz, Self::Zstd];

    pub fn name(self) -> &'static str {
        ["gzip", "bzip2", "xz", "zstd"][self as usize]
    }

    /// Each ending of its files, with what replaces it on unpacking. The first is the usual one.
    pub fn suffixes(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Gzip => &[(".gz", ""), (".tgz", ".tar"), (".z", "")],
            Self::Bzip2 => &[(".bz2", ""), (".bz", ""), (".tbz2", ".tar"), (".tbz", ".tar")],
            Self::Xz => &[(".xz", ""), (".txz", ".tar")],
            Self::Zstd => &[(".zst", ""), (".tzst", ".tar")],
        }
    }

    pub fn of_name(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.suffixes().iter().any(|suffix| name.ends_with(suffix.0.as_bytes())))
    }

    /// The format of what comes next, which stays unread.
    pub fn detect(input: &mut Reader<'_>) -> Result<Option<Self>, Errno> {
        while input.buffered().len() < 6 && input.read_more()? {}
        Ok(match input.buffered() {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        })
    }

    /// Unpacks all members that follow each other. After gzip's, anything else is left in `input`.
    pub fn decoder<'a>(self, process: &Process, input: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        // The dictionary's size is the file's choice.
        let room = (process.task().memory_left() / 2).max(1 << 20);
        Ok(match self {
            Self::Gzip => Box::new(GzipMembers(Some(flate2::bufread::GzDecoder::new(input)))),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(
                input,
                true,
                u32::try_from(room >> 10).unwrap_or(u32::MAX),
            )),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?;
                decoder.window_log_max(room.ilog2().min(27))?;
                Box::new(decoder)
            }
        })
    }

    /// `origin` is the name and the time that gzip records.
    pub fn encoder<'a>(
        self,
        process: &'a Process,
        output: impl Write + 'a,
        level: Option<u32>,
        origin: Option<(&[u8], u32)>,
    ) -> io::Result<Box<dyn Encoder + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(GzipEncoder::new(process, output, level.unwrap_or(6).min(9), origin)?),
            Self::Bzip2 => {
                Box::new(bzip2::write::BzEncoder::new(output, bzip2::Compression::new(level.unwrap_or(9).clamp(1, 9))))
            }
            // The presets above 6 differ only in dictionaries that take hundreds of megabytes.
            Self::Xz => Box::new(lzma_rust2::XzWriter::new(
                output,
                lzma_rust2::XzOptions::with_preset(level.unwrap_or(6).min(6)),
            )?),
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(output, level.unwrap_or(3).min(19).cast_signed())?;
                encoder.include_checksum(true)?;
                Box::new(encoder)
            }
        })
    }
}

struct GzipMembers<R>(Option<flate2::bufread::GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let is_followed = matches!(member.get_mut().fill_buf()?, [0x1f] | [0x1f, 0x8b, ..]);
            self.0 = self
                .0
                .take()
                .filter(|_| is_followed)
                .map(|member| flate2::bufread::GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// As `io::copy`, but it notices a kill even while a codec neither reads nor writes.
pub(super) fn copy(process: &Process, input: &mut dyn Read, output: &mut dyn Write) -> io::Result<u64> {
    let (mut block, mut total) = ([0; BLOCK], 0);
    loop {
        process.check()?;
        match input.read(&mut block)? {
            0 => return Ok(total),
            count => {
                output.write_all(&block[..count])?;
                total += count as u64;
            }
        }
    }
}
