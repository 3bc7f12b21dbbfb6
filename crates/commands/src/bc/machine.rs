//! Runs statements. Variables have dynamic scope: a call hides the caller's, and puts them back when it ends.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use sunaba_process::Process;

use super::ast::{Argument, Expr, Function, Local, Name, Names, Place, Statement};
use super::lexer::{Lexer, Token};
use super::number::{Computed, Context, Number};
use super::{Fault, library};

pub(super) const MAX_INDEX: usize = 16_777_215;

type Array = Rc<RefCell<HashMap<usize, Number>>>;

#[derive(Clone)]
enum Callable {
    Defined(Rc<Function>),
    Library(usize, library::Function),
}

/// All that one name stands for.
#[derive(Default)]
struct Binding {
    variable: Number,
    array: Array,
    function: Option<Callable>,
}

/// A value for a local, or the one that a local hides.
enum Saved {
    Variable(Name, Number),
    Array(Name, Array),
}

enum Flow {
    Normal,
    Break,
    Continue,
    Return(Number),
}

pub(super) struct Machine<'p> {
    context: Context<'p>,
    pub names: Names,
    /// Standard input, for `read()` and in the end for the program.
    pub input: Lexer<'p>,
    bindings: Vec<Binding>,
    input_base: u32,
    output_base: u32,
    last: Number,
    /// The running function, and the `ibase` at its call, in which its constants are read.
    call: Option<(Name, u32)>,
    /// The characters on a line before it is continued, and on this one.
    width: usize,
    column: usize,
}

impl<'p> Machine<'p> {
    pub fn new(process: &'p Process, input: Lexer<'p>, width: usize) -> Self {
        Self {
            context: Context { process, scale: 0 },
            names: Names::default(),
            input,
            bindings: Vec::new(),
            input_base: 10,
            output_base: 10,
            last: Number::default(),
            call: None,
            width,
            column: 0,
        }
    }

    pub fn load_library(&mut self) {
        self.context.scale = 20;
        for (name, arity, function) in library::FUNCTIONS {
            let name = self.names.intern(name.into());
            self.bindings.resize_with(self.names.spellings.len(), Binding::default);
            self.bindings[name].function = Some(Callable::Library(arity, function));
        }
    }

    /// Runs one line. An error is reported, and ends only that line.
    pub fn run(&mut self, statements: Vec<Statement>) -> Computed<()> {
        self.bindings.resize_with(self.names.spellings.len(), Binding::default);
        match self.execute(&Statement::Block(statements)) {
            Err(Fault::Runtime(message) | Fault::Syntax(message)) => self.report("error", message)?,
            other => drop(other?),
        }
        self.call = None;
        Ok(())
    }

    fn report(&self, severity: &str, message: impl Display) -> Computed<()> {
        let function = self.call.map_or("(main)", |(name, _)| &self.names.spellings[name]);
        Ok(self.context.process.write(2, format!("Runtime {severity} (func={function}): {message}\n").as_bytes())?)
    }

    fn write(&mut self, text: &[u8]) -> Computed<()> {
        Ok(self.context.process.stdout().append(|out| {
            for &byte in text {
                if byte != b'\n' && self.column == self.width {
                    out.extend(b"\\\n");
                    self.column = 0;
                }
                self.column = if byte == b'\n' { 0 } else { self.column + 1 };
                out.push(byte);
            }
        })?)
    }

    fn print(&mut self, expr: &Expr) -> Computed<()> {
        self.last = self.evaluate(expr)?;
        self.write(&self.context.spell(&self.last, self.output_base)?)
    }

    fn is_void(&self, name: Name) -> bool {
        matches!(&self.bindings[name].function, Some(Callable::Defined(function)) if function.is_void)
    }

    fn check(&self) -> Computed<()> {
        self.context.process.check()?;
        sunaba_process::stack::check().map_err(Fault::runtime)
    }

    fn execute(&mut self, statement: &Statement) -> Computed<Flow> {
        self.check()?;
        match statement {
            // A bare assignment prints nothing. In parentheses it is a `Unary`, and so does print.
            Statement::Expr(expr @ Expr::Assign(..)) => drop(self.evaluate(expr)?),
            Statement::Expr(Expr::Call(name, arguments)) if self.is_void(*name) => drop(self.call(*name, arguments)?),
            Statement::Expr(expr) => self.print(expr).and_then(|()| self.write(b"\n"))?,
            Statement::Print(expr) => self.print(expr)?,
            Statement::Text(text) => self.write(text)?,
            Statement::Block(statements) => {
                for statement in statements {
                    match self.execute(statement)? {
                        Flow::Normal => {}
                        flow => return Ok(flow),
                    }
                }
            }
            Statement::If(condition, yes, no) => {
                let chosen = if self.evaluate(condition)?.is_zero() { no.as_ref() } else { Some(yes) };
                return chosen.map_or(Ok(Flow::Normal), |chosen| self.execute(chosen));
            }
            Statement::Loop { first, condition, step, body } => {
                self.optional(first)?;
                while !self.optional(condition)?.is_some_and(|value| value.is_zero()) {
                    match self.execute(body)? {
                        Flow::Break => break,
                        Flow::Normal | Flow::Continue => drop(self.optional(step)?),
                        flow => return Ok(flow),
                    }
                }
            }
            Statement::Break => return Ok(Flow::Break),
            Statement::Continue => return Ok(Flow::Continue),
            Statement::Return(value) => return Ok(Flow::Return(self.optional(value)?.unwrap_or_default())),
            Statement::Halt => return Err(Fault::Quit),
            Statement::Define(name, function) => {
                self.bindings[*name].function = Some(Callable::Defined(function.clone()))
            }
        }
        Ok(Flow::Normal)
    }

