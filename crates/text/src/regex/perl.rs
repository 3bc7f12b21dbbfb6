//! The parser for Perl's syntax, with PCRE's error messages.

use regex_syntax::hir::ClassUnicode;

use super::ast::{Edge, Groups, Look, MAX_DEPTH, Node, UNBOUNDED};
use super::set::SetBuilder;
use super::{Dialect, Error, Lines, Options};
use crate::class::{Class, parse_ranges};
use crate::number::digits;
use crate::utf8;

const UNCLOSED_GROUP: Error = Error::Syntax("missing closing parenthesis");
const UNCLOSED_SET: Error = Error::Syntax("missing terminating ] for character class");
const BAD_GROUP: Error = Error::Syntax("unrecognized character after (? or (?-");
pub(super) const NO_SUCH_GROUP: Error = Error::Syntax("reference to non-existent subpattern");

/// What `(?smxU)` switches. `i` is in the options.
#[derive(Clone, Copy, Default)]
struct Modes {
    dot_all: bool,
    multiline: bool,
    spaced: bool,
    ungreedy: bool,
}

struct Parser<'a> {
    rest: &'a [u8],
    options: Options,
    modes: Modes,
    /// Whether we are between `\Q` and `\E`.
    quoting: bool,
    groups: &'a mut Groups,
    first_group: usize,
    depth: usize,
}

