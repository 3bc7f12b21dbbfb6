//! A run from start to end.

use std::fmt::Write;

use bstr::ByteSlice;
use foldhash::HashSet;
use sunaba_process::{Failure, Outcome, Process};

use crate::make::{Make, Result, Text};
use crate::read::split_assignment;
use crate::rules::{Age, Id, Progress};
use crate::settings::{Settings, quote};
use crate::variables::{Origin, Variable};
use crate::words::{file_names, join, without_dot_slash};

const FEATURES: &str =
    "target-specific order-only second-expansion else-if shortest-stem undefine oneshell nocomment grouped-target";

pub fn run(process: &mut Process) -> Outcome {
    let mut settings = Settings::new(process)?;
    let level = process.env.get("MAKELEVEL").and_then(|level| level.to_str_lossy().parse::<u16>().ok()).unwrap_or(0);
    let name = if level == 0 { "make".to_owned() } else { format!("make[{level}]") };
    for folder in &settings.folders {
        process
            .chdir(folder)
            .map_err(|errno| Failure::new(format_args!("*** {}: {errno}.  Stop.", folder.as_bstr())))?;
    }
    if (level > 0 || !settings.folders.is_empty()) && !settings.silent {
        settings.print_directory.get_or_insert(true);
    }
    let announce = |doing: &str| match settings.print_directory {
        Some(true) if !settings.question => {
            writeln!(process.stdout(), "{name}: {doing} directory '{}'", process.cwd().as_bstr())
        }
        _ => Ok(()),
    };
    announce("Entering")?;
    let mut restarts = 0;
    let outcome = loop {
        let mut make = Make {
            process,
            name: name.clone(),
            level: level.into(),
            settings: settings.clone(),
            variables: Default::default(),
            rules: Default::default(),
            makefiles: Vec::new(),
            place: None,
            jobs: Default::default(),
        };
        match make.attempt(restarts).inspect_err(|_| make.wind_up()).transpose() {
            Some(outcome) => break outcome,
            None => restarts += 1,
        }
    };
    announce("Leaving").and(outcome)
}

