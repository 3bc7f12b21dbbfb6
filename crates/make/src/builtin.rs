//! The variables and rules that exist before any makefile is read.

use std::rc::Rc;

use crate::make::{Make, Place};
use crate::rules::{PatternRule, Recipe};
use crate::variables::{Origin, Variable};
use crate::words::Pattern;

const SUFFIXES: &str = ".out .a .ln .o .c .cc .C .cpp .p .f .F .m .r .y .l .ym .yl .s .S .mod .sym .def .h .info .dvi .tex \
    .texinfo .texi .txinfo .w .ch .web .sh .elc .el";

const PROGRAMS: &[(&str, &str)] = &[
    ("AR", "ar"),
    ("ARFLAGS", "rv"),
    ("AS", "as"),
    ("CC", "cc"),
    ("CPP", "$(CC) -E"),
    ("CXX", "g++"),
    ("FC", "f77"),
    ("LD", "ld"),
    ("LEX", "lex"),
    ("MAKEINFO", "makeinfo"),
    ("RM", "rm -f"),
    ("TEX", "tex"),
    ("YACC", "yacc"),
    ("COMPILE.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"),
    ("COMPILE.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(TARGET_ARCH) -c"),
    ("COMPILE.cpp", "$(COMPILE.cc)"),
    ("COMPILE.C", "$(COMPILE.cc)"),
    ("COMPILE.s", "$(AS) $(ASFLAGS) $(TARGET_MACH)"),
    ("COMPILE.S", "$(CC) $(ASFLAGS) $(CPPFLAGS) $(TARGET_MACH) -c"),
    ("PREPROCESS.S", "$(CC) -E $(CPPFLAGS)"),
    ("LEX.l", "$(LEX) $(LFLAGS) -t"),
    ("YACC.y", "$(YACC) $(YFLAGS)"),
    ("LINK.c", "$(CC) $(CFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"),
    ("LINK.cc", "$(CXX) $(CXXFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_ARCH)"),
    ("LINK.cpp", "$(LINK.cc)"),
    ("LINK.C", "$(LINK.cc)"),
    ("LINK.s", "$(CC) $(ASFLAGS) $(LDFLAGS) $(TARGET_MACH)"),
    ("LINK.S", "$(CC) $(ASFLAGS) $(CPPFLAGS) $(LDFLAGS) $(TARGET_MACH)"),
    ("LINK.o", "$(CC) $(LDFLAGS) $(TARGET_ARCH)"),
    ("OUTPUT_OPTION", "-o $@"),
];

/// The recipe of the suffix rule from one suffix to another.
fn built_in_recipe(from: &str, to: &str) -> Option<String> {
    match (from, to) {
        (".o" | ".c" | ".cc" | ".cpp" | ".C" | ".s" | ".S", "") => {
            Some(format!("$(LINK{from}) $^ $(LOADLIBES) $(LDLIBS) -o $@"))
        }
        (".c" | ".cc" | ".cpp" | ".C", ".o") => Some(format!("$(COMPILE{from}) $(OUTPUT_OPTION) $<")),
        (".s" | ".S", ".o") => Some(format!("$(COMPILE{from}) -o $@ $<")),
        (".S", ".s") => Some("$(PREPROCESS.S) $< > $@".into()),
        (".l", ".c") => Some("@$(RM) $@ \n $(LEX.l) $< > $@".into()),
        (".y", ".c") => Some("$(YACC.y) $< \n mv -f y.tab.c $@".into()),
        (".sh", "") => Some("cat $< >$@ \n chmod a+x $@".into()),
        _ => None,
    }
}

impl Make<'_> {
    pub fn define_built_ins(&mut self) {
        for (name, value) in PROGRAMS.iter().copied().filter(|_| !self.settings.no_builtin_variables) {
            self.variables.define(name, Variable::recursive(value, Origin::Default));
        }
        let suffixes = self.rules.intern(b".SUFFIXES");
        if !self.settings.no_builtin_rules {
            self.rules.add_prerequisites(suffixes, SUFFIXES.split(' ').map(|suffix| (suffix.into(), false)), false);
        }
    }

    /// For a makefile that adds `-R` to `MAKEFLAGS`.
    pub fn forget_built_in_variables(&mut self) {
        self.variables.globals.retain(|name, variable| {
            variable.origin != Origin::Default || PROGRAMS.iter().all(|it| it.0.as_bytes() != name.as_slice())
        });
    }

    /// Turns rules such as `.c.o:` into pattern rules, which rank after those that the makefiles have.
    pub fn convert_suffix_rules(&mut self) {
        let names =
            self.rules.listed_by(".SUFFIXES").into_iter().map(|id| String::from_utf8_lossy(&self.rules[id].name));
        let suffixes = Vec::from_iter(names.map(String::from));
        for from in &suffixes {
            // A rule that makes nothing, so that `%:` is not tried for files of a known kind.
            self.add_last_pattern_rule(from, "", None);
            for to in [""].into_iter().chain(suffixes.iter().map(String::as_str)).filter(|to| to != from) {
                let written =
                    self.rules.find(format!("{from}{to}").as_bytes()).and_then(|target| target.recipe.clone());
                let built_in = built_in_recipe(from, to).filter(|_| !self.settings.no_builtin_rules).map(|text| {
                    Rc::new(Recipe { lines: vec![text.into()], place: Some(Place { file: Rc::default(), line: 0 }) })
                });
                if let Some(recipe) = written.or(built_in) {
                    self.add_last_pattern_rule(to, &format!("%{from}"), Some(recipe));
                }
            }
        }
    }

    fn add_last_pattern_rule(&mut self, suffix: &str, prerequisites: &str, recipe: Option<Rc<Recipe>>) {
        let (targets, prerequisites) = (vec![Pattern::ending_in(suffix.as_bytes())], prerequisites.into());
        let rule = PatternRule { targets, prerequisites, recipe, is_terminal: false, expands_again: false };
        if !self.rules.pattern_rules.iter().any(|old| old.has_same_head(&rule)) {
            self.rules.pattern_rules.push(Rc::new(rule));
        }
    }
}
