//! Evaluates parsed arithmetic against the shell's variables.

use std::borrow::Cow;

use bstr::ByteSlice;
use smallvec::SmallVec;

use super::{Arith, FIRST_HOLE, Fault, HOLE, Link, MAX_HOLES, Node, Operator, Place, Subscript, parse};
use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, canonical_integer};
use crate::syntax::ast::Part;
use crate::vars::{Attrs, Key, Name, Value, Var};

const MAX_RECURSION: u32 = 1024;
/// How much of an expression an error message repeats.
const MAX_QUOTED: usize = 1000;

type Holes = SmallVec<[Str; 4]>;

/// The text that a tree was parsed from, and what fills its holes.
#[derive(Clone, Copy)]
struct Source<'a> {
    text: &'a [u8],
    holes: &'a [Str],
}

/// Replaces the holes of `text`. Those in subscripts may be kept, so that a key is never read as syntax.
fn fill(text: &[u8], holes: &[Str], in_subscripts: bool) -> Vec<u8> {
    let mut filled = Vec::with_capacity(text.len());
    let (mut depth, mut at) = (0, 0);
    while let Some(&byte) = text.get(at) {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        let number = text.get(at + 1).and_then(|next| next.checked_sub(FIRST_HOLE)).filter(|_| byte == HOLE);
        match number.and_then(|number| holes.get(usize::from(number))).filter(|_| in_subscripts || depth <= 0) {
            Some(hole) => {
                filled.extend_from_slice(hole);
                at += 1;
            }
            None => filled.push(byte),
        }
        at += 1;
    }
    filled
}

fn all_integers(holes: &[Str]) -> bool {
    holes.iter().all(|hole| canonical_integer(hole).is_some())
}

fn power(mut base: i64, mut exponent: i64) -> i64 {
    let mut result: i64 = 1;
    while exponent > 0 {
        if exponent & 1 == 1 {
            result = result.wrapping_mul(base);
        }
        base = base.wrapping_mul(base);
        exponent >>= 1;
    }
    result
}

