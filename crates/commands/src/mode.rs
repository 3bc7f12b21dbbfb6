//! Permission bits, as `chmod` reads them and `ls -l` prints them.

use sunaba_vfs::FileType;

const ALL: u32 = 0o7777;
const SET_IDS: u32 = 0o6000;

#[derive(Clone, Copy, Debug)]
struct Clause {
    operator: u8,
    /// The bits of the classes named; 0 if none was, so that the umask applies.
    who: u32,
    bits: u32,
    /// For `g=u` and its like: the class to copy.
    copied: u32,
    /// `X`.
    search: bool,
    /// A directory keeps the set-id bits that are not among these.
    mentioned: u32,
}

/// A mode such as `644` or `u+x,go-w`.
#[derive(Clone, Debug)]
pub(crate) struct ModeChange(Vec<Clause>);

impl ModeChange {
    pub fn parse(text: &[u8]) -> Option<Self> {
        if text.first()?.is_ascii_digit() {
            let mut clause = Clause::numeric(b'=', text)?;
            if text.len() < 5 {
                clause.mentioned = clause.bits | !SET_IDS;
            }
            return Some(Self(vec![clause]));
        }
        let is_operator = |byte: &u8| b"+-=".contains(byte);
        let mut clauses = Vec::new();
        for part in text.split(|&byte| byte == b',') {
            let (classes, mut rest) = part.split_at(part.iter().position(is_operator)?);
            let who = classes.iter().try_fold(0, |who, &letter| Some(who | class_bits(letter)?))?;
            while let Some(&operator) = rest.split_off_first() {
                let letters;
                (letters, rest) = rest.split_at(rest.iter().position(is_operator).unwrap_or(rest.len()));
                clauses.push(if letters.first().is_some_and(u8::is_ascii_digit) {
                    Clause::numeric(operator, letters).filter(|_| who == 0 && rest.is_empty())?
                } else {
                    Clause::symbolic(operator, who, letters)?
                });
            }
        }
        Some(Self(clauses))
    }

    /// What becomes of `mode`.
    pub fn apply(&self, mode: u32, is_directory: bool, umask: u32) -> u32 {
        self.0.iter().fold(mode & ALL, |mode, clause| {
            let kept = if is_directory { SET_IDS & !clause.mentioned } else { 0 };
            let mut bits = clause.bits;
            for each in [0o444, 0o222, 0o111] {
                bits |= if mode & clause.copied & each != 0 { each } else { 0 };
            }
            if clause.search && (is_directory || mode & 0o111 != 0) {
                bits |= 0o111;
            }
            bits &= !kept & if clause.who == 0 { !umask } else { clause.who };
            match clause.operator {
                b'+' => mode | bits,
                b'-' => mode & !bits,
                _ => mode & (kept | if clause.who == 0 { 0 } else { !clause.who }) | bits,
            }
        })
    }
}

fn class_bits(letter: u8) -> Option<u32> {
    b"ugoa".iter().position(|&class| class == letter).map(|index| [0o4700, 0o2070, 0o1007, ALL][index])
}

impl Clause {
    fn numeric(operator: u8, digits: &[u8]) -> Option<Self> {
        let bits = u32::from_str_radix(str::from_utf8(digits).ok()?, 8).ok().filter(|&bits| bits <= ALL)?;
        Some(Self { operator, who: ALL, bits, copied: 0, search: false, mentioned: ALL })
    }

    fn symbolic(operator: u8, who: u32, letters: &[u8]) -> Option<Self> {
        let mut clause = Self { operator, who, bits: 0, copied: 0, search: letters.contains(&b'X'), mentioned: 0 };
        if let [class @ (b'u' | b'g' | b'o')] = letters {
            clause.copied = class_bits(*class)? & 0o777;
            return Some(clause);
        }
        for letter in letters {
            let index = b"rwxstX".iter().position(|known| known == letter)?;
            clause.bits |= [0o444, 0o222, 0o111, SET_IDS, 0o1000, 0][index];
        }
        clause.mentioned = if who == 0 { clause.bits } else { clause.bits & who };
        Some(clause)
    }
}

/// The letter that `ls -l` has for a kind of file.
pub(crate) fn kind_letter(kind: FileType) -> char {
    match kind {
        FileType::File => '-',
        FileType::Directory => 'd',
        FileType::Symlink => 'l',
        FileType::Fifo => 'p',
        FileType::CharDevice => 'c',
        FileType::BlockDevice => 'b',
        FileType::Socket => 's',
    }
}

/// `rwxr-xr-x`.
pub(crate) fn permissions(mode: u32) -> String {
    let mut text = String::with_capacity(9);
    for (shift, special, letters) in [(6, 0o4000, ['S', 's']), (3, 0o2000, ['S', 's']), (0, 0o1000, ['T', 't'])] {
        let bits = mode >> shift;
        text.push(if bits & 4 == 0 { '-' } else { 'r' });
        text.push(if bits & 2 == 0 { '-' } else { 'w' });
        text.push(if mode & special == 0 { ['-', 'x'] } else { letters }[bits as usize & 1]);
    }
    text
}

/// `drwxr-xr-x`.
pub(crate) fn describe(kind: FileType, mode: u32) -> String {
    format!("{}{}", kind_letter(kind), permissions(mode))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn printed_permissions_read_back() {
        for mode in 0..=ALL {
            let text = permissions(mode).replace('s', "xs").replace('t', "xt").to_lowercase();
            let mut classes = text.replace('-', "_");
            let mut clauses = Vec::new();
            for class in ["u", "g", "o"] {
                let length = if matches!(classes.get(2..4), Some("xs" | "xt")) { 4 } else { 3 };
                clauses.push(format!("{class}={}", classes.drain(..length).collect::<String>().replace('_', "")));
            }
            assert_eq!(ModeChange::parse(clauses.join(",").as_bytes()).unwrap().apply(ALL, false, 0o22), mode);
        }
    }

    #[test]
    fn any_text_is_refused_or_gives_permission_bits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: Vec<u8> = (0..random.usize(..7)).filter_map(|_| random.choice(*b"ugoa+-=rwxXst,078")).collect();
            if let Some(change) = ModeChange::parse(&text) {
                assert!(change.apply(random.u32(..), random.bool(), 0o22) <= ALL);
            }
        }
    }
}
