//! `tr`.

use bstr::ByteSlice;
use sunaba_process::{Command, Failure, Opt, Outcome, Process};
use sunaba_text::class::Class;
use sunaba_text::{escape, number, quote, size};

use super::common::STANDARD_INPUT;

pub(super) const COMMAND: Command = Command::new(
    "tr",
    "Translate, delete or squeeze the bytes of standard input.",
    "[OPTION]... SET1 [SET2]",
    run,
)
.options(&[
    Opt::flag("cC", "complement", "use the bytes that are not in SET1"),
    Opt::flag("d", "delete", "delete the bytes of SET1"),
    Opt::flag("s", "squeeze-repeats", "print one byte for a run of any byte of the last set"),
    Opt::flag("t", "truncate-set1", "first cut SET1 to the length of SET2"),
])
.details(
    "A set has bytes, escapes (\\n, \\NNN), ranges (a-z), classes ([:alpha:]), [=c=] and repeats ([c*], [c*N]).\n\
             As in GNU tr, it works on bytes: use sed's y command for other characters.",
);

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Range(u8, u8),
    Class(Class),
    Equivalent(u8),
    /// A count of zero fills the second set to the length of the first.
    Repeat(u8, u64),
}

/// A byte of a set's text, and whether a backslash made it plain.
type Symbol = (u8, bool);

impl Item {
    /// The item's bytes, each with how many places it takes.
    fn runs(self) -> impl Iterator<Item = (u8, u64)> {
        let (range, count) = match self {
            Self::Range(low, high) => (low..=high, 1),
            Self::Class(_) => (0..=127, 1),
            Self::Equivalent(byte) => (byte..=byte, 1),
            Self::Repeat(byte, count) => (byte..=byte, count),
        };
        let belongs = move |byte: &u8| count > 0 && !matches!(self, Self::Class(class) if !class.contains_byte(*byte));
        range.filter(belongs).map(move |byte| (byte, count))
    }

    fn is_case_class(&self) -> bool {
        matches!(self, Self::Class(Class::Lower | Class::Upper))
    }
}

fn runs(items: &[Item]) -> impl Iterator<Item = (u8, u64)> {
    items.iter().flat_map(|item| item.runs())
}

fn length(items: &[Item]) -> u64 {
    let places = |item: &Item| match *item {
        Item::Range(low, high) => u64::from(high - low) + 1,
        other => other.runs().map(|(_, count)| count).sum(),
    };
    items.iter().map(places).fold(0, u64::saturating_add)
}

fn members(items: &[Item]) -> [bool; 256] {
    let mut members = [false; 256];
    runs(items).for_each(|(byte, _)| members[usize::from(byte)] = true);
    members
}

fn run(process: &mut Process) -> Outcome {
    // Options end at the first set, so `tr a -d` translates `a` to `-`.
    let args = process.parser().parse_leading()?;
    let (delete, squeeze) = (args.has("delete"), args.has("squeeze-repeats"));
    check_operands(&args.operands, delete, squeeze)?;
    let mut first = parse(process, args.operands[0])?;
    let mut second = args.operands.get(1).map(|text| parse(process, text)).transpose()?;
    let fills = |items: &[Item]| items.iter().filter(|item| matches!(item, Item::Repeat(_, 0))).count();
    if fills(&first) > 0 {
        return Err(Failure::new("the [c*] repeat construct may not appear in string1"));
    }
    match second.as_deref().map_or(0, fills) {
        2.. => return Err(Failure::new("only one [c*] repeat construct may appear in string2")),
        1 if delete => return Err(Failure::new("the [c*] construct may appear in string2 only when translating")),
        _ => {}
    }
    let complement = args.has("complement");
    let complements_class = complement && first.iter().any(|item| matches!(item, Item::Class(_)));
    if complement {
        let listed = members(&first);
        first = (0..=255).filter(|&byte| !listed[usize::from(byte)]).map(|byte| Item::Range(byte, byte)).collect();
    }
    let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
    if let Some(second) = second.as_mut().filter(|_| !delete) {
        fit(&first, second, args.has("truncate-set1"), complement)?;
        if complements_class
            && (length(&first) != length(second) || members(second).iter().filter(|&&is| is).count() != 1)
        {
            return Err(Failure::new(
                "when translating with complemented character classes,\nstring2 must map all characters in the domain to one",
            ));
        }
        fill_table(&mut table, &first, second);
    }
    let deleted = if delete { members(&first) } else { [false; 256] };
    let squeezed = if squeeze { members(second.as_ref().unwrap_or(&first)) } else { [false; 256] };

    let mut input = process.input(STANDARD_INPUT)?;
    // Kept across blocks, since a run to squeeze may straddle two.
    let mut last = None;
    while let Some(block) = input.next_block().map_err(|errno| Failure::new(format_args!("read error: {errno}")))? {
        process.stdout().append(|out| {
            let start = out.len();
            out.extend(block.iter().map(|&byte| table[usize::from(byte)]));
            if delete {
                retain(out, start, |byte| !deleted[usize::from(byte)]);
            }
            if squeeze {
                retain(out, start, |byte| (last.replace(byte) != Some(byte)) | !squeezed[usize::from(byte)]);
            }
        })?;
    }
    Ok(0)
}

