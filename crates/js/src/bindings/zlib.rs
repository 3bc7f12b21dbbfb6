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
    ("setLevel", set_level),
    ("step", step),
    ("crc32", crc32),
];

enum Codec {
    Compress(Compress),
    Gzip(Compress),
    /// With the dictionary that the input may ask for.
    Decompress(Decompress, Option<Vec<u8>>),
}

fn refused(error: impl std::fmt::Display) -> Thrown {
    Thrown::coded("Z_STREAM_ERROR", error)
}

/// Takes "gzip", "zlib" or "raw", a level, the bits of the window, and perhaps a dictionary.
fn compressor(call: &mut Call<'_>) -> Reply {
    let level = Compression::new(call.integer(1)?.min(9));
    let (format, window_bits) = (call.text(0)?, call.integer(2)?.clamp(9, WINDOW_BITS.into()) as u8);
    if format == "gzip" {
        return Ok(Data::state(Codec::Gzip(Compress::new_gzip(level, window_bits))));
    }
    let mut codec = Compress::new_with_window_bits(level, format == "zlib", window_bits);
    if let Ok(dictionary) = call.bytes(3) {
        codec.set_dictionary(dictionary).map_err(refused)?;
    }
    Ok(Data::state(Codec::Compress(codec)))
}

/// Takes the format, and perhaps a dictionary.
fn decompressor(call: &mut Call<'_>) -> Reply {
    let (format, dictionary) = (call.text(0)?, call.bytes(1).ok().map(<[u8]>::to_vec));
    let mut codec =
        if format == "gzip" { Decompress::new_gzip(WINDOW_BITS) } else { Decompress::new(format == "zlib") };
    // Raw data has no header in which to ask for it.
    if let Some(dictionary) = dictionary.as_ref().filter(|_| format == "raw") {
        codec.set_dictionary(dictionary).map_err(refused)?;
    }
    Ok(Data::state(Codec::Decompress(codec, dictionary)))
}

/// The codec must have been flushed.
fn set_level(call: &mut Call<'_>) -> Reply {
    let level = Compression::new(call.integer(1)?.min(9));
    call.with_state(0, |codec: &mut Codec| match codec {
        Codec::Compress(codec) | Codec::Gzip(codec) => codec.set_level(level).map(Data::from).map_err(refused),
        Codec::Decompress(..) => Ok(Data::Undefined),
    })?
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
            Self::Decompress(codec, dictionary) => {
                let before = codec.total_in();
                let status = match codec.decompress_vec(input, output, FlushDecompress::None) {
                    Err(error) if error.needs_dictionary().is_some() => {
                        let dictionary = dictionary.take().ok_or(Thrown::coded("Z_NEED_DICT", "Missing dictionary"))?;
                        codec
                            .set_dictionary(&dictionary)
                            .map_err(|_| Thrown::coded("Z_NEED_DICT", "Bad dictionary"))?;
                        Status::Ok
                    }
                    other => other.map_err(|error| failure(error.message()))?,
                };
                Ok((codec.total_in() - before, status))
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