impl Make<'_> {
    /// Reads the makefiles and makes the goals. Gives no status if a makefile was remade, and all must start again.
    fn attempt(&mut self, restarts: u32) -> Result<Option<u8>> {
        self.define_variables(restarts)?;
        self.read_makefiles()?;
        if self.remake_makefiles(restarts)? {
            return self.remove_intermediates(&[]).map(|()| None);
        }
        if self.settings.print_data_base {
            self.print_data_base()?;
        }
        let goals = self.goals()?;
        let made = self.update_goals(&goals, true).inspect_err(|_| self.wind_up());
        self.remove_intermediates(&goals)?;
        Ok(Some(if made? { self.settings.found_stale.into() } else { 2 }))
    }

    /// After a failure, waits for the other jobs. After a signal, deletes the targets that were being written.
    fn wind_up(&mut self) {
        if self.await_unfinished_jobs().is_ok() && self.process.check().is_ok() {
            return;
        }
        if let Some(signal) = self.process.task().revive() {
            self.jobs = Default::default();
            self.rules
                .ids()
                .filter(|&id| self.rules[id].progress == Progress::Running)
                .for_each(|id| self.delete_if_changed(id));
            self.process.task().signal(signal);
        }
    }

    fn define_variables(&mut self, restarts: u32) -> Result<()> {
        self.define_built_ins();
        let (process, variables) = (self.process, &mut self.variables);
        let defaults = [
            ("MAKE", &process.args()[0][..]),
            ("MAKE_VERSION", b"4.3"),
            ("MAKE_HOST", b"x86_64-pc-linux-gnu"),
            (".FEATURES", FEATURES.as_bytes()),
            (".SHELLFLAGS", b"-c"),
        ];
        defaults.into_iter().for_each(|(name, value)| variables.define(name, Variable::simple(value, Origin::Default)));
        if !self.settings.goals.is_empty() {
            variables.define("MAKECMDGOALS", Variable::simple(join(&self.settings.goals), Origin::Default));
        }
        for (name, value) in process.env.iter().filter(|variable| !variable.0.is_empty()) {
            variables.globals.insert(
                name.to_vec(),
                Variable { export: Some(true), ..Variable::recursive(value, Origin::Environment) },
            );
        }
        variables.define("SHELL", Variable { export: Some(false), ..Variable::recursive("/bin/sh", Origin::File) });
        variables.define("CURDIR", Variable::simple(process.cwd(), Origin::File));
        variables.define("MAKELEVEL", Variable::simple(self.level.to_string(), Origin::Environment));
        if restarts > 0 {
            variables.define("MAKE_RESTARTS", Variable::simple(restarts.to_string(), Origin::Default));
        }
        self.define_flags("");
        self.settings.assignments.clone().iter().try_for_each(|assignment| self.assign_argument(assignment))?;
        self.define_overrides()
    }

    /// A sub-make is given each variable of the command line once, with its final value, and the last one first.
    fn define_overrides(&mut self) -> Result<()> {
        let (mut seen, mut overrides) = (HashSet::default(), Vec::new());
        for assignment in self.settings.assignments.clone() {
            let Some((name, ..)) = split_assignment(&assignment) else { continue };
            let name = self.expand(name)?;
            if let Some(variable) = self.variables.get(&name).filter(|_| seen.insert(name.clone())) {
                let sign: &[u8] = if variable.is_recursive { b"=" } else { b":=" };
                overrides.push(quote(&[&name, sign, &variable.value].concat()));
            }
        }
        self.variables.define("MAKEOVERRIDES", Variable::recursive(join(overrides.iter().rev()), Origin::Default));
        Ok(())
    }

    fn define_flags(&mut self, tail: &str) {
        let flags = self.settings.flags().replace("$", "$$");
        let dashed =
            if flags.first().is_some_and(|first| *first != b' ') { [b"-", &flags[..]].concat() } else { flags.clone() };
        for (name, value) in [
            ("MAKEFLAGS", [&flags[..], &self.settings.evaluation_flags(), tail.as_bytes()].concat()),
            ("MFLAGS", dashed.trim_ascii().to_vec()),
        ] {
            self.variables.define(name, Variable { export: Some(true), ..Variable::recursive(value, Origin::File) });
        }
    }

    fn read_makefiles(&mut self) -> Result<()> {
        self.settings.evaluations.clone().iter().try_for_each(|text| self.read_text(text, false))?;
        let preloaded = file_names(self.process.env.get("MAKEFILES").unwrap_or_default());
        preloaded.iter().try_for_each(|name| self.read_makefile(name, true))?;
        self.variables.globals.retain(|name, _| preloaded.is_empty() || name != b".DEFAULT_GOAL");

        let exists = |name: &&str| self.process.fs().metadata(name.as_bytes()).is_ok();
        let usual = ["GNUmakefile", "makefile", "Makefile"].into_iter().find(exists).map(Text::from);
        let names =
            if self.settings.makefiles.is_empty() { Vec::from_iter(usual) } else { self.settings.makefiles.clone() };
        for name in names {
            self.read_makefile(without_dot_slash(&name), false)?;
            if self.makefiles.last().is_some_and(|last| last.is_missing && last.included_at.is_none()) {
                self.warn(format_args!("{}: No such file or directory", name.as_bstr()));
            }
        }

        let (flags, known) = (self.value_of(b"MAKEFLAGS")?, self.settings.assignments.len());
        let evaluations = self.settings.evaluations.len();
        self.settings.read_flags(self.process, &flags)?;
        self.settings.evaluations.truncate(evaluations);
        if self.settings.no_builtin_variables {
            self.forget_built_in_variables();
        }
        self.settings.assignments.clone()[known..]
            .iter()
            .try_for_each(|assignment| self.assign_argument(assignment))?;
        self.define_flags(if known == 0 { "" } else { " -- $(MAKEOVERRIDES)" });
        self.variables.export_all |= self.rules.is_declared(".EXPORT_ALL_VARIABLES");
        if self.rules.is_declared(".POSIX")
            && self.variables.get(b".SHELLFLAGS").is_some_and(|it| it.origin == Origin::Default)
        {
            self.variables.define(".SHELLFLAGS", Variable::simple("-ec", Origin::Default));
        }
        self.rules.apply_special_targets();
        self.convert_suffix_rules();
        for name in &self.settings.old_files {
            let id = self.rules.intern(without_dot_slash(name));
            (self.rules[id].age, self.rules[id].progress) = (Some(Age::Ancient), Progress::Done);
        }
        Ok(())
    }

    /// Brings the makefiles up to date, for real even under `-n`, and says whether one has changed.
    fn remake_makefiles(&mut self, restarts: u32) -> Result<bool> {
        let wanted = self.settings.clone();
        let Settings { just_print, question, touch, always_make, .. } = &mut self.settings;
        (*just_print, *question, *touch, *always_make) = (false, false, false, *always_make && restarts == 0);
        let mut any_changed = false;
        for index in (0..self.makefiles.len()).rev() {
            let (name, is_optional) = (self.makefiles[index].name.clone(), self.makefiles[index].is_optional);
            let id = self.rules.intern(&name);
            let target = &self.rules[id];
            // A rule that always runs would start make again without end.
            let always_runs = target.alternatives.iter().any(|&it| self.rules[it].prerequisites.is_empty());
            let is_pretended = wanted.goals.contains(&name) && (wanted.just_print || wanted.question || wanted.touch);
            if name == b"-" || always_runs || is_pretended {
                continue;
            }
            let before = self.age_of(id)?;
            self.jobs.tolerates_failure = is_optional;
            let made = self.update_goals(&[id], false)?;
            if !made && !is_optional {
                return Err(self.fatal_at(None, format_args!("Failed to remake makefile '{}'", name.as_bstr())));
            }
            any_changed |= made && self.age_of(id)? != before;
            // What failed in silence must fail aloud if a goal needs it.
            for id in self.rules.ids().filter(|_| !made) {
                let progress = &mut self.rules[id].progress;
                *progress = if *progress == Progress::Failed { Progress::Unseen } else { *progress };
            }
        }
        (self.settings, self.jobs.tolerates_failure) = (wanted, false);
        Ok(any_changed)
    }

    fn goals(&mut self) -> Result<Vec<Id>> {
        for name in &self.settings.new_files {
            let id = self.rules.intern(without_dot_slash(name));
            self.rules[id].age = Some(Age::Fresh);
        }
        let mut names = self.settings.goals.clone();
        if names.is_empty() {
            names = match self.variables.get(b".DEFAULT_GOAL") {
                Some(_) => file_names(&self.value_of(b".DEFAULT_GOAL")?),
                None => Vec::new(),
            };
            match names.len() {
                0 if self.makefiles.is_empty() => return Err(self.fatal("No targets specified and no makefile found")),
                0 => return Err(self.fatal("No targets")),
                1 => {}
                _ => return Err(self.fatal(".DEFAULT_GOAL contains more than one target")),
            }
        }
        Ok(names.iter().map(|name| self.rules.intern(without_dot_slash(name))).collect())
    }

    /// `-p`, with the sections and marks that scripts look for when they list a makefile's targets.
    fn print_data_base(&self) -> Result<()> {
        let mut text = "# Make data base\n\n# Variables\n\n".to_owned();
        for (name, variable) in &self.variables.globals {
            let origin = if variable.origin == Origin::File { "makefile" } else { variable.origin.name() };
            let sign = if variable.is_recursive { "=" } else { ":=" };
            let _ = writeln!(text, "# {origin}\n{} {sign} {}", name.as_bstr(), variable.value.as_bstr());
        }
        text.push_str("\n# Files\n");
        for target in self.rules.ids().map(|id| &self.rules[id]).filter(|target| target.alternatives.is_empty()) {
            let (note, colon) = (
                if target.has_rule { "" } else { "# Not a target:\n" },
                if target.is_alternative { "::" } else { ":" },
            );
            let _ = write!(text, "\n{note}{}{colon}", target.name.as_bstr());
            for (is_order_only, mut before) in [(false, " "), (true, " | ")] {
                for prerequisite in target.prerequisites.iter().filter(|it| it.is_order_only == is_order_only) {
                    let _ = write!(
                        text,
                        "{}{}",
                        std::mem::replace(&mut before, " "),
                        self.rules[prerequisite.id].name.as_bstr()
                    );
                }
            }
            text.push_str(if target.is_phony { "\n#  Phony target (prerequisite of .PHONY).\n" } else { "\n" });
            for line in target.recipe.iter().flat_map(|recipe| &recipe.lines) {
                let _ = writeln!(text, "\t{}", line.as_bstr());
            }
        }
        writeln!(self.process.stdout(), "{text}\n# Finished Make data base\n")
    }
}