/// Filters `bytes[start..]` without a branch for each byte.
#[inline]
fn retain(bytes: &mut Vec<u8>, start: usize, mut keep: impl FnMut(u8) -> bool) {
    let part = &mut bytes[start..];
    let mut kept = 0;
    for index in 0..part.len() {
        let byte = part[index];
        part[kept] = byte;
        kept += usize::from(keep(byte));
    }
    bytes.truncate(start + kept);
}

fn check_operands(operands: &[&[u8]], delete: bool, squeeze: bool) -> Result<(), Failure> {
    let message = match operands {
        [] => "missing operand".into(),
        [only] if delete == squeeze => {
            let job = if delete { "both deleting and squeezing repeats" } else { "translating" };
            format!("missing operand after {}\nTwo strings must be given when {job}.", quote::curly(only))
        }
        [_, extra] if delete && !squeeze => {
            format!(
                "extra operand {}\nOnly one string may be given when deleting without squeezing repeats.",
                quote::curly(extra)
            )
        }
        [_, second, third, ..] => {
            format!("extra operand {}", quote::curly(if delete && !squeeze { second } else { third }))
        }
        _ => return Ok(()),
    };
    Err(Failure::usage(message))
}

/// Checks the second set of a translation, and lengthens it to match the first.
fn fit(first: &[Item], second: &mut Vec<Item>, truncate: bool, complement: bool) -> Result<(), Failure> {
    if second.iter().any(|item| matches!(item, Item::Equivalent(_))) {
        return Err(Failure::new("[=c=] expressions may not appear in string2 when translating"));
    }
    if second.iter().any(|item| matches!(item, Item::Class(_)) && !item.is_case_class()) {
        return Err(Failure::new(
            "when translating, the only character classes that may appear in\nstring2 are 'upper' and 'lower'",
        ));
    }
    let mut missing = length(first).saturating_sub(length(second));
    for item in second.iter_mut() {
        if let Item::Repeat(_, count @ 0) = item {
            *count = std::mem::take(&mut missing);
        }
    }
    let case_offsets = |items: &[Item]| -> Vec<u64> {
        let mut offset = 0_u64;
        let starts = items.iter().map(|item| {
            (item, {
                let next = offset.saturating_add(length(&[*item]));
                std::mem::replace(&mut offset, next)
            })
        });
        starts.filter(|(item, _)| item.is_case_class()).map(|(_, start)| start).collect()
    };
    let (aligned, first_len) = (case_offsets(first), length(first));
    // A case class in the second set must start where one does in the first, or GNU tr refuses it.
    if !complement
        && case_offsets(second).iter().any(|offset| *offset <= first_len && aligned.binary_search(offset).is_err())
    {
        return Err(Failure::new("misaligned [:upper:] and/or [:lower:] construct"));
    }
    if missing > 0 && !truncate {
        let (last, _) =
            runs(second).last().ok_or_else(|| Failure::new("when not truncating set1, string2 must be non-empty"))?;
        if second.last().is_some_and(Item::is_case_class) {
            return Err(Failure::new(
                "when translating with string1 longer than string2,\nthe latter string must not end with a character class",
            ));
        }
        second.push(Item::Repeat(last, missing));
    }
    Ok(())
}

/// Pairs the sets off run by run, since a repeat can be too long to spell out.
fn fill_table(table: &mut [u8; 256], first: &[Item], second: &[Item]) {
    let mut targets = runs(second);
    let (mut target, mut available) = (0, 0);
    for (source, mut needed) in runs(first) {
        while needed > 0 {
            if available == 0 {
                let Some(next) = targets.next() else { return };
                (target, available) = next;
            }
            table[usize::from(source)] = target;
            let paired = needed.min(available);
            (needed, available) = (needed - paired, available - paired);
        }
    }
}

