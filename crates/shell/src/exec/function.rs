//! Functions, and the stack of calls.

use std::sync::Arc;

use bstr::ByteSlice;

use super::{Condition, Then};
use crate::options::{Opt, SET_OPTIONS};
use crate::shell::{Flow, Input, Positional, Run, Shell};
use crate::string::{Str, parse_integer};
use crate::syntax::ast;
use crate::vars::{Attrs, name};

/// How deep calls may go when `FUNCNEST` sets no lower limit.
const MAX_DEPTH: u32 = 10_000;

#[derive(Clone)]
pub struct Function {
    pub code: Arc<ast::Function>,
    /// The file that defined it.
    pub source: Str,
    pub attrs: Attrs,
}

/// A running function, sourced file or script. Linked, so that a subshell shares the whole stack.
pub struct Frame {
    pub name: Str,
    pub source: Str,
    pub call_line: u32,
    /// Kept only under `shopt -s extdebug`.
    pub arguments: Option<Positional>,
    depth: u32,
    caller: Option<Arc<Frame>>,
}

impl Shell<'_> {
    /// Innermost first.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(self.calls.frame.as_deref(), |frame| frame.caller.as_deref())
    }

    pub fn push_frame(&mut self, name: Str, source: Str) {
        let caller = self.calls.frame.take();
        let depth = caller.as_ref().map_or(1, |caller| caller.depth + 1);
        let arguments = self.options.has(Opt::ExtDebug).then(|| self.positional.clone());
        self.calls.frame = Some(Arc::new(Frame { name, source, call_line: self.line, arguments, depth, caller }));
    }

    pub fn pop_frame(&mut self) {
        let Some(frame) = self.calls.frame.take() else { return };
        self.line = frame.call_line;
        self.calls.frame = Arc::try_unwrap(frame).map_or_else(|shared| shared.caller.clone(), |frame| frame.caller);
    }

    /// Fails if one more frame would be too many.
    pub fn check_depth(&mut self, name: &Str, kind: &str) -> Run<()> {
        let chosen = self.setting(name!("FUNCNEST")).and_then(|text| u32::try_from(parse_integer(&text)?).ok());
        let limit = chosen.filter(|limit| (1..MAX_DEPTH).contains(limit)).unwrap_or(MAX_DEPTH);
        let depth =
            self.calls.frame.as_ref().map_or(0, |frame| frame.depth - u32::from(self.invocation.input == Input::File));
        if depth < limit && sunaba_process::stack::remaining() > 64 << 10 {
            return Ok(());
        }
        self.report(format_args!("{name}: maximum {kind} nesting level exceeded ({depth})"));
        Err(if limit < MAX_DEPTH { Flow::Discard } else { Flow::Unwind })
    }

    pub fn function_names(&self) -> Vec<Str> {
        let mut names: Vec<Str> = self.defined.functions.keys().cloned().collect();
        names.sort_unstable();
        names
    }

    pub(super) fn define_function(&mut self, code: &Arc<ast::Function>) -> Run {
        let name = &code.name;
        self.line = code.line;
        if name.find_byteset(b"$`'\"\\").is_some() {
            self.report(format_args!("`{name}': not a valid identifier"));
            return Ok(1);
        }
        if self.options.has(Opt::Posix) && crate::builtins::find(name).is_some_and(|builtin| builtin.is_special()) {
            self.report(format_args!("`{name}': is a special builtin"));
            return Err(Flow::Exit(2));
        }
        let mut attrs = self.defined.functions.get(name).map_or(Attrs::empty(), |function| function.attrs);
        if attrs.contains(Attrs::READONLY) {
            self.report(format_args!("{name}: readonly function"));
            return Ok(1);
        }
        if self.options.has(Opt::AllExport) {
            attrs |= Attrs::EXPORT;
        }
        self.vars.exports_changed |= attrs.contains(Attrs::EXPORT);
        let nameless = if self.invocation.input == Input::Argument { "environment" } else { "main" };
        let source = self.calls.frame.as_ref().map_or(nameless.into(), |frame| frame.source.clone());
        Arc::make_mut(&mut self.defined.functions).insert(name.clone(), Function { code: code.clone(), source, attrs });
        Ok(0)
    }

    /// `words` starts with the function's name. If `scoped`, its locals join the assignments before it in their scope.
    pub fn call_function(&mut self, function: &Function, words: Vec<Str>, scoped: bool) -> Run {
        self.check_depth(&function.code.name, "function")?;
        let positional = std::mem::replace(&mut self.positional, Positional::new(words, 1));
        self.push_frame(function.code.name.clone(), function.source.clone());
        let scope = if scoped { self.vars.depth() } else { self.vars.open_scope() };
        let outer_scope = self.calls.function_scope.replace(scope);
        let (loop_depth, outer_options) =
            (std::mem::take(&mut self.nesting.loop_depth), self.calls.saved_options.take());
        let traced = self.options.has(Opt::FuncTrace) || function.attrs.contains(Attrs::TRACE);
        let inherits_error = self.options.has(Opt::ErrTrace);
        let hidden = self.traps.hide(!traced, !inherits_error);

        let getopts_offset = self.getopts_offset;

        let result = self.run_function_body(&function.code.body);

        self.calls.failed_in_function |= result == Err(Flow::Fatal);
        // A function with its own `OPTIND` leaves the caller's place within `-abc` alone.
        let resumes_getopts = getopts_offset > 0 && self.vars.get_in(name!("OPTIND"), scope).is_some();
        self.traps.uncover(hidden);
        if let Some(saved) = std::mem::replace(&mut self.calls.saved_options, outer_options) {
            for &(option, _) in SET_OPTIONS {
                if option == Opt::IgnoreEof || saved.has(option) != self.options.has(option) {
                    self.set_option(option, saved.has(option));
                }
            }
        }
        if !scoped {
            self.close_scope();
        }
        (self.calls.function_scope, self.nesting.loop_depth, self.positional) = (outer_scope, loop_depth, positional);
        if resumes_getopts {
            self.getopts_offset = getopts_offset;
        }
        self.pop_frame();
        result
    }

    fn run_function_body(&mut self, body: &Arc<ast::Command>) -> Run {
        self.line = body.line;
        if self.traps.debug.is_some() {
            self.run_trap(Condition::Debug)?;
        }
        let status = match self.run_command(body, Then::Continue) {
            Ok(status) | Err(Flow::Return(status)) => status,
            // The EXIT trap can see the locals of the function that exits.
            Err(Flow::Exit(status)) if self.traps.has_exit() => return Err(Flow::Exit(self.run_exit_trap(status))),
            Err(flow) => return Err(flow),
        };
        if self.traps.on_return.is_some() && !self.traps.is_debugging() {
            self.line = body.line;
            self.run_trap(Condition::Return)?;
        }
        Ok(status)
    }
}
