//! `import`, `include` and `module`: finding files, and bringing their definitions into scope.

use bstr::ByteSlice;
use sunaba_vfs::path;

use super::Dialect;
use super::lexer::Token;
use super::names::{Compiler, Meaning, Name};
use super::parser::Parser;
use crate::json;
use crate::stop::{Guard, Result, fail};
use crate::value::{Object, Str, Value};

/// Where modules are looked for, and which have been read.
pub(crate) struct Modules<'a> {
    pub(super) guard: &'a Guard<'a>,
    search: &'a [Str],
    /// The definitions of each file; none while it is still being read.
    loaded: Vec<(Vec<u8>, Option<Vec<Name>>)>,
}

/// What precedes a file's definitions.
pub(super) struct Header {
    metadata: Object,
    imports: Vec<Value>,
}

impl<'a> Modules<'a> {
    pub fn new(guard: &'a Guard<'a>, search: &'a [Str]) -> Self {
        Self { guard, search, loaded: Vec::new() }
    }

    /// Finds `name`, first in the import's own `search` directories, which are relative to `origin`.
    fn find(&self, name: &str, extension: &str, own: Option<&Value>, origin: &[u8]) -> Result<Vec<u8>> {
        if name.split('/').any(|part| part == "..") {
            return fail(format!("Relative paths to modules may not traverse to parent directories ({name})"));
        }
        let process = self.guard.process;
        let own = own
            .map(|search| search.as_array().unwrap_or(std::slice::from_ref(search)).iter().filter_map(Value::as_str));
        let own: Vec<_> = own.map_or(vec![(&b""[..], ".")], |own| own.map(|directory| (origin, directory)).collect());
        let last = name.rsplit('/').next().unwrap_or(name);
        for (base, directory) in own.into_iter().chain(self.search.iter().map(|directory| (&b""[..], &**directory))) {
            let directory = match directory.strip_prefix("~/") {
                Some(rest) => path::join(process.env.get("HOME").unwrap_or_default(), rest.as_bytes()),
                None => path::join(base, directory.replace("$ORIGIN", "/usr/bin").as_bytes()),
            };
            for stem in [name.to_owned(), format!("{name}/jq/main"), format!("{name}/{last}")] {
                let file = path::join(&directory, format!("{stem}.{extension}").as_bytes());
                if process.fs().metadata(&file).is_ok() {
                    return Ok(path::normalize(process.cwd(), &file));
                }
            }
        }
        fail(format!("module not found: {name}\n"))
    }

    fn read(&self, file: &[u8]) -> Result<Vec<u8>> {
        self.guard.process.read_file(file).or_else(|errno| fail(format!("Could not open {}: {errno}", file.as_bstr())))
    }

    /// What `modulemeta` tells of a module.
    pub fn describe(self, name: &str, globals: &'a Object) -> Result<Value> {
        let file = self.find(name, "jq", None, b"")?;
        let (Header { mut metadata, imports }, names) = Compiler::new(Dialect::Jq, globals, self).library(&file)?;
        let signature = |name: &Name| match name.meaning {
            Meaning::Function { arity, .. } => Some(Value::from(format!("{}/{arity}", name.text))),
            _ => None,
        };
        metadata.insert("deps".into(), imports.into());
        metadata.insert("defs".into(), names.iter().filter_map(signature).collect());
        Ok(metadata.into())
    }
}

impl Compiler<'_> {
    /// Compiles a file of definitions, and gives those that it makes itself.
    fn library(&mut self, file: &[u8]) -> Result<(Header, Vec<Name>)> {
        self.guard.descend()?;
        let (source, name) = (self.modules.read(file)?, file.to_str_lossy());
        let source = source.to_str_lossy();
        let mut parser = Parser::new(self, &source, &name, Dialect::Jq);
        let header = parser.header(path::dirname(file))?;
        let imported = parser.scope.mark();
        while parser.sees("def") {
            parser.definition()?;
        }
        if parser.token != Token::End {
            return fail("library should only have function definitions, not a main expression");
        }
        Ok((header, parser.scope.hide(imported).names))
    }

    fn definitions(&mut self, file: Vec<u8>) -> Result<Vec<Name>> {
        if let Some((_, names)) = self.modules.loaded.iter().find(|(known, _)| *known == file) {
            return names.clone().map_or_else(|| fail(format!("circular import of {}", file.as_bstr())), Ok);
        }
        let slot = self.modules.loaded.len();
        self.modules.loaded.push((file.clone(), None));
        let names = self.library(&file)?.1;
        self.modules.loaded[slot].1 = Some(names.clone());
        Ok(names)
    }
}