fn unescape(process: &Process, mut text: &[u8]) -> Vec<Symbol> {
    let mut symbols = Vec::with_capacity(text.len());
    while let Some(&byte) = text.split_off_first() {
        let (symbol, len) = match (byte, text) {
            (b'\\', []) => {
                process.warn("warning: an unescaped backslash at end of string is not portable");
                ((byte, false), 0)
            }
            (b'\\', [first @ b'0'..=b'7', ..]) => {
                // Three digits from `\400` up would not fit a byte, so the third is left as a character of its own.
                let (value, len) = number::digits(text, 8, if *first > b'3' { 2 } else { 3 });
                if len == 2
                    && let Some(&third @ b'0'..=b'7') = text.get(2)
                {
                    let (two, third) = (text[..2].as_bstr(), char::from(third));
                    process.warn(format_args!(
                        "warning: the ambiguous octal escape \\{two}{third} is being\n\tinterpreted as the 2-byte sequence \\0{two}, {third}"
                    ));
                }
                ((value as u8, true), len)
            }
            (b'\\', [letter, ..]) => ((escape::control_for(*letter).unwrap_or(*letter), true), 1),
            _ => ((byte, false), 0),
        };
        symbols.push(symbol);
        text = &text[len..];
    }
    symbols
}

fn parse(process: &Process, text: &[u8]) -> Result<Vec<Item>, Failure> {
    let symbols = unescape(process, text);
    let mut rest = &symbols[..];
    let mut items = Vec::new();
    while let Some(&(byte, _)) = rest.first() {
        process.check()?;
        let (item, len) = match *rest {
            [(b'[', false), ..] if let Some(bracketed) = bracketed(rest)? => bracketed,
            [_, (b'-', false), (high, _), ..] if byte <= high => (Item::Range(byte, high), 3),
            [_, (b'-', false), (high, _), ..] => {
                let range = quote::in_locale(false, || quote::curly(&[byte, b'-', high])).replace(['‘', '’'], "");
                return Err(Failure::new(format_args!(
                    "range-endpoints of '{range}' are in reverse collating sequence order"
                )));
            }
            _ => (Item::Range(byte, byte), 1),
        };
        items.push(item);
        rest = &rest[len..];
    }
    Ok(items)
}

/// Reads `[:class:]`, `[=c=]` or `[c*n]`, and gives its length.
fn bracketed(symbols: &[Symbol]) -> Result<Option<(Item, usize)>, Failure> {
    let plain = |symbols: &[Symbol]| -> Vec<u8> { symbols.iter().map(|symbol| symbol.0).collect() };
    let repeat_count = match symbols {
        [_, _, (b'*', false), rest @ ..] => rest
            .iter()
            .take_while(|symbol| !symbol.1)
            .position(|symbol| symbol.0 == b']')
            .map(|len| plain(&rest[..len])),
        _ => None,
    };
    // `[:*2]` is a repeat of `:`, even if a `:]` comes later.
    if let [_, (mark @ (b':' | b'='), false), rest @ ..] = symbols
        && !repeat_count.as_ref().is_some_and(|count| count.iter().all(u8::is_ascii_digit))
        && let Some(len) = rest.windows(2).position(|pair| pair == [(*mark, false), (b']', false)])
    {
        let name = plain(&rest[..len]);
        let item = match (mark, &name[..]) {
            (b':', []) => Err("missing character class name '[::]'".into()),
            (_, []) => Err("missing equivalence class character '[==]'".into()),
            (b':', _) => Class::from_name(&name)
                .map(Item::Class)
                .ok_or_else(|| format!("invalid character class {}", quote::curly(&name))),
            (_, &[byte]) => Ok(Item::Equivalent(byte)),
            _ => Err(format!("{}: equivalence class operand must be a single character", name.as_bstr())),
        };
        return Ok(Some((item.map_err(Failure::new)?, len + 4)));
    }
    let Some(digits) = repeat_count else { return Ok(None) };
    let count =
        if digits.is_empty() { Ok(0) } else { size::parse(&digits, if digits[0] == b'0' { 8 } else { 10 }, "") };
    let count = count
        .map_err(|_| Failure::new(format_args!("invalid repeat count {} in [c*n] construct", quote::curly(&digits))))?;
    Ok(Some((Item::Repeat(symbols[1].0, count), digits.len() + 4)))
}
