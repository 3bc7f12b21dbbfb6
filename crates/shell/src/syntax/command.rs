//! Lists, pipelines, simple commands and function definitions.

use std::sync::Arc;

use super::ast::{
    AndOr, Command, Connector, Form, Function, Kind, List, Pipeline, Redirect, RedirectOperator, RedirectSource,
    Simple, Timing, Word,
};
use super::cursor::{Parsed, Parser};
use crate::string::Str;

pub const RESERVED_WORDS: [&str; 22] = [
    "if", "then", "else", "elif", "fi", "case", "esac", "for", "select", "while", "until", "do", "done", "in",
    "function", "time", "{", "}", "!", "[[", "]]", "coproc",
];

/// Whether the arguments of this command are read as assignments.
fn is_declaration_command(name: &[u8]) -> bool {
    matches!(name, b"declare" | b"typeset" | b"local" | b"export" | b"readonly" | b"alias")
}

fn closes_list(word: &[u8]) -> bool {
    matches!(word, b"then" | b"else" | b"elif" | b"fi" | b"do" | b"done" | b"esac" | b"}")
}

impl Parser<'_> {
    /// The commands up to the end of the next line that completes one; `None` at the end of input.
    pub fn next_command(&mut self) -> Parsed<Option<List>> {
        self.alias_text = 0;
        self.skip_lines();
        if self.peek().is_none() {
            return Ok(None);
        }
        let mut list = List::new();
        let mut separated = true;
        loop {
            if separated {
                self.expand_aliases()?;
            }
            if self.eat_newline() || self.peek().is_none() {
                self.read_here_documents();
                return Ok(Some(list));
            }
            if !separated {
                return Err(self.unexpected());
            }
            let mut item = self.and_or()?;
            separated = self.separator(&mut item);
            list.push(item);
        }
    }

    /// All of the input as one list.
    pub fn program(&mut self) -> Parsed<List> {
        let mut program = List::new();
        while let Some(list) = self.next_command()? {
            program.extend(list);
        }
        Ok(program)
    }

    fn separator(&mut self, item: &mut AndOr) -> bool {
        self.skip_blanks();
        item.background = self.eat(b'&');
        item.background || (!self.at_case_arm_end() && self.eat(b';'))
    }

    fn at_case_arm_end(&mut self) -> bool {
        self.looking_at(";;") || self.looking_at(";&")
    }

    /// Skips to where a command may start, past aliases that stand for nothing.
    fn skip_to_command(&mut self) -> Parsed<()> {
        loop {
            self.skip_lines();
            self.expand_aliases()?;
            if self.peek() != Some(b'\n') {
                return Ok(());
            }
        }
    }

    /// Commands up to a closing word or operator, possibly none.
    pub(super) fn optional_list(&mut self) -> Parsed<List> {
        let mut list = List::new();
        loop {
            self.skip_to_command()?;
            if matches!(self.peek(), None | Some(b')')) || self.at_case_arm_end() || closes_list(self.bare_word()) {
                return Ok(list);
            }
            let mut item = self.and_or()?;
            let separated = self.separator(&mut item);
            list.push(item);
            if !separated && self.peek() != Some(b'\n') {
                return Ok(list);
            }
        }
    }

    pub(super) fn list(&mut self) -> Parsed<List> {
        let list = self.optional_list()?;
        if list.is_empty() { Err(self.unexpected()) } else { Ok(list) }
    }

    fn and_or(&mut self) -> Parsed<AndOr> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            self.skip_blanks();
            let connector = if self.eat_text("&&") {
                Connector::And
            } else if self.eat_text("||") {
                Connector::Or
            } else {
                return Ok(AndOr { first, rest, background: false });
            };
            self.skip_to_command()?;
            rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let mut pipeline = Pipeline { stages: Vec::new(), negated: false, timed: None };
        loop {
            if self.eat_keyword("!") {
                pipeline.negated = !pipeline.negated;
            } else if self.eat_keyword("time") {
                pipeline.timed = Some(if self.eat_keyword("-p") { Timing::Posix } else { Timing::Default });
                self.eat_keyword("--");
            } else {
                break;
            }
            self.expand_aliases()?;
            if matches!(self.peek(), None | Some(b'\n' | b';')) {
                return Ok(pipeline);
            }
        }
        loop {
            let mut command = self.command()?;
            self.skip_blanks();
            let piped = !self.looking_at("||") && self.eat(b'|');
            if piped && self.eat(b'&') {
                let (source, operator) = (RedirectSource::Number(2), RedirectOperator::DuplicateOutput);
                command.redirects.push(Redirect { source, operator, target: Word::constant(Str::from("1")) });
            }
            pipeline.stages.push(Arc::new(command));
            if !piped {
                return Ok(pipeline);
            }
            self.skip_to_command()?;
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        if let Some(command) = self.compound_command()? {
            return Ok(command);
        }
        match self.bare_word() {
            b"function" => self.function_with_keyword(),
            b"coproc" => self.coproc(),
            word if closes_list(word) || matches!(word, b"in" | b"]]" | b"!") => Err(self.unexpected()),
            _ => self.simple_command(),
        }
    }

    fn simple_command(&mut self) -> Parsed<Command> {
        let mut simple = Simple::default();
        let mut redirects = Vec::new();
        let mut line = None;
        let (mut declaration, mut takes_arrays) = (false, false);
        loop {
            self.skip_blanks();
            self.continue_aliases()?;
            if line.is_some() && simple.words.is_empty() {
                self.expand_aliases()?;
            }
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if !self.at_word() {
                break;
            } else if !simple.words.is_empty() {
                simple.words.push(if takes_arrays { self.declaration_argument(declaration)? } else { self.word()? });
            } else if let Some(assignment) = self.assignment(true)? {
                simple.assignments.push(assignment);
            } else {
                let word = self.command_name()?;
                declaration = is_declaration_command(&word.raw);
                takes_arrays = declaration || word.raw == "eval" || word.raw == "let";
                self.skip_blanks();
                if line.is_none() && self.eat(b'(') {
                    self.skip_blanks();
                    return if self.eat(b')') { self.function_body(word.raw) } else { Err(self.unexpected_token()) };
                }
                simple.words.push(word);
            }
            // bash notes the line once it has seen enough to rule out a function definition.
            if line.is_none() || (simple.assignments.is_empty() && simple.words.len() + redirects.len() == 2) {
                line = Some(self.line());
            }
        }
        match line {
            Some(line) => Ok(Command { kind: Kind::Simple(simple), redirects, line }),
            None => Err(self.unexpected()),
        }
    }

    fn function_with_keyword(&mut self) -> Parsed<Command> {
        self.expect_keyword("function")?;
        let name = self.required_word()?.raw;
        self.skip_blanks();
        let before_parentheses = self.at;
        if self.eat(b'(') {
            self.skip_blanks();
            if !self.eat(b')') {
                self.at = before_parentheses;
            }
        }
        self.function_body(name)
    }

    fn function_body(&mut self, name: Str) -> Parsed<Command> {
        let line = self.line();
        self.skip_to_command()?;
        let Some(body) = self.compound_command()? else { return Err(self.unexpected()) };
        let kind = Kind::Function(Arc::new(Function { name, body: Arc::new(body), line }));
        Ok(Command { kind, redirects: Vec::new(), line: self.line() })
    }

    fn coproc(&mut self) -> Parsed<Command> {
        self.expect_keyword("coproc")?;
        self.skip_blanks();
        let (line, start) = (self.line(), self.at);
        let mut name = Str::from("COPROC");
        let mut body = self.compound_command()?;
        if body.is_none() {
            // The first word is a name only if a compound command follows.
            let word = Str::new(self.bare_word());
            self.at += word.len();
            self.skip_blanks();
            body = self.compound_command()?;
            if body.is_some() { name = word } else { self.at = start }
        }
        let body = Arc::new(body.map_or_else(|| self.simple_command(), Ok)?);
        Ok(Command { kind: Kind::Coproc { name, body }, redirects: Vec::new(), line })
    }
}

impl Word {
    pub(super) fn constant(text: Str) -> Word {
        Word { parts: vec![super::ast::Part::Literal(text.clone())], form: Form::Constant(text.clone()), raw: text }
    }
}