pub(super) fn parse(pattern: &[u8], mut options: Options, groups: &mut Groups) -> Result<Node, Error> {
    let mut rest = pattern;
    while let Some(verb) = [&b"(*UTF8)"[..], b"(*UTF)", b"(*UCP)"].into_iter().find(|verb| rest.starts_with(verb)) {
        rest = &rest[verb.len()..];
        options.dialect = if verb == b"(*UCP)" { Dialect::Oniguruma } else { options.dialect };
    }
    let first_group = groups.count;
    let mut parser = Parser { rest, options, modes: Modes::default(), quoting: false, groups, first_group, depth: 0 };
    let node = Node::alternate(parser.branches(false)?);
    if parser.rest.is_empty() { Ok(node) } else { Err(Error::Syntax("unmatched closing parenthesis")) }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn until(&mut self, end: u8, missing: Error) -> Result<&'a [u8], Error> {
        let (text, rest) = self.rest.split_at(memchr::memchr(end, self.rest).ok_or(missing)?);
        self.rest = &rest[1..];
        Ok(text)
    }

    fn unicode(&self) -> bool {
        self.options.dialect == Dialect::Oniguruma && !self.options.bytes
    }

    fn branches(&mut self, share_numbers: bool) -> Result<Vec<Node>, Error> {
        let first = self.groups.count;
        let mut branches = vec![self.branch()?];
        while self.eat(b"|") {
            let highest = self.groups.count;
            // In `(?|…)` each branch numbers its groups from the same start; later groups follow the highest.
            self.groups.count = if share_numbers { first } else { highest };
            branches.push(self.branch()?);
            self.groups.count = self.groups.count.max(highest);
        }
        Ok(branches)
    }

    /// Skips comments, the marks of quoting, and blanks under `(?x)`.
    fn skip_trivia(&mut self) -> Result<(), Error> {
        loop {
            if self.eat(b"\\E") {
                self.quoting = false;
            } else if self.quoting {
                return Ok(());
            } else if self.eat(b"\\Q") {
                self.quoting = true;
            } else if self.eat(b"(?#") {
                self.until(b')', Error::Syntax("missing ) after (?# comment"))?;
            } else if self.modes.spaced && self.rest.first().is_some_and(u8::is_ascii_whitespace) {
                self.next_byte();
            } else if self.modes.spaced && self.eat(b"#") {
                while self.next_byte().is_some_and(|byte| byte != b'\n') {}
            } else {
                return Ok(());
            }
        }
    }

    fn branch(&mut self) -> Result<Node, Error> {
        let mut nodes = Vec::new();
        loop {
            self.skip_trivia()?;
            let mut node = match self.rest.first() {
                None => break,
                _ if self.quoting => self.literal(),
                Some(b'|' | b')') => break,
                _ => self.atom()?,
            };
            self.skip_trivia()?;
            while !self.quoting
                && let Some((min, max)) = self.quantifier()?
            {
                node = if self.eat(b"+") {
                    Node::Atomic(Box::new(node.repeat(min, max, true)?))
                } else {
                    node.repeat(min, max, self.eat(b"?") == self.modes.ungreedy)?
                };
                if self.options.dialect == Dialect::Perl {
                    break;
                }
            }
            nodes.push(node);
        }
        Ok(Node::concat(nodes))
    }

    fn quantifier(&mut self) -> Result<Option<(usize, usize)>, Error> {
        let (bounds, len) = match self.rest {
            [b'*', ..] => ((0, UNBOUNDED), 1),
            [b'+', ..] => ((1, UNBOUNDED), 1),
            [b'?', ..] => ((0, 1), 1),
            [b'{', text @ ..] => {
                let (min, min_len) = digits(text, 10, usize::MAX);
                let has_comma = text.get(min_len) == Some(&b',');
                let after = min_len + usize::from(has_comma);
                let (max, max_len) = digits(&text[after..], 10, usize::MAX);
                // A brace that opens no well-formed count is no error: it is read as a literal.
                if min_len == 0 || text.get(after + max_len) != Some(&b'}') {
                    return Ok(None);
                }
                if min.max(max) > 0xffff {
                    return Err(Error::Syntax("number too big in {} quantifier"));
                }
                let max = if !has_comma {
                    min as usize
                } else if max_len == 0 {
                    UNBOUNDED
                } else {
                    max as usize
                };
                if max < min as usize {
                    return Err(Error::Syntax("numbers out of order in {} quantifier"));
                }
                ((min as usize, max), after + max_len + 2)
            }
            _ => return Ok(None),
        };
        self.rest = &self.rest[len..];
        Ok(Some(bounds))
    }

    fn atom(&mut self) -> Result<Node, Error> {
        if self.quantifier()?.is_some() {
            return Err(Error::Syntax("quantifier does not follow a repeatable item"));
        }
        let multiline = self.modes.multiline && self.options.lines != Lines::Separate(b'\n');
        let look = |look| Node::Look(look);
        Ok(if self.eat(b"(") {
            self.group()?
        } else if self.eat(b"[") {
            self.set()?
        } else if self.eat(b"\\") {
            self.escape()?
        } else if self.eat(b".") {
            self.any(self.modes.dot_all)
        } else if self.eat(b"^") {
            let start = look(Look::text_start(self.options));
            if multiline { Node::Alternate(vec![start, look(Look::LineStart(b'\n'))]) } else { start }
        } else if self.eat(b"$") {
            match look(Look::text_end(self.options)) {
                end if multiline => Node::Alternate(vec![end, look(Look::LineEnd(b'\n'))]),
                _ if self.options.dialect == Dialect::Oniguruma => self.end_or_final_newline(),
                end => end,
            }
        } else {
            self.literal()
        })
    }

    fn end_or_final_newline(&self) -> Node {
        Node::Look(if self.options.lines == Lines::Separate(b'\n') {
            Look::LineEnd(b'\n')
        } else {
            Look::EndOrFinalNewline
        })
    }

    fn any(&self, newline_too: bool) -> Node {
        let mut set = SetBuilder::new(self.options);
        if !newline_too {
            set.add_range('\n', '\n');
        }
        set.finish(true)
    }

    fn literal(&mut self) -> Node {
        let len = if self.options.bytes { 1 } else { utf8::first_len(self.rest) };
        Node::character(self.rest.split_off(..len).unwrap_or_default(), self.options)
    }

    /// Parses what follows a `(`.
    fn group(&mut self) -> Result<Node, Error> {
        if self.depth == MAX_DEPTH {
            return Err(Error::Syntax("parentheses are too deeply nested"));
        }
        self.depth += 1;
        let node = self.group_kind();
        self.depth -= 1;
        node
    }

    fn group_kind(&mut self) -> Result<Node, Error> {
        if self.eat(b"*SKIP)(*FAIL)") || self.eat(b"*SKIP)(*F)") {
            return Ok(Node::SkipAndFail);
        }
        if self.eat(b"*FAIL)") || self.eat(b"*F)") {
            return Ok(Node::Alternate(Vec::new()));
        }
        if matches!(self.rest, [b'*', b'A'..=b'Z', ..]) {
            return Err(Error::Syntax("(*VERB) is not supported, except (*FAIL) and (*SKIP)(*FAIL)"));
        }
        if !self.eat(b"?") {
            return self.capture();
        }
        for (mark, behind, negated) in
            [("=", false, false), ("!", false, true), ("<=", true, false), ("<!", true, true)]
        {
            if self.eat(mark.as_bytes()) {
                let node = Box::new(self.body()?);
                if behind && node.lengths().1 > 0xffff {
                    return Err(Error::Syntax("lookbehind assertion is not fixed length"));
                }
                return Ok(Node::Around { node, behind, negated });
            }
        }
        for (open, close) in [("P<", b'>'), ("<", b'>'), ("'", b'\'')] {
            if self.eat(open.as_bytes()) {
                let name = self.until(close, Error::Syntax("syntax error in subpattern name (missing terminator?)"))?;
                if name.is_empty() || !name.iter().all(|&byte| Class::Word.contains_byte(byte) || !byte.is_ascii()) {
                    return Err(Error::Syntax("subpattern name expected"));
                }
                self.groups.names.push((String::from_utf8_lossy(name).into_owned(), self.groups.count + 1));
                return self.capture();
            }
        }
        if self.eat(b">") {
            Ok(Node::Atomic(Box::new(self.body()?)))
        } else if self.eat(b"|") {
            Ok(Node::alternate(self.enclosed_branches(true)?))
        } else if self.eat(b"P=") {
            self.backref(b')')
        } else if self.eat(b"(") {
            self.conditional()
        } else if self.eat(b"R)") {
            Ok(Node::Call(0))
        } else if self.eat(b"&")
            || self.eat(b"P>")
            || matches!(self.rest, [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..])
        {
            Ok(Node::Call(self.reference(b')')?))
        } else {
            self.mode_switch()
        }
    }

    fn capture(&mut self) -> Result<Node, Error> {
        self.groups.count += 1;
        Ok(Node::Group(self.groups.count, Box::new(self.body()?)))
    }

    fn body(&mut self) -> Result<Node, Error> {
        Ok(Node::alternate(self.enclosed_branches(false)?))
    }

    fn enclosed_branches(&mut self, share_numbers: bool) -> Result<Vec<Node>, Error> {
        // A bare `(?i)` lasts to the end of the enclosing group, later branches included, so it is undone only here.
        let outer = (self.options, self.modes);
        let branches = self.branches(share_numbers)?;
        (self.options, self.modes) = outer;
        if self.eat(b")") { Ok(branches) } else { Err(UNCLOSED_GROUP) }
    }

    /// `(?(condition)yes|no)` is `(?:condition yes|not-condition no)`.
    fn conditional(&mut self) -> Result<Node, Error> {
        let (holds, fails) = if self.eat(b"DEFINE)") {
            (Node::Alternate(Vec::new()), Node::Empty)
        } else if self.rest.starts_with(b"?") {
            let test = self.group()?;
            (test.clone(), Node::Around { node: Box::new(test), behind: false, negated: true })
        } else {
            let group = self.reference(b')')?;
            (Node::GroupIsSet(group, true), Node::GroupIsSet(group, false))
        };
        if holds.size() > 1000 {
            return Err(Error::TooBig);
        }
        let mut branches = self.enclosed_branches(false)?.into_iter();
        let arms = [holds, fails].map(|test| Node::concat(vec![test, branches.next().unwrap_or(Node::Empty)]));
        match branches.next() {
            None => Ok(Node::Alternate(arms.into())),
            Some(_) => Err(Error::Syntax("conditional subpattern contains more than two branches")),
        }
    }

    /// `(?i)` and `(?i:…)`.
    fn mode_switch(&mut self) -> Result<Node, Error> {
        let outer = (self.options, self.modes);
        let mut on = true;
        loop {
            match self.next_byte().ok_or(UNCLOSED_GROUP)? {
                b'i' => self.options.ignore_case = on,
                b's' => self.modes.dot_all = on,
                b'm' => self.modes.multiline = on,
                b'x' => self.modes.spaced = on,
                b'U' => self.modes.ungreedy = on,
                b'J' => {}
                b'^' => (self.options.ignore_case, self.modes) = (false, Modes::default()),
                b'-' if on => on = false,
                b')' => return Ok(Node::Empty),
                b':' => {
                    let body = self.body();
                    (self.options, self.modes) = outer;
                    return body;
                }
                _ => return Err(BAD_GROUP),
            }
        }
    }

    /// A group's name or number, absolute or relative, up to `end`.
    fn reference(&mut self, end: u8) -> Result<usize, Error> {
        let text = self.until(end, NO_SUCH_GROUP)?;
        let text = String::from_utf8_lossy(text);
        let name = text.trim_matches(['<', '>', '\'']);
        match name.parse::<i16>().map(isize::from) {
            Ok(back @ ..0) => (self.groups.count + 1).checked_add_signed(back).filter(|&group| group > 0),
            Ok(ahead) if name.starts_with('+') => self.groups.count.checked_add_signed(ahead),
            Ok(number) => self.first_group.checked_add_signed(number),
            Err(_) => self.groups.names.iter().find(|(known, _)| known == name).map(|&(_, group)| group),
        }
        .ok_or(NO_SUCH_GROUP)
    }

    fn backref(&mut self, end: u8) -> Result<Node, Error> {
        Ok(Node::Backref { group: self.reference(end)?, ignore_case: self.options.ignore_case })
    }

    fn escape(&mut self) -> Result<Node, Error> {
        let options = self.options;
        let mut set = SetBuilder::new(options);
        if self.class_escape(&mut set)? {
            return Ok(set.finish(false));
        }
        for (open, close) in [(b"k<", b'>'), (b"k{", b'}'), (b"k'", b'\''), (b"g{", b'}')] {
            if self.eat(open) {
                return self.backref(close);
            }
        }
        if self.eat(b"g<") {
            return Ok(Node::Call(self.reference(b'>')?));
        }
        if matches!(self.rest, [b'g', b'-', b'1'..=b'9', ..]) && self.eat(b"g-") {
            let (back, len) = digits(self.rest, 10, 5);
            self.rest = &self.rest[len..];
            let group = (self.groups.count + 1).checked_sub(back as usize).filter(|&group| group > 0);
            return Ok(Node::Backref { group: group.ok_or(NO_SUCH_GROUP)?, ignore_case: options.ignore_case });
        }
        let explicit = matches!(self.rest, [b'g', b'1'..=b'9', ..]) && self.eat(b"g");
        let (number, len) = digits(self.rest, 10, 5);
        // As in PCRE, `\11` is a backreference only if that many groups have opened; otherwise it is octal.
        if matches!(self.rest, [b'1'..=b'9', ..]) && (explicit || number < 10 || number as usize <= self.groups.count) {
            self.rest = &self.rest[len..];
            return Ok(Node::Backref { group: self.first_group + number as usize, ignore_case: options.ignore_case });
        }
        let node = match self.rest.first() {
            Some(b'b') => Node::Look(Look::Word(Edge::Either, self.unicode())),
            Some(b'B') => Node::Look(Look::Word(Edge::Neither, self.unicode())),
            Some(b'A') => Node::Look(Look::text_start(options)),
            Some(b'z') => Node::Look(Look::text_end(options)),
            Some(b'Z') => self.end_or_final_newline(),
            Some(b'G') => Node::SearchStart,
            Some(b'K') => Node::Keep,
            Some(b'N') => self.any(false),
            Some(b'R') => {
                set.add_table(table(VERTICAL_SPACE)?, false);
                let pair = Node::concat(vec![Node::character(b"\r", options), Node::character(b"\n", options)]);
                Node::Atomic(Box::new(Node::Alternate(vec![pair, set.finish(false)])))
            }
            Some(b'X') => {
                set.add_table(table(r"\p{Grapheme_Extend}")?, false);
                Node::Atomic(Box::new(Node::concat(vec![
                    self.any(true),
                    set.finish(false).repeat(0, UNBOUNDED, true)?,
                ])))
            }
            _ => {
                let character = self.escaped_character()?;
                return Ok(match u8::try_from(character) {
                    Ok(byte) if options.bytes => Node::character(&[byte], options),
                    _ => Node::character(character.encode_utf8(&mut [0; 4]).as_bytes(), options),
                });
            }
        };
        self.next_byte();
        Ok(node)
    }

    /// Adds the class that follows a backslash, if one does.
    fn class_escape(&mut self, set: &mut SetBuilder) -> Result<bool, Error> {
        let Some(&letter) = self.rest.first().filter(|letter| b"dwshvp".contains(&letter.to_ascii_lowercase())) else {
            return Ok(false);
        };
        self.next_byte();
        let negated = letter.is_ascii_uppercase();
        match letter.to_ascii_lowercase() {
            b'd' => set.add_class(Class::Digit, negated, false),
            b'w' => set.add_class(Class::Word, negated, self.unicode()),
            b's' => set.add_class(Class::Space, negated, self.unicode()),
            b'h' => set.add_table(table(r"[\t\p{Zs}\x{180E}]")?, negated),
            b'v' => set.add_table(table(VERTICAL_SPACE)?, negated),
            _ => {
                let malformed = Error::Syntax("malformed \\P or \\p sequence");
                let name = if self.eat(b"{") {
                    self.until(b'}', malformed)?
                } else {
                    self.rest.split_off(..1).ok_or(malformed)?
                };
                let (name, negated) = name.strip_prefix(b"^").map_or((name, negated), |name| (name, !negated));
                match Class::from_name(&name.to_ascii_lowercase()) {
                    Some(class) => set.add_class(class, negated, true),
                    None if name == b"L&" => set.add_table(table(r"\p{LC}")?, negated),
                    None => set.add_table(table(&format!(r"\p{{{}}}", String::from_utf8_lossy(name)))?, negated),
                }
            }
        }
        Ok(true)
    }

    /// The one character that the text after a backslash stands for.
    fn escaped_character(&mut self) -> Result<char, Error> {
        let too_large = Error::Syntax("character code point value in \\x{} or \\o{} is too large");
        let number = |parser: &mut Self, radix, most| {
            let (code, len) = digits(parser.rest, radix, most);
            parser.rest = &parser.rest[len..];
            u32::try_from(code).ok().and_then(char::from_u32).ok_or(too_large)
        };
        for (open, radix) in [(b"x{", 16), (b"o{", 8)] {
            if self.eat(open) {
                let character = number(self, radix, usize::MAX)?;
                return if self.eat(b"}") {
                    Ok(character)
                } else {
                    Err(Error::Syntax("missing closing brace for \\x{} or \\o{}"))
                };
            }
        }
        match *self.rest.first().ok_or(Error::Syntax("\\ at end of pattern"))? {
            b'0'..=b'7' => return number(self, 8, 3),
            letter if !letter.is_ascii_alphabetic() => return Ok(self.plain_character()),
            _ => {}
        }
        Ok(match self.next_byte().unwrap_or_default() {
            b'a' => '\x07',
            b'b' => '\x08',
            b'e' => '\x1b',
            b'f' => '\x0c',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            b'x' => number(self, 16, 2)?,
            b'c' => {
                char::from(self.next_byte().ok_or(Error::Syntax("\\c at end of pattern"))?.to_ascii_uppercase() ^ 0x40)
            }
            letter if self.options.dialect == Dialect::Oniguruma => char::from(letter),
            b'F' | b'L' | b'l' | b'U' | b'u' => {
                return Err(Error::Syntax("PCRE2 does not support \\F, \\L, \\l, \\N{name}, \\U, or \\u"));
            }
            _ => return Err(Error::Syntax("unrecognized character follows \\")),
        })
    }

    fn plain_character(&mut self) -> char {
        let first = char::from(self.rest.first().copied().unwrap_or_default());
        let (character, len) = if self.options.bytes { (None, 1) } else { utf8::decode(self.rest) };
        self.rest = self.rest.get(len..).unwrap_or_default();
        character.unwrap_or(first)
    }

    /// Parses what follows a `[`.
    fn set(&mut self) -> Result<Node, Error> {
        if self.options.dialect == Dialect::Perl && posix_name(self.rest).is_some() {
            return Err(Error::Syntax("POSIX named classes are supported only within a class"));
        }
        let negated = self.eat(b"^");
        let mut set = SetBuilder::new(self.options);
        // A `]` that comes first is a member of the set, not its end.
        let mut is_first = true;
        while std::mem::take(&mut is_first) || !self.eat(b"]") {
            let Some(low) = self.set_member(&mut set)? else { continue };
            let mut high = low;
            if matches!(self.rest, [b'-', next, ..] if *next != b']') && self.eat(b"-") {
                high = self.set_member(&mut set)?.ok_or(Error::Syntax("invalid range in character class"))?;
            }
            if high < low {
                return Err(Error::Syntax("range out of order in character class"));
            }
            set.add_range(low, high);
        }
        Ok(set.finish(negated))
    }

    /// Returns a character, or adds a class to `set`.
    fn set_member(&mut self, set: &mut SetBuilder) -> Result<Option<char>, Error> {
        if let Some(written) = self.rest.strip_prefix(b"[").and_then(posix_name) {
            self.rest = &self.rest[written.len() + 4..];
            let (name, negated) = written.strip_prefix(b"^").map_or((written, false), |name| (name, true));
            match Class::from_name(name).or((name == b"word").then_some(Class::Word)) {
                Some(class) => set.add_class(class, negated, self.unicode()),
                None if name == b"ascii" => set.add_table(table(r"\p{ASCII}")?, negated),
                None => return Err(Error::Syntax("unknown POSIX class name")),
            }
            Ok(None)
        } else if self.eat(b"\\Q") {
            while !self.rest.is_empty() && !self.eat(b"\\E") {
                let character = self.plain_character();
                set.add_range(character, character);
            }
            Ok(None)
        } else if self.eat(b"\\") {
            if self.class_escape(set)? { Ok(None) } else { self.escaped_character().map(Some) }
        } else if self.rest.is_empty() {
            Err(UNCLOSED_SET)
        } else {
            Ok(Some(self.plain_character()))
        }
    }
}

const VERTICAL_SPACE: &str = r"[\n-\r\x{85}\x{2028}\x{2029}]";

fn table(definition: &str) -> Result<ClassUnicode, Error> {
    parse_ranges(definition).ok_or(Error::Syntax("unknown property after \\P or \\p"))
}

/// The name in `:name:]`.
fn posix_name(text: &[u8]) -> Option<&[u8]> {
    let text = text.strip_prefix(b":")?;
    let len = text.iter().take_while(|&&byte| byte.is_ascii_alphabetic() || byte == b'^').count();
    text[len..].starts_with(b":]").then(|| &text[..len])
}
