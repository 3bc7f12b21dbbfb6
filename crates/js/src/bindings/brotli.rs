//! Brotli, a bounded step at a time.

use brotli::enc::StandardAlloc;
use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderStateStruct};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};

use crate::engine::Thrown;

pub(super) struct Encoder(Box<BrotliEncoderStateStruct<StandardAlloc>>);

pub(super) struct Decoder(Box<BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>>);

/// How much was read, and whether the stream has ended. `output` is cut to what was written.
type Progress = Result<(usize, bool), Thrown>;

impl Encoder {
    /// `mode` is 0 for any data, 1 for text and 2 for fonts.
    pub(super) fn new(quality: u32, window_bits: u32, mode: u32) -> Self {
        use brotli::enc::encode::BrotliEncoderParameter::{
            BROTLI_PARAM_LGWIN, BROTLI_PARAM_MODE, BROTLI_PARAM_QUALITY,
        };
        let mut state = Box::new(BrotliEncoderStateStruct::new(StandardAlloc::default()));
        state.set_parameter(BROTLI_PARAM_QUALITY, quality.min(11));
        state.set_parameter(BROTLI_PARAM_LGWIN, window_bits.clamp(10, 24));
        state.set_parameter(BROTLI_PARAM_MODE, mode.min(2));
        Self(state)
    }

    /// `flush` is zlib's: 0 for none, 4 for the end.
    pub(super) fn step(&mut self, input: &[u8], output: &mut Vec<u8>, flush: u32) -> Progress {
        let operation = match flush {
            0 => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
            4 => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
        };
        output.resize(output.capacity(), 0);
        let (mut unread, mut read, mut room, mut written) = (input.len(), 0, output.len(), 0);
        let state = &mut self.0;
        if !state.compress_stream(
            operation,
            &mut unread,
            input,
            &mut read,
            &mut room,
            output,
            &mut written,
            &mut None,
            &mut |_, _, _, _| {},
        ) {
            return Err(Thrown::coded("ERR_BROTLI_COMPRESSION_FAILED", "Compression failed"));
        }
        output.truncate(written);
        Ok((read, state.is_finished()))
    }
}

impl Decoder {
    pub(super) fn new() -> Self {
        let allocator = StandardAlloc::default;
        // Strict, as Node's is: a "large window" could ask for a gigabyte.
        Self(Box::new(BrotliState::new_strict(allocator(), allocator(), allocator())))
    }

    pub(super) fn step(&mut self, input: &[u8], output: &mut Vec<u8>) -> Progress {
        output.resize(output.capacity(), 0);
        let (mut unread, mut read, mut room, mut written) = (input.len(), 0, output.len(), 0);
        let result =
            BrotliDecompressStream(&mut unread, &mut read, input, &mut room, &mut written, output, &mut 0, &mut self.0);
        output.truncate(written);
        match result {
            BrotliResult::ResultFailure => {
                Err(Thrown::coded("ERR_BROTLI_DECOMPRESSION_FAILED", "Decompression failed"))
            }
            other => Ok((read, matches!(other, BrotliResult::ResultSuccess))),
        }
    }
}
