//! `envsubst`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};

pub(super) const COMMAND: Command = Command::new(
    "envsubst",
    "Copy input, replacing $NAME and ${NAME} by environment variables.",
    "[OPTION] [SHELL-FORMAT]",
    run,
)
.options(&[Opt::flag("v", "variables", "print the names that SHELL-FORMAT mentions")])
.details("With SHELL-FORMAT, only the variables that it mentions are replaced.");

/// Splits text into pieces, each with the variable's name if it is a reference.
fn pieces(mut text: &[u8]) -> impl Iterator<Item = (&[u8], Option<&[u8]>)> {
    std::iter::from_fn(move || {
        let (len, name) = reference(text).map_or_else(
            || Some((1 + text.get(1..)?.find_byte(b'$').unwrap_or(text.len() - 1), None)),
            |(len, name)| Some((len, Some(name))),
        )?;
        Some((text.split_off(..len)?, name))
    })
}

/// The length and the name of the reference that `text` begins with.
fn reference(text: &[u8]) -> Option<(usize, &[u8])> {
    let (rest, braced) =
        text.strip_prefix(b"${").map(|rest| (rest, true)).or(text.strip_prefix(b"$").map(|rest| (rest, false)))?;
    let (name, after) =
        rest.split_at(rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count());
    (!name.first()?.is_ascii_digit() && (!braced || after.starts_with(b"}")))
        .then_some((name.len() + if braced { 3 } else { 1 }, name))
}

fn run(process: &mut Process) -> Outcome {
    let parsed = process.parse_args()?;
    let names: Option<Vec<_>> = match parsed.operands[..] {
        [] if parsed.has("variables") => return Err(Failure::new("missing arguments")),
        [] => None,
        [format] => Some(pieces(format).filter_map(|(_, name)| name).collect()),
        _ => return Err(Failure::new("too many arguments")),
    };
    if parsed.has("variables") {
        names.iter().flatten().try_for_each(|name| process.stdout().write_line(name, b'\n'))?;
        return Ok(0);
    }
    let mut input = process.input(b"-")?;
    while let Some(lines) = input.next_lines(b'\n')? {
        for (text, name) in pieces(lines) {
            let name = name.filter(|name| names.as_ref().is_none_or(|names| names.contains(name)));
            process.check()?;
            process.stdout().write_all(name.map_or(text, |name| process.env.get(name).unwrap_or_default()))?;
        }
    }
    Ok(0)
}