    fn optional(&mut self, expr: &Option<Expr>) -> Computed<Option<Number>> {
        expr.as_ref().map(|expr| self.evaluate(expr)).transpose()
    }

    fn evaluate(&mut self, expr: &Expr) -> Computed {
        self.check()?;
        match expr {
            Expr::Constant(digits, known) => {
                let base = self.call.map_or(self.input_base, |(_, base)| base);
                // A constant's value depends on `ibase` when it runs, so the cached value is good for one base only.
                match &mut *known.borrow_mut() {
                    Some((known_base, value)) if *known_base == base => Ok(value.clone()),
                    known => Ok(known.insert((base, self.context.parse(digits, base)?)).1.clone()),
                }
            }
            Expr::Load(place) => self.index(place).map(|index| self.load(place, index)),
            Expr::Assign(place, operator, value) => {
                let index = self.index(place)?;
                let value = match operator {
                    Some(operator) => self.operate(operator, self.load(place, index), value)?,
                    None => self.evaluate(value)?,
                };
                self.store(place, index, &value).map(|()| value)
            }
            Expr::Step { place, by, yields_old } => {
                let index = self.index(place)?;
                let old = self.load(place, index);
                let new = old.plus(&(*by).into())?;
                self.store(place, index, &new).map(|()| if *yields_old { old } else { new })
            }
            Expr::Unary(operator, operand) => {
                let value = self.evaluate(operand)?;
                Ok(match *operator {
                    "-" => value.negated(),
                    "!" => i64::from(value.is_zero()).into(),
                    "length" => (self.context.length(&value)? as i64).into(),
                    "scale" => (value.scale as i64).into(),
                    "sqrt" => self.context.square_root(&value)?,
                    _ => value,
                })
            }
            Expr::Chain(first, rest) => rest
                .iter()
                .try_fold(self.evaluate(first)?, |left, (operator, right)| self.operate(operator, left, right)),
            Expr::Call(name, _) if self.is_void(*name) => Err(Fault::runtime("a void function has no value")),
            Expr::Call(name, arguments) => self.call(*name, arguments),
            Expr::Read => self.read(),
        }
    }

    fn operate(&mut self, operator: &str, left: Number, right: &Expr) -> Computed {
        match operator {
            "&&" if left.is_zero() => return Ok(left),
            "||" if !left.is_zero() => return Ok(1.into()),
            _ => {}
        }
        let right = self.evaluate(right)?;
        let holds = match operator {
            "+" => return left.plus(&right),
            "-" => return left.minus(&right),
            "*" => return self.context.multiply(&left, &right),
            "/" => return self.context.divide(&left, &right),
            "%" => return self.context.remainder(&left, &right),
            "^" => return self.power(&left, &right),
            "&&" | "||" => !right.is_zero(),
            "==" => left.compare(&right)?.is_eq(),
            "!=" => left.compare(&right)?.is_ne(),
            "<" => left.compare(&right)?.is_lt(),
            "<=" => left.compare(&right)?.is_le(),
            ">" => left.compare(&right)?.is_gt(),
            _ => left.compare(&right)?.is_ge(),
        };
        Ok(i64::from(holds).into())
    }

    fn power(&self, base: &Number, exponent: &Number) -> Computed {
        if exponent.scale > 0 {
            self.report("warning", "non-zero scale in exponent")?;
        }
        match self.context.integer(exponent)? {
            exponent if exponent.unsigned_abs() >= i64::MAX as u64 => {
                Err(Fault::runtime("exponent too large in raise"))
            }
            exponent => self.context.power(base, exponent),
        }
    }

    fn read(&mut self) -> Computed {
        let mut is_negative = false;
        loop {
            match self.input.next_token()? {
                Token::Symbol("-") => is_negative = true,
                Token::End => return Err(Fault::runtime("read() found no number")),
                Token::Number(digits) => {
                    let value = self.context.parse(&digits, self.input_base)?;
                    return Ok(if is_negative { value.negated() } else { value });
                }
                _ => {}
            }
        }
    }

