//! Between variables and a process's environment.

use std::sync::Arc;

use bstr::ByteSlice;
use sunaba_process::Environment;
use sunaba_vfs::{Timestamp, path};

use super::special::INITIAL;
use super::{Attrs, Name, Value, name};
use crate::options::{Opt, SET_OPTIONS, SHOPT_OPTIONS};
use crate::shell::Shell;
use crate::string::{Str, parse_integer};
use crate::syntax::ast::Kind;
use crate::syntax::{Dialect, Parser, print};

const FUNCTION_PREFIX: &[u8] = b"BASH_FUNC_";
const FUNCTION_SUFFIX: &[u8] = b"%%";

impl Shell<'_> {
    /// Gives a new shell its variables.
    pub fn initialise(&mut self) {
        self.vars = INITIAL.as_defaults();
        self.invocation.started = Timestamp::now();
        self.invocation.pid = self.process.task().pid();
        self.last.argument = self.name.clone();
        let environment = self.process.env.clone();
        environment.iter().for_each(|(name, value)| self.import(name, value));
        let level = environment.get("SHLVL").and_then(parse_integer).unwrap_or(0);
        self.define(name!("SHLVL"), Value::Int(level.clamp(-1, 998) + 1), Attrs::EXPORT);
        self.define(
            name!("PPID"),
            Value::Int(self.process.task().parent_pid().into()),
            Attrs::INTEGER | Attrs::READONLY,
        );
        self.adopt_directory(environment.get("PWD"));
        self.read_locale();
    }

    /// Takes the process's working directory, spelled as `claimed` if that leads there.
    pub fn adopt_directory(&mut self, claimed: Option<&[u8]>) {
        let (fs, actual) = (self.process.fs(), self.process.cwd());
        let leads_there = |claimed: &&[u8]| {
            *claimed == actual
                || (path::is_absolute(claimed)
                    && fs.canonicalize(claimed, sunaba_vfs::Missing::None).is_ok_and(|found| found == actual))
        };
        self.state.directory = Str::new(claimed.filter(leads_there).unwrap_or(actual));
        self.define(name!("PWD"), Value::Text(self.directory.clone()), Attrs::EXPORT);
    }

    /// Sets a global variable with no checks, and adds attributes.
    pub fn define(&mut self, name: &Name, value: Value, attrs: Attrs) {
        self.vars.exports_changed |= attrs.contains(Attrs::EXPORT);
        let var = self.vars.bind(name, 0);
        var.value = value;
        var.attrs |= attrs;
    }

    /// Takes in one variable of the environment.
    pub fn import(&mut self, name: &[u8], value: &[u8]) {
        if let Some(function) = name.strip_prefix(FUNCTION_PREFIX).and_then(|rest| rest.strip_suffix(FUNCTION_SUFFIX)) {
            return self.import_function(function, value);
        }
        let name = Name::new(name);
        match &name[..] {
            b"IFS" | b"OPTIND" | b"PPID" => {}
            b"SHELLOPTS" | b"BASHOPTS" => {
                let table = if name[0] == b'S' { SET_OPTIONS } else { SHOPT_OPTIONS };
                let named = value.split(|&byte| byte == b':').filter_map(|option| Opt::named(table, option));
                named.for_each(|option| self.options.set(option, true));
                self.define(&name, Value::Unset, Attrs::EXPORT);
            }
            _ if self.attrs(&name).intersects(Attrs::DYNAMIC | Attrs::ARRAY) => {}
            other => {
                if other == b"POSIXLY_CORRECT" {
                    self.options.set(Opt::Posix, true);
                }
                self.define(&name, Value::Text(Str::new(value)), Attrs::EXPORT);
            }
        }
    }

    /// Only a lone definition is accepted: nothing in the environment is ever run.
    fn import_function(&mut self, name: &[u8], body: &[u8]) {
        let text = [name, b" ", body].concat();
        self.notes_command |= text.contains_str("BASH_COMMAND");
        let program =
            Parser::new(&text, 0, Dialect { extglob: true, ..Dialect::default() }).program().unwrap_or_default();
        if let [item] = &program[..]
            && let ([command], []) = (&item.first.stages[..], &item.rest[..])
            && let Kind::Function(code) = &command.kind
            && *code.name == *name
        {
            let function =
                crate::exec::Function { code: code.clone(), source: "environment".into(), attrs: Attrs::EXPORT };
            Arc::make_mut(&mut self.defined.functions).insert(code.name.clone(), function);
        }
    }

    pub fn exports_options(&self) -> bool {
        (self.attrs(name!("SHELLOPTS")) | self.attrs(name!("BASHOPTS"))).contains(Attrs::EXPORT)
    }

    /// Brings the process's environment up to date with the exported variables.
    #[inline]
    pub fn export_variables(&mut self) {
        if self.vars.exports_changed {
            self.process.env = self.exported();
            self.vars.exports_changed = false;
        }
    }

    /// A program that takes this shell's place is not nested in it.
    pub fn pass_on_shell_level(&mut self) {
        if let Some(level) = self.process.env.get("SHLVL").and_then(parse_integer).filter(|&level| level > 0) {
            self.process.env.set("SHLVL", (level - 1).to_string());
            self.vars.exports_changed = true;
        }
    }

    fn exported(&mut self) -> Environment {
        if self.exports_options() {
            self.var(name!("SHELLOPTS"));
            self.var(name!("BASHOPTS"));
        }
        let variables = self.vars.exported().filter_map(|(name, var)| {
            // Past the memory limit the call is over, and no program will see what is left out.
            let value = var.value.scalar().filter(|value| self.reserve(value.len()).and(self.check()).is_ok())?;
            Some((name.to_vec(), value.to_vec()))
        });
        let functions = self.defined.functions.iter().filter(|(_, function)| function.attrs.contains(Attrs::EXPORT));
        let functions = functions.map(|(name, function)| {
            ([FUNCTION_PREFIX, name, FUNCTION_SUFFIX].concat(), print::exported_function(&function.code.body).to_vec())
        });
        let mut all: Vec<_> = variables.chain(functions).collect();
        all.sort_unstable();
        all.into_iter().collect()
    }
}
