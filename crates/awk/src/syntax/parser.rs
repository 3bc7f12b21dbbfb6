//! The parser's state, and the top level of a program: rules, functions and directives.

use bstr::ByteSlice;

use super::ast::{Expr, Function, Location, Mention, Name, Pattern, Program, Rule, Statement, StatementKind};
use super::lexer::{Keyword, Lexer, Token, identifier_length, is_reserved};
use super::{Parsed, SyntaxError};

/// Bounds the height of the tree, so that dropping and comparing it fit any stack.
const MAX_DEPTH: usize = 1000;

/// One piece of program text.
pub(crate) struct Source {
    pub name: String,
    pub text: Vec<u8>,
}

/// Finds the file of an `@include`. `None` means that there is nothing more to read for it.
pub(crate) type Includes<'a> = dyn FnMut(&[u8]) -> Result<Option<Source>, String> + 'a;

/// Adds what `source` defines to `program`.
pub(crate) fn parse(source: &Source, program: &mut Program, includes: &mut Includes<'_>) -> Parsed<()> {
    let index = program.sources.len() as u32;
    program.sources.push(source.name.clone());
    let mut parser = Parser {
        text: &source.text,
        source: index,
        lexer: Lexer::new(&source.text),
        token: Token::Newline,
        program,
        namespace: None,
        section: Section::Rule,
        parameters: Vec::new(),
        depth: 0,
        loops: 0,
        switches: 0,
        in_print: false,
    };
    let result = parser.items(includes);
    let warnings = parser.lexer.warnings.into_iter();
    program.warnings.extend(warnings.map(|(line, warning)| (Location { source: index, line }, warning)));
    result
}

/// The kind of item being parsed.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Special(&'static str),
    Rule,
    Function,
}

pub(super) struct Parser<'a> {
    text: &'a [u8],
    source: u32,
    pub lexer: Lexer<'a>,
    pub token: Token,
    program: &'a mut Program,
    namespace: Option<String>,
    pub section: Section,
    parameters: Vec<Name>,
    pub depth: usize,
    pub loops: usize,
    pub switches: usize,
    /// Whether a bare `>` or `|` is a redirection.
    pub in_print: bool,
}

