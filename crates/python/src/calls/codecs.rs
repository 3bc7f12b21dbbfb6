//! bzip2 and xz, which this build of CPython lacks. Python code feeds them a block at a time.

use std::io::{self, Write};

use bzip2::write::BzEncoder;
use lzma_rust2::{Action, LzmaOptions, LzmaStream, LzmaWriter, Status, XzOptions, XzStream, XzWriter};
use sunaba_process::Errno;

use super::{Arguments, Reply, Value};
use crate::thread::Thread;

/// The most that one call takes or decompresses, so that a kill is noticed between calls.
const BLOCK: usize = 64 << 10;

pub enum Codec {
    ToBzip2(BzEncoder<Vec<u8>>),
    ToLzma(Box<LzmaWriter<Vec<u8>>>),
    ToXz(Box<XzWriter<Vec<u8>>>),
    FromBzip2(bzip2::Decompress),
    FromLzma(Box<LzmaStream>),
    FromXz(Box<XzStream>),
}

/// How much input was used, the output, and whether the stream has ended.
type Progress = (usize, Vec<u8>, bool);

impl Codec {
    fn convert(&mut self, input: &[u8], room: usize) -> io::Result<Progress> {
        let mut output = vec![0; room];
        let (used, made, ended) = match self {
            Self::ToBzip2(writer) => {
                return writer.write_all(input).map(|()| (input.len(), std::mem::take(writer.get_mut()), false));
            }
            Self::ToLzma(writer) => {
                return writer.write_all(input).map(|()| (input.len(), std::mem::take(writer.inner_mut()), false));
            }
            Self::ToXz(writer) => {
                return writer.write_all(input).map(|()| (input.len(), std::mem::take(writer.inner_mut()), false));
            }
            Self::FromBzip2(stream) => {
                let before = (stream.total_in(), stream.total_out());
                let ended = stream.decompress(input, &mut output)? == bzip2::Status::StreamEnd;
                ((stream.total_in() - before.0) as usize, (stream.total_out() - before.1) as usize, ended)
            }
            Self::FromLzma(stream) => {
                let result = stream.process(input, &mut output, Action::Run)?;
                (result.bytes_consumed, result.bytes_produced, result.status == Status::StreamEnd)
            }
            Self::FromXz(stream) => {
                let result = stream.process(input, &mut output, Action::Run)?;
                (result.bytes_consumed, result.bytes_produced, result.status == Status::StreamEnd)
            }
        };
        output.truncate(made);
        Ok((used, output, ended))
    }

    /// What a compressor still has to write, or the input that a decompressor took beyond its stream.
    fn finish(self) -> io::Result<Vec<u8>> {
        match self {
            Self::ToBzip2(writer) => writer.finish(),
            Self::ToLzma(writer) => writer.finish(),
            Self::ToXz(writer) => writer.finish(),
            Self::FromLzma(stream) => Ok(stream.unused_input().to_vec()),
            Self::FromBzip2(_) | Self::FromXz(_) => Ok(Vec::new()),
        }
    }
}

fn complaint(error: io::Error) -> Value {
    Value::Error(Errno::EINVAL as i32, error.to_string())
}

/// A compressor of the given level, or without one a decompressor.
pub fn create(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (format, level) = (arguments.bytes()?, arguments.optional(Arguments::integer::<u32>)?);
    let task = &thread.interpreter.task;
    let limit_kib = u32::try_from(task.memory_left() >> 10).unwrap_or(u32::MAX);
    let lzma_options = |level: u32| {
        let mut options = LzmaOptions::with_preset(level);
        // The larger dictionaries of the highest levels would not fit the usual memory limit.
        options.dict_size = options.dict_size.min(8 << 20);
        task.reserve(options.get_memory_usage() as usize * 1024).map(|()| options)
    };
    let codec = match (&format[..], level) {
        (b"bzip2", Some(level @ 1..=9)) => Codec::ToBzip2(BzEncoder::new(Vec::new(), bzip2::Compression::new(level))),
        (b"lzma", Some(level @ ..=9)) => {
            Codec::ToLzma(Box::new(LzmaWriter::new_use_header(Vec::new(), &lzma_options(level)?, None)?))
        }
        (b"xz", Some(level @ ..=9)) => {
            let mut options = XzOptions::with_preset(level);
            options.lzma_options = lzma_options(level)?;
            Codec::ToXz(Box::new(XzWriter::new(Vec::new(), options)?))
        }
        (b"bzip2", None) => Codec::FromBzip2(bzip2::Decompress::new(false)),
        (b"lzma", None) => Codec::FromLzma(Box::new(LzmaStream::new_mem_limit(limit_kib, None))),
        (b"xz", None) => Codec::FromXz(Box::new(XzStream::new_mem_limit(false, limit_kib))),
        _ => return Err(Errno::EINVAL),
    };
    let resources = &mut thread.kernel().resources;
    let number = resources.next_number()?;
    resources.codecs.insert(number, codec);
    Ok(number.into())
}

pub fn convert(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let (number, input, room) = (arguments.integer()?, arguments.bytes()?, arguments.integer::<usize>()?);
    let mut kernel = thread.kernel();
    let codec = kernel.resources.codecs.get_mut(&number).ok_or(Errno::EBADF)?;
    let reply =
        |(used, output, ended): Progress| Value::List(vec![(used as u32).into(), Value::Bytes(output), ended.into()]);
    Ok(codec.convert(&input[..input.len().min(BLOCK)], room.min(BLOCK)).map_or_else(complaint, reply))
}

pub fn end(thread: &mut Thread, arguments: &mut Arguments) -> Reply {
    let codec = thread.kernel().resources.codecs.remove(&arguments.integer()?).ok_or(Errno::EBADF)?;
    Ok(codec.finish().map_or_else(complaint, Value::Bytes))
}
