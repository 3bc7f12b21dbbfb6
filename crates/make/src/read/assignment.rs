//! The syntax of assignments, `define` and `undefine`.

use crate::make::{Make, Result, Text};
use crate::variables::{Assignment, Operator, Origin};
use crate::words::{first_word, is_space, reference_length};

const OPERATORS: [(&[u8], Operator); 6] = [
    (b"=", Operator::Recursive),
    (b":=", Operator::Simple),
    (b"::=", Operator::Simple),
    (b"+=", Operator::Append),
    (b"?=", Operator::IfUnset),
    (b"!=", Operator::Shell),
];

/// The name, the operator and the value, if the text is an assignment.
pub fn split_assignment(text: &[u8]) -> Option<(&[u8], Operator, &[u8])> {
    let (text, mut at, mut name_has_ended) = (text.trim_ascii_start(), 0, false);
    loop {
        if let Some((sign, operator)) = OPERATORS.into_iter().find(|entry| text[at..].starts_with(entry.0)) {
            return Some((text[..at].trim_ascii_end(), operator, text[at + sign.len()..].trim_ascii_start()));
        }
        match text.get(at)? {
            byte if is_space(byte) => name_has_ended = true,
            b':' => return None,
            _ if name_has_ended => return None,
            b'$' => at += reference_length(&text[at + 1..]),
            _ => {}
        }
        at += 1;
    }
}

pub enum Definition<'a> {
    Assign(&'a [u8], Operator, &'a [u8]),
    Define(&'a [u8]),
    Undefine(&'a [u8]),
}

/// A definition and the words before it.
pub struct Statement<'a> {
    pub definition: Definition<'a>,
    overrides: bool,
    export: Option<bool>,
    is_private: bool,
}

impl<'a> Statement<'a> {
    pub fn parse(mut line: &'a [u8]) -> Option<Self> {
        let (mut overrides, mut export, mut is_private) = (false, None, false);
        let definition = loop {
            if let Some((name, operator, value)) = split_assignment(line) {
                break Definition::Assign(name, operator, value);
            }
            let (word, rest) = first_word(line);
            match word {
                b"define" if !rest.starts_with(b":") => break Definition::Define(rest),
                b"undefine" if !rest.starts_with(b":") => break Definition::Undefine(rest),
                b"export" | b"unexport" => export = Some(word == b"export"),
                b"override" => overrides = true,
                b"private" => is_private = true,
                _ => return None,
            }
            line = rest;
        };
        Some(Self { definition, overrides, export, is_private })
    }
}

impl Make<'_> {
    /// What a statement assigns. `body` is the text of a `define`.
    pub(super) fn assignment_of(
        &mut self,
        statement: &Statement<'_>,
        body: Text,
        origin: Origin,
    ) -> Result<Assignment> {
        let (name, operator, value) = match statement.definition {
            Definition::Assign(name, operator, value) => (name, operator, value.to_vec()),
            Definition::Define(head) | Definition::Undefine(head) => match split_assignment(head) {
                Some((name, operator, _)) => (name, operator, body),
                None => (head, Operator::Recursive, body),
            },
        };
        let name = self.expand(name)?.trim_ascii().to_vec();
        if name.is_empty() {
            return Err(self.fatal("empty variable name"));
        }
        let origin = if statement.overrides { Origin::Override } else { origin };
        Ok(Assignment { name, operator, value, origin, export: statement.export, is_private: statement.is_private })
    }

    pub(super) fn execute(&mut self, statement: &Statement<'_>, body: Text, origin: Origin) -> Result<()> {
        let assignment = self.assignment_of(statement, body, origin)?;
        if !matches!(statement.definition, Definition::Undefine(_)) {
            return self.assign(&assignment);
        }
        let globals = &mut self.variables.globals;
        if globals.get(&assignment.name).is_some_and(|old| old.origin <= assignment.origin) {
            globals.remove(&assignment.name);
        }
        Ok(())
    }

    /// Carries out `NAME=VALUE` from the command line.
    pub fn assign_argument(&mut self, argument: &[u8]) -> Result<()> {
        Statement::parse(argument)
            .map_or(Ok(()), |statement| self.execute(&statement, Text::new(), Origin::CommandLine))
    }
}
