//! Syntax tree to instructions.

mod assignment;
mod call;
pub(crate) mod code;
mod expression;
mod statement;

use self::code::{Code, List, Op, Routine, Slot, Target};
use crate::resolver::Symbols;
use crate::runtime::value::Value;
use crate::syntax::ast::{Location, Name, Pattern, Program, Rule, Statement};
use crate::syntax::{Parsed, SyntaxError};

pub(crate) fn compile(program: &Program, symbols: Symbols) -> Parsed<Code> {
    let mut statics = vec![Value::Untyped; symbols.globals.len()];
    let [zero, one] = [0, 1].map(|offset| Slot::global(statics.len() as u32 + offset));
    statics.extend([Value::Number(0.0), Value::Number(1.0)]);
    let mut compiler = Compiler {
        code: Code { statics, symbols, sources: program.sources.clone(), ..Code::default() },
        labels: Vec::new(),
        location: Location::default(),
        parameters: &[],
        next_local: 0,
        frame_size: 0,
        breaks: Vec::new(),
        continues: Vec::new(),
        zero,
        one,
    };
    compiler.code.begin = compiler.actions(&program.begin)?;
    compiler.code.end = compiler.actions(&program.end)?;
    if !program.begin_file.is_empty() {
        compiler.code.begin_file = Some(compiler.actions(&program.begin_file)?);
    }
    if !program.end_file.is_empty() {
        compiler.code.end_file = Some(compiler.actions(&program.end_file)?);
    }
    if program.rules.len() + program.end.len() + program.begin_file.len() + program.end_file.len() > 0 {
        compiler.code.rules = Some(compiler.routine(&[], |compiler| compiler.main_loop(&program.rules))?);
    }
    for function in &program.functions {
        let routine = compiler.routine(&function.parameters, |compiler| {
            compiler.statement(&function.body)?;
            compiler.emit(Op::Return(None));
            Ok(())
        })?;
        compiler.code.functions.push(routine);
    }
    let Compiler { mut code, labels, .. } = compiler;
    for target in code.ops.iter_mut().filter_map(Op::target_mut) {
        *target = labels[*target as usize];
    }
    Ok(code)
}

struct Compiler<'a> {
    code: Code,
    /// The instruction that each label stands before.
    labels: Vec<u32>,
    location: Location,
    parameters: &'a [Name],
    next_local: u32,
    frame_size: u32,
    breaks: Vec<Target>,
    continues: Vec<Target>,
    zero: Slot,
    one: Slot,
}

impl<'a> Compiler<'a> {
    fn routine(&mut self, parameters: &'a [Name], body: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<Routine> {
        let entry = self.code.ops.len();
        self.parameters = parameters;
        self.next_local = parameters.len() as u32;
        self.frame_size = self.next_local;
        body(self)?;
        Ok(Routine { entry, parameters: parameters.to_vec(), frame_size: self.frame_size as usize })
    }

    fn actions(&mut self, actions: &[Statement]) -> Parsed<Routine> {
        self.routine(&[], |compiler| {
            compiler.statements(actions)?;
            compiler.emit(Op::Halt);
            Ok(())
        })
    }

    fn main_loop(&mut self, rules: &[Rule]) -> Parsed<()> {
        let top = self.label_here();
        self.emit(Op::NextRecord);
        for rule in rules {
            self.location = rule.location;
            self.next_local = 0;
            let skip = self.label();
            match &rule.pattern {
                Pattern::Always => {}
                Pattern::When(condition) => self.branch(condition, false, skip)?,
                Pattern::Range(first, last) => {
                    let inside = self.constant(Value::Number(0.0));
                    let [started, action] = [self.label(), self.label()];
                    self.emit(Op::JumpIf { when: true, value: inside, target: started });
                    self.branch(first, false, skip)?;
                    self.emit(Op::Copy { to: inside, from: self.one });
                    self.place(started);
                    self.branch(last, false, action)?;
                    self.emit(Op::Copy { to: inside, from: self.zero });
                    self.place(action);
                }
            }
            self.statement(&rule.action)?;
            self.place(skip);
        }
        self.emit(Op::Jump(top));
        Ok(())
    }

    fn emit(&mut self, op: Op) {
        self.code.ops.push(op);
        self.code.locations.push(self.location);
    }

    fn label(&mut self) -> Target {
        self.labels.push(0);
        self.labels.len() as Target - 1
    }

    fn place(&mut self, label: Target) {
        self.labels[label as usize] = self.code.ops.len() as u32;
    }

    fn label_here(&mut self) -> Target {
        let label = self.label();
        self.place(label);
        label
    }

    fn constant(&mut self, value: Value) -> Slot {
        self.code.statics.push(value);
        Slot::global(self.code.statics.len() as u32 - 1)
    }

    /// A slot that is free until the current statement ends.
    fn temporary(&mut self) -> Slot {
        self.next_local += 1;
        self.frame_size = self.frame_size.max(self.next_local);
        Slot::local(self.next_local - 1)
    }

    fn list(&mut self, slots: &[Slot]) -> List {
        let start = self.code.lists.len() as u32;
        self.code.lists.extend(slots);
        List { start, end: self.code.lists.len() as u32 }
    }

    fn regex(&mut self, source: &[u8]) -> u32 {
        self.code.regexes.push((source.to_vec(), self.location));
        self.code.regexes.len() as u32 - 1
    }

    fn variable(&self, name: &Name) -> Slot {
        match self.parameters.iter().position(|parameter| parameter == name) {
            Some(index) => Slot::local(index as u32),
            None => Slot::global(self.code.symbols.globals[name]),
        }
    }

    fn check_stack(&self) -> Parsed<()> {
        if crate::must_stop() { Err(SyntaxError::at(self.location, "program is nested too deeply")) } else { Ok(()) }
    }
}
