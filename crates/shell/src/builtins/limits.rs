//! `umask`, `ulimit` and `times`.

use std::sync::Arc;

use bstr::ByteSlice;

use crate::shell::{Run, Shell};
use crate::string::Str;

pub fn times(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    shell.operands(args)?;
    shell.print_lines(["0m0.000s 0m0.000s"; 2])
}

/// Applies clauses such as `u=rwx,go-w` to the permissions in `allowed`.
fn apply_symbolic(text: &[u8], mut allowed: u32) -> Result<u32, String> {
    let bits = |letters: &[u8], names: &[u8], values: &[u32]| {
        let value = |letter: &u8| names.find_byte(*letter).map(|index| values[index]).ok_or(*letter);
        letters.iter().try_fold(0, |all, letter| Ok::<_, u8>(all | value(letter)?))
    };
    for clause in text.split_str(",") {
        let (who, rest) = clause.split_at(clause.find_not_byteset(b"ugoa").unwrap_or(clause.len()));
        let who = bits(who, b"ugoa", &[0o700, 0o070, 0o007, 0o777]).ok().filter(|who| *who != 0).unwrap_or(0o777);
        let Some((operator @ (b'+' | b'-' | b'='), letters)) = rest.split_first() else {
            return Err(format!("`{}': invalid symbolic mode operator", rest[..rest.len().min(1)].as_bstr()));
        };
        let what = bits(letters, b"rwx", &[0o444, 0o222, 0o111])
            .map_err(|letter| format!("`{}': invalid symbolic mode character", letter as char))?;
        allowed = match operator {
            b'+' => allowed | who & what,
            b'-' => allowed & !(who & what),
            _ => allowed & !who | who & what,
        };
    }
    Ok(allowed)
}

pub fn umask(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "pS")?;
    if let Some(mode) = operands.first() {
        let mask = if mode.first().is_some_and(u8::is_ascii_digit) {
            let octal = mode.to_str().ok().and_then(|text| u32::from_str_radix(text, 8).ok());
            octal.filter(|mask| *mask <= 0o7777).ok_or_else(|| format!("{mode}: octal number out of range"))
        } else {
            apply_symbolic(mode, !shell.process.umask).map(|allowed| !allowed)
        };
        shell.process.umask = mask.map_err(|message| shell.fail(message))? & 0o777;
        if !flags.has(b'S') {
            return Ok(0);
        }
    }
    let mask = shell.process.umask;
    let letters = |shift: u32| {
        [(4, 'r'), (2, 'w'), (1, 'x')]
            .into_iter()
            .filter(|(bit, _)| mask >> shift & bit == 0)
            .map(|(_, letter)| letter)
            .collect::<String>()
    };
    let (option, spelled) = match flags.has(b'S') {
        true => ("-S ", format!("u={},g={},o={}", letters(6), letters(3), letters(0))),
        false => ("", format!("{mask:04o}")),
    };
    shell.print_lines([if flags.has(b'p') && operands.is_empty() {
        format!("umask {option}{spelled}")
    } else {
        spelled
    }])
}

const UNLIMITED: u64 = u64::MAX;

/// The letter, name, unit and first value of each limit.
const RESOURCES: [(u8, &str, &str, u64); 17] = [
    (b'R', "real-time non-blocking time", "microseconds, ", UNLIMITED),
    (b'c', "core file size", "blocks, ", 0),
    (b'd', "data seg size", "kbytes, ", UNLIMITED),
    (b'e', "scheduling priority", "", 0),
    (b'f', "file size", "blocks, ", UNLIMITED),
    (b'i', "pending signals", "", 4096),
    (b'l', "max locked memory", "kbytes, ", 8192),
    (b'm', "max memory size", "kbytes, ", UNLIMITED),
    (b'n', "open files", "", 1024),
    (b'p', "pipe size", "512 bytes, ", 8),
    (b'q', "POSIX message queues", "bytes, ", 819_200),
    (b'r', "real-time priority", "", 0),
    (b's', "stack size", "kbytes, ", 8192),
    (b't', "cpu time", "seconds, ", UNLIMITED),
    (b'u', "max user processes", "", 0),
    (b'v', "virtual memory", "kbytes, ", UNLIMITED),
    (b'x', "file locks", "", UNLIMITED),
];

pub fn ulimit(shell: &mut Shell<'_>, args: &[Str]) -> Run {
    let (flags, operands) = shell.flags(args, "SHaRcdefilmnpqrstuvx")?;
    let mut chosen: Vec<_> = RESOURCES.iter().filter(|(letter, ..)| flags.has(*letter) || flags.has(b'a')).collect();
    if chosen.is_empty() {
        chosen.extend(RESOURCES.iter().find(|(letter, ..)| *letter == b'f'));
    }
    let mut lines = Vec::new();
    for &&(letter, name, unit, first) in &chosen {
        let first = if letter == b'u' { shell.process.system().max_processes as u64 } else { first };
        let [soft, hard] = shell
            .extras
            .limits
            .get(&letter)
            .copied()
            .unwrap_or([first, if b"cs".contains(&letter) { UNLIMITED } else { first }]);
        let Some(text) = operands.first().filter(|_| !flags.has(b'a')) else {
            let value = if flags.has(b'H') && !flags.has(b'S') { hard } else { soft };
            let label = format!("{name:<20} {:>20}", format!("({unit}-{}) ", letter as char));
            lines.push(
                [
                    if chosen.len() > 1 { label } else { String::new() },
                    if value == UNLIMITED { "unlimited".into() } else { value.to_string() },
                ]
                .concat(),
            );
            continue;
        };
        let value = match &text[..] {
            b"unlimited" => UNLIMITED,
            b"hard" => hard,
            b"soft" => soft,
            _ => text
                .to_str()
                .ok()
                .and_then(|text| text.parse().ok())
                .ok_or_else(|| shell.fail(format_args!("{text}: invalid number")))?,
        };
        let both = flags.has(b'S') == flags.has(b'H');
        let new =
            [if both || flags.has(b'S') { value } else { soft }, if both || flags.has(b'H') { value } else { hard }];
        if new[1] > hard || new[0] > new[1] {
            let reason = if new[1] > hard { "Operation not permitted" } else { "Invalid argument" };
            return Err(shell.fail(format_args!("{name}: cannot modify limit: {reason}")));
        }
        Arc::make_mut(&mut shell.extras).limits.insert(letter, new);
    }
    shell.print_lines(lines)
}
