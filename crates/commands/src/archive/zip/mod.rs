//! `zip` and `unzip`, after Info-ZIP.

mod create;
mod draft;
mod extract;
mod list;

pub(super) use create::ZIP;
use encoding_rs::Encoding;
pub(super) use extract::UNZIP;
use sunaba_process::{Arg, Failure, Parsed, Parser};
use sunaba_text::glob::{Glob, Options};

/// A command line in which `-x` and `-i` take all the operands up to the next option.
#[derive(Default)]
struct Line<'a> {
    args: Parsed<'a>,
    excluded: Vec<&'a [u8]>,
    included: Vec<&'a [u8]>,
}

impl<'a> Line<'a> {
    fn parse(mut parser: Parser<'a>) -> Result<Self, Failure> {
        let (mut line, mut last_option) = (Self::default(), "");
        while let Some(arg) = parser.next_arg()? {
            let item = match arg {
                Arg::Operand(operand) => Some(operand),
                Arg::Option(option) => {
                    line.args.options.push(option);
                    last_option = option.name;
                    option.value.filter(|_| matches!(option.name, "exclude" | "include"))
                }
            };
            match last_option {
                "exclude" => line.excluded.extend(item),
                "include" => line.included.extend(item),
                _ => line.args.operands.extend(item),
            }
        }
        Ok(line)
    }
}

fn patterns(texts: &[&[u8]], ignore_case: bool) -> Vec<Glob> {
    texts.iter().map(|text| Glob::new(text, Options { ignore_case, ..Options::default() })).collect()
}

/// A stored name as UTF-8. Windows stores names in the system's code page without saying which, so unless `chosen`
/// says otherwise, what is not UTF-8 is tried as the Chinese one.
fn decode_name(stored: &[u8], is_marked_utf8: bool, chosen: Option<&'static Encoding>) -> Option<String> {
    let chosen = chosen.filter(|_| !is_marked_utf8);
    let mut candidates = chosen.into_iter().chain([encoding_rs::UTF_8, encoding_rs::GB18030]);
    candidates.find_map(|encoding| encoding.decode_without_bom_handling_and_without_replacement(stored)).map(Into::into)
}
