//! `TextDecoder` and `Intl.Segmenter`.

use encoding_rs::{Decoder, DecoderResult, Encoding};
use unicode_segmentation::UnicodeSegmentation;

use crate::engine::{Call, Data, Native, Reply, Thrown};

pub(super) const NATIVES: &[Native] =
    &[("encodingName", encoding_name), ("decoder", decoder), ("decode", decode), ("segment", segment)];

fn encoding(call: &Call<'_>) -> Result<Option<&'static Encoding>, Thrown> {
    Ok(Encoding::for_label_no_replacement(call.text(0)?.as_bytes()))
}

fn encoding_name(call: &mut Call<'_>) -> Reply {
    Ok(encoding(call)?.map(|encoding| encoding.name().to_ascii_lowercase()).into())
}

/// The flag keeps a byte order mark.
fn decoder(call: &mut Call<'_>) -> Reply {
    let encoding = encoding(call)?.ok_or(Thrown::Argument(0))?;
    let keep_mark = call.flag(1);
    Ok(Data::state(if keep_mark {
        encoding.new_decoder_without_bom_handling()
    } else {
        encoding.new_decoder_with_bom_removal()
    }))
}

/// Takes the decoder, bytes, whether they are the last, and whether to give nothing for malformed input.
fn decode(call: &mut Call<'_>) -> Reply {
    let (bytes, last, fatal) = (call.bytes(1)?, call.flag(2), call.flag(3));
    call.with_state(0, |decoder: &mut Decoder| {
        let capacity = decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(usize::MAX);
        call.host.task.reserve(capacity)?;
        let mut text = String::with_capacity(capacity);
        if !fatal {
            let _ = decoder.decode_to_string(bytes, &mut text, last);
        } else if decoder.decode_to_string_without_replacement(bytes, &mut text, last).0 != DecoderResult::InputEmpty {
            return Ok(Data::Undefined);
        }
        Ok(text.into())
    })?
}

fn segment(call: &mut Call<'_>) -> Reply {
    let text = call.text(0)?;
    call.host.task.reserve(text.len().saturating_mul(size_of::<Data>()))?;
    Ok(match call.text(1)?.as_str() {
        "word" => Data::list(text.split_word_bounds()),
        "sentence" => Data::list(text.split_sentence_bounds()),
        _ => Data::list(text.graphemes(true)),
    })
}
