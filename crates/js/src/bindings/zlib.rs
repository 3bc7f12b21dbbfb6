//! Deflate, its wrappers and Brotli, a bounded step at a time.

use flate2::{Compress, Compression, Decompress, FlushCompress, FlushDecompress, Status};

use super::brotli;
use crate::engine::{Call, Data, Native, Reply, Thrown};

/// The most that one step reads, and the most that it writes.
const STEP: usize = 64 << 10;
const WINDOW_BITS: u8 = 15;
/// The library names the host's system in a gzip header.
const GZIP_SYSTEM_AT: usize = 9;
const UNIX: u8 = 3;

pub(super) const NATIVES: &[Native] = &[
    ("compressor", compressor),
    ("decompressor", decompressor),
    ("brotliCompressor", |call| {
        Ok(Data::state(brotli::Encoder::new(call.integer(0)?, call.integer(1)?, call.integer(2)?)))
    }),
    ("brotliDecompressor", |_| Ok(Data::state(brotli::Decoder::new()))),
    ("step", step),
    ("crc32", crc32),
];

enum Codec {
    Compress(Compress),
    Gzip(Compress),
    Decompress(Decompress),
}

/// Takes "gzip", "zlib" or "raw", and a level.
fn compressor(call: &mut Call<'_>) -> Reply {
    let level = Compression::new(call.integer(1)?.min(9));
    Ok(Data::state(match call.text(0)?.as_str() {
        "gzip" => Codec::Gzip(Compress::new_gzip(level, WINDOW_BITS)),
        format => Codec::Compress(Compress::new(level, format == "zlib")),
    }))
}

fn decompressor(call: &mut Call<'_>) -> Reply {
    Ok(Data::state(Codec::Decompress(match call.text(0)?.as_str() {
        "gzip" => Decompress::new_gzip(WINDOW_BITS),
        format => Decompress::new(format == "zlib"),
    })))
}

impl Codec {
    /// Gives how much was read, and the status.
    fn step(&mut self, input: &[u8], output: &mut Vec<u8>, flush: FlushCompress) -> Result<(u64, Status), Thrown> {
        let failure = |message: Option<&str>| Thrown::coded("Z_DATA_ERROR", message.unwrap_or("invalid data"));
        let has_header = matches!(self, Self::Gzip(codec) if codec.total_out() == 0);
        match self {
            Self::Compress(codec) | Self::Gzip(codec) => {
                let before = codec.total_in();
                let status = codec.compress_vec(input, output, flush).map_err(|error| failure(error.message()))?;
                if let Some(system) = output.get_mut(GZIP_SYSTEM_AT).filter(|_| has_header) {
                    *system = UNIX;
                }
                Ok((codec.total_in() - before, status))
            }
            Self::Decompress(codec) => {
                let before = codec.total_in();
                let status = codec.decompress_vec(input, output, FlushDecompress::None);
                Ok((codec.total_in() - before, status.map_err(|error| failure(error.message()))?))
            }
        }
    }
}

/// Takes a codec, input and zlib's flush mode. Gives `[output, bytes read, ended, has more output]`.
fn step(call: &mut Call<'_>) -> Reply {
    let input = call.bytes(1)?;
    let mode = if input.len() > STEP { 0 } else { call.integer(2)? };
    let flush = match mode {
        0 => FlushCompress::None,
        3 => FlushCompress::Full,
        4 => FlushCompress::Finish,
        _ => FlushCompress::Sync,
    };
    let mut output = Vec::with_capacity(STEP);
    let input = &input[..input.len().min(STEP)];
    let (read, ended) = call
        .with_state(0, |codec: &mut Codec| codec.step(input, &mut output, flush))
        .map(|progress| progress.map(|(read, status)| (read as usize, status == Status::StreamEnd)))
        .or_else(|_| call.with_state(0, |codec: &mut brotli::Encoder| codec.step(input, &mut output, mode)))
        .or_else(|_| call.with_state(0, |codec: &mut brotli::Decoder| codec.step(input, &mut output)))??;
    let full = output.len() == output.capacity();
    Ok(Data::List(vec![output.into(), read.into(), ended.into(), full.into()]))
}

fn crc32(call: &mut Call<'_>) -> Reply {
    let mut crc = crc32fast::Hasher::new_with_initial(call.integer(1)?);
    call.with_data(0, |data| crc.update(data))?;
    Ok(crc.finalize().into())
}
