//! `zip` and `unzip`, after Info-ZIP.

mod create;
mod extract;
mod list;
mod names;
mod sink;

pub(super) use create::ZIP;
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