impl Parser<'_, '_> {
    /// Brings the definitions of `~/.jq` into scope, if that is a file.
    pub fn personal_definitions(&mut self) -> Result<()> {
        let process = self.compiler.guard.process;
        let file = path::join(process.env.get("HOME").unwrap_or(b"/"), b".jq");
        if process.fs().metadata(&file).is_ok_and(|metadata| metadata.is_file()) {
            self.scope.names = self.compiler.definitions(file)?;
        }
        Ok(())
    }

    /// Reads the directives of a file in the directory `origin`.
    pub fn header(&mut self, origin: &[u8]) -> Result<Header> {
        let mut header = Header { metadata: Object::default(), imports: Vec::new() };
        if self.eat("module") {
            header.metadata = self.metadata()?;
        }
        while self.sees("import") || self.sees("include") {
            header.imports.push(self.import(origin)?.into());
        }
        Ok(header)
    }

    /// A constant object, and the semicolon after it.
    fn metadata(&mut self) -> Result<Object> {
        let (span, metadata) = (self.span.clone(), self.enclosed(";")?);
        match self.constant_of(metadata) {
            Some(Value::Object(object)) => Ok(Object::clone(&object)),
            Some(_) => self.error(span, "Module metadata must be an object"),
            None => self.error(span, "Module metadata must be constant"),
        }
    }

    fn import(&mut self, origin: &[u8]) -> Result<Object> {
        let has_alias = self.sees("import");
        self.advance();
        let (span, name) = (self.span.clone(), self.string(None)?);
        let Some(Value::String(name)) = self.constant_of(name) else {
            return self.error(span, "Import path must be constant");
        };
        let (mut alias, mut is_data) = (None, false);
        if has_alias {
            self.expect("as")?;
            let (Token::Word(word) | Token::Variable(word)) = self.token else {
                return self.unexpected("IDENT or BINDING");
            };
            (alias, is_data) = (Some(word), self.token == Token::Variable(word));
            self.advance();
        }
        let mut metadata = if self.eat(";") { Object::default() } else { self.metadata()? };
        let is_set = |option| metadata.field(option).is_some_and(Value::is_truthy);
        match self.compiler.modules.find(&name, if is_data { "json" } else { "jq" }, metadata.field("search"), origin) {
            Err(_) if is_set("optional") => {}
            Err(missing) => return Err(missing),
            Ok(file) if is_data => self.import_data(&file, alias.unwrap_or_default(), is_set("raw"))?,
            Ok(file) => {
                for mut definition in self.compiler.definitions(file)? {
                    definition.text =
                        alias.map_or(definition.text.clone(), |alias| format!("{alias}::{}", definition.text).into());
                    self.compiler.guard.push(&mut self.scope.names, definition)?;
                }
            }
        }
        alias.into_iter().for_each(|alias| metadata.insert("as".into(), alias.into()));
        metadata.insert("is_data".into(), is_data.into());
        metadata.insert("relpath".into(), name.into());
        Ok(metadata)
    }

    fn import_data(&mut self, file: &[u8], alias: &str, raw: bool) -> Result<()> {
        let text = self.compiler.modules.read(file)?;
        let data = match raw {
            true => Value::from(Str::lossy(&text)),
            false => json::parse_all(self.compiler.guard, &text)?
                .or_else(|problem| fail(format!("{}: {problem}", file.as_bstr())))?
                .into(),
        };
        self.scope.declare(alias, Meaning::Data(data.clone()));
        self.scope.declare(&format!("{alias}::{alias}"), Meaning::Data(data));
        Ok(())
    }
}