impl Shell<'_> {
    pub fn arithmetic(&mut self, arith: &Arith) -> Run<i64> {
        self.arithmetic_traced(arith, false)
    }

    /// With `trace`, shows the expanded expression as `set -x` does for `(( ))`.
    #[inline]
    pub fn arithmetic_traced(&mut self, arith: &Arith, trace: bool) -> Run<i64> {
        match &arith.root {
            Some(root) if arith.holes == 0 && !trace => self.node(root, Source { text: &arith.text, holes: &[] }),
            _ => self.arithmetic_with_holes(arith, trace),
        }
    }

    fn arithmetic_with_holes(&mut self, arith: &Arith, trace: bool) -> Run<i64> {
        self.check_stack()?;
        if arith.holes > MAX_HOLES {
            let text = self.expand_text(&arith.parts)?;
            return self.evaluate(&text);
        }
        let mut holes = Holes::new();
        self.expand_holes(&arith.parts, &mut holes)?;
        self.reserve_copies(&holes)?;
        if trace {
            self.trace_line(&[b"(( ", &fill(&arith.text, &holes, true), b" ))"])?;
        }
        // bash expands before it parses: with `x=1+2`, `$x*3` is 7. So the tree parsed in advance serves only if the
        // holes are plain integers, or all lie in subscripts.
        let unchanged = || fill(&arith.text, &holes, false) == *arith.text;
        match &arith.root {
            Some(root) if all_integers(&holes) || unchanged() => {
                self.node(root, Source { text: &arith.text, holes: &holes })
            }
            _ => self.parse_and_evaluate(Source { text: &fill(&arith.text, &holes, false), holes: &holes }),
        }
    }

    fn expand_holes(&mut self, parts: &[Part], holes: &mut Holes) -> Run<()> {
        for part in parts {
            match part {
                Part::Literal(_) | Part::SingleQuoted(_) | Part::Escaped(_) => {}
                Part::DoubleQuoted(inner) => self.expand_holes(inner, holes)?,
                _ => holes.push(self.expand_text(std::slice::from_ref(part))?),
            }
        }
        Ok(())
    }

    /// Evaluates text that has been expanded already, such as a variable's value.
    #[inline]
    pub fn evaluate(&mut self, text: &[u8]) -> Run<i64> {
        match canonical_integer(text) {
            Some(number) => Ok(number),
            None if text.is_empty() => Ok(0),
            None => self.parse_and_evaluate(Source { text, holes: &[] }),
        }
    }

    fn parse_and_evaluate(&mut self, source: Source<'_>) -> Run<i64> {
        self.check()?;
        if self.arithmetic_depth >= MAX_RECURSION || crate::stack_is_low() {
            let fault = Fault { message: "expression recursion level exceeded", token: 0..source.text.len() };
            return Err(self.fault(source, &fault));
        }
        self.reserve(source.text.len().saturating_mul(size_of::<Link>()))?;
        let root = parse::expression(source.text).map_err(|fault| self.fault(source, &fault))?;
        self.arithmetic_depth += 1;
        let result = self.node(&root, source);
        self.arithmetic_depth -= 1;
        result
    }

    #[cold]
    fn fault(&mut self, source: Source<'_>, fault: &Fault) -> Flow {
        let spell = |range| {
            let mut text = fill(source.text.get(range).unwrap_or_default(), source.holes, true);
            if text.len() > MAX_QUOTED {
                text.splice(MAX_QUOTED.., *b"...");
            }
            text
        };
        let (whole, token) = (spell(0..fault.token.end), spell(fault.token.clone()));
        let (whole, token) = (whole.trim_ascii_start().as_bstr(), token.as_bstr());
        self.complain(format_args!("{whole}: {} (error token is \"{token}\")", fault.message));
        Flow::Failed
    }

    /// Evaluates the leaves without a call.
    #[inline]
    fn operand(&mut self, node: &Node, source: Source<'_>) -> Run<i64> {
        match node {
            Node::Number(number) => Ok(*number),
            Node::Read(Place { name, subscript: None }) => self.read_number(name),
            _ => self.node(node, source),
        }
    }

    fn node(&mut self, node: &Node, source: Source<'_>) -> Run<i64> {
        match node {
            Node::Number(number) => Ok(*number),
            Node::Hole(hole) => self.evaluate(source.holes.get(*hole).map_or(&[], |text| text)),
            Node::Read(place) => {
                let (name, key) = self.locate(place, source)?;
                self.read_place(&name, key.as_ref())
            }
            Node::Unary(operator, operand) => {
                let value = self.operand(operand, source)?;
                Ok(match operator {
                    b'-' => value.wrapping_neg(),
                    b'!' => (value == 0).into(),
                    b'~' => !value,
                    _ => value,
                })
            }
            Node::Chain(first, links) => {
                let mut value = self.operand(first, source)?;
                for link in links {
                    value = self.apply(value, link, source)?;
                }
                Ok(value)
            }
            Node::Choose(nodes) => {
                let chosen = if self.operand(&nodes[0], source)? != 0 { 1 } else { 2 };
                self.operand(&nodes[chosen], source)
            }
            Node::Assign(place, link) if link.operator == Operator::Second => {
                // As in bash, the value comes before the subscript: with `i=0`, `a[i]=i++` sets `a[1]`.
                let value = self.operand(&link.operand, source)?;
                let (name, key) = self.locate(place, source)?;
                self.write_place(&name, key, value)
            }
            Node::Assign(place, link) => {
                // The subscript is evaluated once, so `a[i++]+=5` steps `i` once.
                let (name, key) = self.locate(place, source)?;
                let old = self.read_place(&name, key.as_ref())?;
                let value = self.apply(old, link, source)?;
                self.write_place(&name, key, value)
            }
            Node::Step { place, by, postfix } => {
                let (name, key) = self.locate(place, source)?;
                let old = self.read_place(&name, key.as_ref())?;
                let new = self.write_place(&name, key, old.wrapping_add(*by))?;
                Ok(if *postfix { old } else { new })
            }
        }
    }

    #[inline]
    fn apply(&mut self, left: i64, link: &Link, source: Source<'_>) -> Run<i64> {
        match link.operator {
            Operator::Or if left != 0 => return Ok(1),
            Operator::And if left == 0 => return Ok(0),
            _ => {}
        }
        let right = self.operand(&link.operand, source)?;
        let mut fail = |message| Err(self.fault(source, &Fault { message, token: link.at..source.text.len() }));
        Ok(match link.operator {
            Operator::Second => right,
            Operator::Or | Operator::And => (right != 0).into(),
            Operator::BitOr => left | right,
            Operator::BitXor => left ^ right,
            Operator::BitAnd => left & right,
            Operator::Equal => (left == right).into(),
            Operator::NotEqual => (left != right).into(),
            Operator::Less => (left < right).into(),
            Operator::LessOrEqual => (left <= right).into(),
            Operator::Greater => (left > right).into(),
            Operator::GreaterOrEqual => (left >= right).into(),
            Operator::ShiftLeft => left.wrapping_shl(right as u32),
            Operator::ShiftRight => left.wrapping_shr(right as u32),
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide | Operator::Remainder if right == 0 => return fail("division by 0"),
            Operator::Divide => left.wrapping_div(right),
            Operator::Remainder => left.wrapping_rem(right),
            Operator::Power if right < 0 => return fail("exponent less than 0"),
            Operator::Power => power(left, right),
        })
    }

    #[inline]
    fn locate<'a>(&mut self, place: &'a Place, source: Source<'_>) -> Run<(Cow<'a, Name>, Option<Key>)> {
        let Some(subscript) = &place.subscript else { return Ok((Cow::Borrowed(&place.name), None)) };
        let name = self.array_name(&place.name);
        let key = self.subscript_key(&name, subscript, source.holes)?;
        Ok((name, Some(key)))
    }

    fn subscript_key(&mut self, name: &Name, subscript: &Subscript, holes: &[Str]) -> Run<Key> {
        let associative = self.is_associative(name);
        if let Some(index) =
            subscript.index.as_ref().filter(|_| !associative && !subscript.text.is_empty() && all_integers(holes))
        {
            return self.operand(index, Source { text: &subscript.text, holes }).map(Key::Index);
        }
        if !associative && matches!(&subscript.text[..], b"" | b"@" | b"*") {
            return Ok(Key::Text(Str::EMPTY));
        }
        let expands = match associative {
            true => self.builtin != "let" || !self.options.has(crate::options::Opt::AssocExpandOnce),
            false => subscript.text.find_byteset(b"$`\"").is_some(),
        };
        let text = if expands { self.expand_subscript(&subscript.text)? } else { subscript.text.clone() };
        let text = Str::from(fill(&text, holes, true));
        if associative { Ok(Key::Text(text)) } else { self.evaluate(&text).map(Key::Index) }
    }

    #[inline]
    fn read_number(&mut self, name: &Name) -> Run<i64> {
        match self.vars.get(name) {
            Some(Var { value: Value::Int(number), attrs, .. }) if !attrs.contains(Attrs::DYNAMIC) => Ok(*number),
            _ => {
                // A variable's text is itself an expression, and may name other variables.
                let text = self.required(name)?;
                self.evaluate(&text)
            }
        }
    }

    #[inline]
    fn read_place(&mut self, name: &Name, key: Option<&Key>) -> Run<i64> {
        let Some(key) = key else { return self.read_number(name) };
        match self.element(name, key) {
            Some(text) => self.evaluate(&text),
            // Under `set -u`, a missing element is an error only if the whole array is unset.
            None if self.vars.get(name).is_some_and(Var::is_set) => Ok(0),
            None => self.unset_value(name).map(|_| 0),
        }
    }

    #[inline]
    fn write_place(&mut self, name: &Name, key: Option<Key>, value: i64) -> Run<i64> {
        let stored = match key {
            None => self.assign_number(name, value)?,
            Some(key) => self.assign_element(name, key, value.into(), false)?,
        };
        if stored { Ok(value) } else { Err(Flow::Failed) }
    }
}