    /// The subscript of an element; 0 for any other place.
    fn index(&mut self, place: &Place) -> Computed<usize> {
        let Place::Element(name, index) = place else { return Ok(0) };
        let index = self.evaluate(index)?;
        let index = usize::try_from(self.context.integer(&index)?).ok().filter(|&index| index <= MAX_INDEX);
        index.ok_or_else(|| {
            Fault::runtime(format_args!("Array {} subscript out of bounds.", self.names.spellings[*name]))
        })
    }

    fn load(&self, place: &Place, index: usize) -> Number {
        match *place {
            Place::Variable(name) => self.bindings[name].variable.clone(),
            Place::Element(name, _) => self.bindings[name].array.borrow().get(&index).cloned().unwrap_or_default(),
            Place::Scale => (self.context.scale as i64).into(),
            Place::InputBase => i64::from(self.input_base).into(),
            Place::OutputBase => i64::from(self.output_base).into(),
            Place::Last => self.last.clone(),
        }
    }

    fn store(&mut self, place: &Place, index: usize, value: &Number) -> Computed<()> {
        match *place {
            Place::Variable(name) => self.bindings[name].variable.clone_from(value),
            Place::Element(name, _) => drop(self.bindings[name].array.borrow_mut().insert(index, value.clone())),
            Place::Scale => self.context.scale = self.setting("scale", value, 0, i32::MAX)? as usize,
            Place::InputBase => self.input_base = self.setting("ibase", value, 2, 36)?,
            Place::OutputBase => self.output_base = self.setting("obase", value, 2, i32::MAX)?,
            Place::Last => self.last.clone_from(value),
        }
        Ok(())
    }

    /// `value`, brought within its range with a warning.
    fn setting(&self, name: &str, value: &Number, least: i32, most: i32) -> Computed<u32> {
        let wanted = self.context.integer(value)?;
        let allowed = wanted.clamp(least.into(), most.into());
        if wanted > allowed {
            self.report("warning", format_args!("{name} too large, set to {allowed}"))?;
        } else if wanted < allowed {
            let problem = if least == 0 { format!("negative {name}") } else { format!("{name} too small") };
            self.report("warning", format_args!("{problem}, set to {allowed}"))?;
        }
        Ok(allowed as u32)
    }

    fn call(&mut self, name: Name, arguments: &[Argument]) -> Computed {
        let wrong_type = || Fault::runtime("Parameter type mismatch");
        let function = match self.bindings[name].function.clone() {
            None => return Err(Fault::runtime(format_args!("Function {} not defined.", self.names.spellings[name]))),
            Some(Callable::Defined(function)) if function.parameters.len() == arguments.len() => function,
            Some(Callable::Library(arity, function)) if arity == arguments.len() => {
                let values = arguments.iter().map(|argument| match argument {
                    Argument::Value(expr) => self.evaluate(expr),
                    Argument::Array(_) => Err(wrong_type()),
                });
                let values = values.collect::<Computed<Vec<_>>>()?;
                return function(self.context, &values);
            }
            Some(_) => return Err(Fault::runtime("Parameter number mismatch")),
        };
        let mut locals = Vec::with_capacity(arguments.len() + function.autos.len());
        for (&parameter, argument) in function.parameters.iter().zip(arguments) {
            locals.push(match (parameter, argument) {
                (Local::Variable(name), Argument::Value(expr)) => Saved::Variable(name, self.evaluate(expr)?),
                (Local::Array(name), &Argument::Array(from)) => {
                    Saved::Array(name, Rc::new((*self.bindings[from].array).clone()))
                }
                (Local::Reference(name), &Argument::Array(from)) => {
                    Saved::Array(name, self.bindings[from].array.clone())
                }
                _ => return Err(wrong_type()),
            });
        }
        locals.extend(function.autos.iter().map(|&auto| match auto {
            Local::Variable(name) => Saved::Variable(name, Number::default()),
            Local::Array(name) | Local::Reference(name) => Saved::Array(name, Array::default()),
        }));
        // Only now are the caller's variables hidden: every argument had to be evaluated among them.
        locals.iter_mut().for_each(|local| self.exchange(local));
        let caller = self.call.replace((name, self.input_base));
        let flow = self.execute(&function.body);
        locals.iter_mut().rev().for_each(|local| self.exchange(local));
        // An error leaves after the variables are put back, but with `self.call` still naming where it arose.
        let value = if let Flow::Return(value) = flow? { value } else { Number::default() };
        self.call = caller;
        Ok(value)
    }

    fn exchange(&mut self, saved: &mut Saved) {
        match saved {
            Saved::Variable(name, value) => std::mem::swap(&mut self.bindings[*name].variable, value),
            Saved::Array(name, array) => std::mem::swap(&mut self.bindings[*name].array, array),
        }
    }
}