impl Parser<'_> {
    pub fn location(&self) -> Location {
        Location { source: self.source, line: self.lexer.line }
    }

    /// An error that points at the current token.
    pub fn error(&self, message: impl Into<String>) -> Box<SyntaxError> {
        let (before, after) = self.text.split_at(self.lexer.start.min(self.text.len()));
        let start = before.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = before.len() + after.find_byte(b'\n').unwrap_or(after.len());
        let excerpt = Some((self.text[start..end].to_vec(), before.len() - start));
        Box::new(SyntaxError { location: self.location(), message: message.into(), excerpt })
    }

    pub fn unexpected(&self) -> Box<SyntaxError> {
        match self.token {
            Token::Newline | Token::End => self.error("unexpected newline or end of string"),
            _ => self.error("syntax error"),
        }
    }

    /// Moves on, returning the token that was current.
    pub fn advance(&mut self) -> Parsed<Token> {
        let next = match self.lexer.next_token().map_err(|message| self.error(message))? {
            // A parameter may take the name of one of gawk's own built-ins, and hides it within that function.
            Token::Builtin(builtin) if self.parameters.iter().any(|name| **name == *builtin.name()) => {
                Token::Name(builtin.name().into())
            }
            token => token,
        };
        Ok(std::mem::replace(&mut self.token, next))
    }

    pub fn at(&self, punctuation: u8) -> bool {
        self.token == Token::Punctuation(punctuation)
    }

    pub fn accept_token(&mut self, token: &Token) -> Parsed<bool> {
        let found = self.token == *token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn accept(&mut self, punctuation: u8) -> Parsed<bool> {
        self.accept_token(&Token::Punctuation(punctuation))
    }

    pub fn expect(&mut self, punctuation: u8) -> Parsed<()> {
        if self.accept(punctuation)? { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn skip_newlines(&mut self) -> Parsed<()> {
        while self.accept_token(&Token::Newline)? {}
        Ok(())
    }

    /// Accounts for one more level of tree. The caller restores `depth`.
    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH || crate::must_stop() {
            return Err(SyntaxError::at(self.location(), "program is nested too deeply"));
        }
        Ok(())
    }

    fn qualify(&self, name: Name) -> Name {
        if let Some(plain) = name.strip_prefix("awk::") {
            return plain.into();
        }
        // A name of capitals alone is global in every namespace. As in gawk, `A_B` is not such a name.
        let is_bound = |name: &Name| {
            name.contains("::") || name.bytes().all(|byte| byte.is_ascii_uppercase()) || self.parameters.contains(name)
        };
        match &self.namespace {
            Some(namespace) if !is_bound(&name) => format!("{namespace}::{name}").into(),
            _ => name,
        }
    }

    /// Records a use of `name` and returns its full form.
    pub fn mention(&mut self, name: Name, is_call: bool) -> Name {
        let name = self.qualify(name);
        // The function being parsed is not in the list yet, so the list's length is the index it will get.
        let function = (self.section == Section::Function).then_some(self.program.functions.len());
        self.program.mentions.push(Mention { name: name.clone(), is_call, function, location: self.location() });
        name
    }

    fn items(&mut self, includes: &mut Includes<'_>) -> Parsed<()> {
        loop {
            self.section = Section::Rule;
            match self.token {
                Token::End => return Ok(()),
                Token::Newline | Token::Punctuation(b';') => drop(self.advance()?),
                Token::Keyword(Keyword::Function) => self.function()?,
                Token::Keyword(Keyword::Begin) => self.special_rule("BEGIN", |program| &mut program.begin)?,
                Token::Keyword(Keyword::End) => self.special_rule("END", |program| &mut program.end)?,
                Token::Keyword(Keyword::BeginFile) => {
                    self.special_rule("BEGINFILE", |program| &mut program.begin_file)?
                }
                Token::Keyword(Keyword::EndFile) => self.special_rule("ENDFILE", |program| &mut program.end_file)?,
                Token::Punctuation(b'@') if self.at_directive() => self.directive(includes)?,
                _ => self.rule()?,
            }
        }
    }

    fn at_directive(&self) -> bool {
        let rest = &self.text[self.lexer.start + 1..];
        matches!(&rest[..identifier_length(rest)], b"include" | b"load" | b"namespace")
    }

    fn directive(&mut self, includes: &mut Includes<'_>) -> Parsed<()> {
        self.advance()?;
        let (Token::Name(directive), Token::String(operand)) = (self.advance()?, self.token.clone()) else {
            return Err(self.unexpected());
        };
        let refuse = |message| SyntaxError::at(self.location(), message);
        let name = operand.to_str_lossy();
        match &*directive {
            "include" => {
                if let Some(source) = includes(&operand).map_err(refuse)? {
                    self.descend()?;
                    parse(&source, self.program, includes)?;
                    self.depth = 0;
                }
            }
            "load" => return Err(refuse(format!("cannot load `{name}': extensions are not supported"))),
            _ if name.is_empty() || identifier_length(&operand) < operand.len() || is_reserved(&name) => {
                return Err(refuse(format!("namespace name `{name}' must meet identifier naming rules")));
            }
            _ => self.namespace = (name != "awk").then(|| name.into_owned()),
        }
        self.advance().map(drop)
    }

    fn special_rule(&mut self, name: &'static str, list: fn(&mut Program) -> &mut Vec<Statement>) -> Parsed<()> {
        self.section = Section::Special(name);
        self.advance()?;
        if matches!(self.token, Token::Newline | Token::End | Token::Punctuation(b';')) {
            return Err(SyntaxError::at(self.location(), format!("{name} blocks must have an action part")));
        }
        let action = self.block()?;
        list(self.program).push(action);
        Ok(())
    }

    fn rule(&mut self) -> Parsed<()> {
        let location = self.location();
        let pattern = if self.at(b'{') { Pattern::Always } else { self.pattern()? };
        let action = match self.token {
            Token::Newline | Token::End | Token::Punctuation(b';') => {
                let arguments = vec![Expr::whole_record()];
                Statement { kind: StatementKind::Print { formatted: false, arguments, redirect: None }, location }
            }
            _ => self.block()?,
        };
        self.program.rules.push(Rule { pattern, action, location });
        Ok(())
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let first = self.expression()?;
        if !self.accept(b',')? {
            return Ok(Pattern::When(first));
        }
        self.skip_newlines()?;
        Ok(Pattern::Range(first, self.expression()?))
    }

    fn function(&mut self) -> Parsed<()> {
        let location = self.location();
        self.section = Section::Function;
        self.advance()?;
        let name = match &self.token {
            Token::Name(name) | Token::Callee(name) => self.qualify(name.clone()),
            Token::Builtin(builtin) => {
                return Err(self.error(format!("`{}' is a built-in function, it cannot be redefined", builtin.name())));
            }
            _ => return Err(self.unexpected()),
        };
        self.advance()?;
        self.expect(b'(')?;
        let mut parameters = Vec::new();
        while !self.at(b')') {
            if !parameters.is_empty() {
                self.expect(b',')?;
                self.skip_newlines()?;
            }
            parameters.push(match &self.token {
                Token::Name(name) => name.clone(),
                Token::Builtin(builtin) if builtin.is_extension() => builtin.name().into(),
                _ => return Err(self.unexpected()),
            });
            if parameters.len() > MAX_DEPTH {
                return Err(self.error("too many parameters"));
            }
            self.advance()?;
        }
        self.advance()?;
        self.skip_newlines()?;
        self.parameters = parameters;
        let body = self.block()?;
        let parameters = std::mem::take(&mut self.parameters);
        self.program.functions.push(Function { name, parameters, body, location });
        Ok(())
    }
}
