//! Settles what every name means before the program is compiled.
//!
//! Whether a variable is an array or a scalar is left to run time, as in gawk: arrays of arrays,
//! `isarray` and indirect calls all make it undecidable here.

use std::collections::{HashMap, HashSet};

use crate::syntax::ast::{Function, Name, Program};
use crate::syntax::{Parsed, SyntaxError};

macro_rules! specials {
    ($($variant:ident $name:literal,)*) => {
        /// The variables that awk itself reads or sets. They are the first globals, in this order.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Special { $($variant),* }

        impl Special {
            pub const ALL: &[(Self, &str)] = &[$((Self::$variant, $name)),*];
        }
    };
}

specials! {
    Argc "ARGC", ArgInd "ARGIND", Argv "ARGV", ConvFmt "CONVFMT", Environ "ENVIRON", Errno "ERRNO",
    FieldWidths "FIELDWIDTHS", FileName "FILENAME", Fnr "FNR", Fpat "FPAT", Fs "FS", IgnoreCase "IGNORECASE",
    Nf "NF", Nr "NR", Ofmt "OFMT", Ofs "OFS", Ors "ORS", ProcInfo "PROCINFO", RLength "RLENGTH", Rs "RS",
    RStart "RSTART", Rt "RT", SubSep "SUBSEP",
}

impl Special {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|(special, _)| *special)
    }

    /// Whether the machine must hear of each assignment.
    pub fn is_watched(self) -> bool {
        use Special::{ConvFmt, FieldWidths, Fnr, Fpat, Fs, IgnoreCase, Nf, Nr, Ofmt, Ofs, Ors, Rs};
        matches!(self, ConvFmt | FieldWidths | Fnr | Fpat | Fs | IgnoreCase | Nf | Nr | Ofmt | Ofs | Ors | Rs)
    }
}

/// The index of every global and function.
#[derive(Default)]
pub(crate) struct Symbols {
    pub globals: HashMap<Name, u32>,
    pub functions: HashMap<Name, u32>,
    mentioned: HashSet<Name>,
}

impl Symbols {
    /// Whether the program names this variable: some are costly to keep up.
    pub fn mentions(&self, special: Special) -> bool {
        self.mentioned.contains(Special::ALL[special as usize].1)
    }

    fn declare(&mut self, name: Name) {
        let next = self.globals.len() as u32;
        self.globals.entry(name).or_insert(next);
    }
}

pub(crate) fn resolve(program: &Program) -> Parsed<Symbols> {
    let mut symbols = Symbols::default();
    for (_, name) in Special::ALL {
        symbols.declare((*name).into());
    }
    for (index, function) in program.functions.iter().enumerate() {
        let refuse = |message| SyntaxError::at(function.location, message);
        check_parameters(function).map_err(refuse)?;
        let name = &function.name;
        if symbols.globals.contains_key(name) || symbols.functions.insert(name.clone(), index as u32).is_some() {
            return Err(refuse(format!("function name `{name}' previously defined")));
        }
    }
    for mention in &program.mentions {
        let name = &mention.name;
        let is_parameter = mention.function.is_some_and(|index| program.functions[index].parameters.contains(name));
        let problem = match (mention.is_call, is_parameter) {
            (true, true) => format!("attempt to use non-function `{name}' in function call"),
            (true, false) | (false, true) => continue,
            _ if symbols.functions.contains_key(name) => {
                format!("function `{name}' called with space between name and `(',\nor used as a variable or an array")
            }
            _ if matches!(&**name, "SYMTAB" | "FUNCTAB") => format!("{name} is not supported"),
            _ => {
                symbols.declare(name.clone());
                symbols.mentioned.insert(name.clone());
                continue;
            }
        };
        return Err(SyntaxError::at(mention.location, problem));
    }
    Ok(symbols)
}

fn check_parameters(Function { name, parameters, .. }: &Function) -> Result<(), String> {
    for (index, parameter) in parameters.iter().enumerate() {
        let problem = if parameter == name {
            "cannot use function name as parameter name".into()
        } else if Special::named(parameter).is_some() {
            format!("cannot use special variable `{parameter}' as a function parameter")
        } else if let Some(first) = parameters[..index].iter().position(|earlier| earlier == parameter) {
            format!("parameter #{}, `{parameter}', duplicates parameter #{}", index + 1, first + 1)
        } else {
            continue;
        };
        return Err(format!("function `{name}': {problem}"));
    }
    Ok(())
}
