//! Groups, conditionals and loops.

use super::ast::{ArithFor, ArmEnd, CaseArm, Command, ForEach, Kind, List, Pattern};
use super::cursor::{Parsed, Parser};
use super::word::ArithEnd;
use crate::vars::Name;

impl Parser<'_> {
    /// The compound command at the cursor with its redirections, if one starts here.
    pub(super) fn compound_command(&mut self) -> Parsed<Option<Command>> {
        let parse: fn(&mut Self) -> Parsed<Kind> = match self.bare_word() {
            b"{" => |parser| parser.braced_list().map(Kind::Group),
            b"if" => Self::if_command,
            b"while" | b"until" => Self::while_command,
            b"for" | b"select" => Self::for_command,
            b"case" => Self::case_command,
            b"[[" => |parser| parser.conditional().map(Kind::Cond),
            b"" if self.ahead(0) == Some(b'(') => Self::parenthesised,
            _ => return Ok(None),
        };
        let line = self.line();
        let kind = self.nested(parse)?;
        let line = if matches!(kind, Kind::Subshell(_)) { self.line() } else { line };
        let mut redirects = Vec::new();
        while let Some(redirect) = self.redirect()? {
            redirects.push(redirect);
        }
        Ok(Some(Command { kind, redirects, line }))
    }

    fn parenthesised(&mut self) -> Parsed<Kind> {
        if let Some(arith) = self.double_parenthesised()? {
            return Ok(Kind::Arith(arith));
        }
        self.expect(b'(')?;
        let list = self.list()?;
        self.expect(b')')?;
        Ok(Kind::Subshell(list))
    }

    fn list_between(&mut self, open: &str, close: &str) -> Parsed<List> {
        self.expect_keyword(open)?;
        let list = self.list()?;
        self.expect_keyword(close)?;
        Ok(list)
    }

    fn braced_list(&mut self) -> Parsed<List> {
        self.list_between("{", "}")
    }

    fn if_command(&mut self) -> Parsed<Kind> {
        let mut branches = vec![(self.list_between("if", "then")?, self.list()?)];
        while self.bare_word() == b"elif" {
            branches.push((self.list_between("elif", "then")?, self.list()?));
        }
        let otherwise = if self.eat_keyword("else") { Some(self.list()?) } else { None };
        self.expect_keyword("fi")?;
        Ok(Kind::If { branches, otherwise })
    }

    fn while_command(&mut self) -> Parsed<Kind> {
        let until = !self.eat_keyword("while") && self.eat_keyword("until");
        Ok(Kind::While { until, condition: self.list()?, body: self.list_between("do", "done")? })
    }

    fn for_body(&mut self) -> Parsed<List> {
        self.skip_blanks();
        if self.looking_at(";;") {
            return Err(self.unexpected());
        }
        self.eat(b';');
        self.skip_lines();
        self.expand_aliases()?;
        if self.bare_word() == b"{" { self.braced_list() } else { self.list_between("do", "done") }
    }

    fn for_command(&mut self) -> Parsed<Kind> {
        let select = !self.eat_keyword("for") && self.eat_keyword("select");
        self.skip_blanks();
        if !select && self.eat_text("((") {
            return self.arithmetic_for();
        }
        let name = Name::new(&self.required_word()?.raw);
        self.continue_aliases()?;
        self.skip_lines();
        let mut words = None;
        if self.eat_keyword("in") {
            let words = words.insert(Vec::new());
            self.skip_blanks();
            while self.at_word() {
                words.push(self.required_word()?);
                self.skip_blanks();
            }
        }
        let each = ForEach { name, words, body: self.for_body()? };
        Ok(if select { Kind::Select(each) } else { Kind::For(each) })
    }

    fn arithmetic_for(&mut self) -> Parsed<Kind> {
        let mut clause = |terminator: &str| {
            while self.eat(b' ') || self.eat(b'\t') {}
            let arith = self.arithmetic(ArithEnd::Clause)?;
            if self.eat_text(terminator) {
                Ok(arith)
            } else {
                Err(self.error("syntax error: arithmetic expression required"))
            }
        };
        let (init, test, step) = (clause(";")?, clause(";")?, clause("))")?);
        Ok(Kind::ArithFor(Box::new(ArithFor { init, test, step, body: self.for_body()? })))
    }

    fn case_command(&mut self) -> Parsed<Kind> {
        self.expect_keyword("case")?;
        let subject = self.required_word()?;
        self.skip_lines();
        self.expect_keyword("in")?;
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.eat_keyword("esac") {
                return Ok(Kind::Case { subject, arms });
            }
            if self.peek().is_none() {
                return Err(self.unexpected());
            }
            let patterns = self.case_patterns()?;
            let body = self.optional_list()?;
            let end = if self.eat_text(";;&") {
                ArmEnd::TestNext
            } else if self.eat_text(";&") {
                ArmEnd::FallThrough
            } else if self.eat_text(";;") || self.bare_word() == b"esac" {
                ArmEnd::Stop
            } else {
                return Err(self.unexpected());
            };
            arms.push(CaseArm { patterns, body, end });
        }
    }

    fn case_patterns(&mut self) -> Parsed<Vec<Pattern>> {
        self.eat(b'(');
        let mut patterns = Vec::new();
        loop {
            let word = self.required_word()?;
            patterns.push(Pattern::new(word.parts, word.raw));
            self.skip_blanks();
            if self.eat(b')') {
                return Ok(patterns);
            }
            if !self.eat(b'|') {
                return Err(self.unexpected_token());
            }
        }
    }
}
