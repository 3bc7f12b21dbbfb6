//! Expanding a recipe in its target's scope.

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashSet, HashSetExt};
use sunaba_process::OpenOptions;
use sunaba_vfs::Timestamp;

use crate::job::{Job, Step};
use crate::make::{Make, Place, Result, Text};
use crate::rules::{Age, Id, Prerequisite, Progress, Recipe};
use crate::variables::{Origin, Scope, Table, Variable};
use crate::words::{join, split_folder};

/// The signs before a command.
#[derive(Clone, Copy, Default)]
struct Signs {
    is_silent: bool,
    ignores_errors: bool,
    /// It runs even under `-n`, `-t` and `-q`.
    always_runs: bool,
}

impl Signs {
    /// Those of a line as it is written, where naming `$(MAKE)` counts as a `+`.
    fn of_line(self, line: &[u8]) -> Self {
        let always_runs = line.contains_str("$(MAKE)") || line.contains_str("${MAKE}");
        Self { always_runs, ..self }.strip(line).0
    }

    fn strip(mut self, line: &[u8]) -> (Self, &[u8]) {
        let (signs, command) = line.split_at(line.find_not_byteset("@-+ \t").unwrap_or(line.len()));
        self.is_silent |= signs.contains(&b'@');
        self.ignores_errors |= signs.contains(&b'-');
        self.always_runs |= signs.contains(&b'+');
        (self, command)
    }
}

/// Splits an expanded line at each newline that no backslash continues.
fn commands(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut is_escaped = false;
    text.split(move |&byte| {
        let splits = byte == b'\n' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        splits
    })
}

/// Inside a reference a continuation is one space, as outside recipes; the shell gets the others as they are.
fn collapse_in_references(mut line: &[u8]) -> Text {
    let mut out = Text::new();
    while let Some(at) = line.find_byte(b'$') {
        let end = at + 1 + crate::words::reference_length(&line[at + 1..]);
        out.extend(&line[..at]);
        out.extend(crate::read::collapse(&line[at..end]));
        line = &line[end..];
    }
    out.extend(line);
    out
}

impl Make<'_> {
    pub fn is_silent(&self) -> bool {
        self.settings.silent || self.rules.holds_for_all(".SILENT")
    }

    /// Runs or starts the recipe of a target that is out of date.
    pub fn remake(&mut self, id: Id) -> Result<()> {
        self.await_free_slot()?;
        let Some(recipe) = self.rules[id].recipe.clone() else { return Ok(()) };
        let is_recursive = |line: &Text| Signs::default().of_line(line).always_runs;
        if self.settings.touch && !recipe.lines.iter().any(is_recursive) {
            // A recipe that does not run makes none of its other targets, so each is touched in its own turn.
            self.rules[id].made_with = Rc::default();
        }
        for &made in self.rules[id].made_with.clone().iter().chain([&id]) {
            // Its age now tells later whether a failed recipe wrote to it. A file that was there before is no leftover.
            let existed = matches!(self.age_of(made)?, Age::Modified(_));
            self.rules[made].is_secondary |= existed && !self.rules[made].was_remade;
            self.rules[made].progress = Progress::Running;
        }
        self.rules[id].found_at = None;
        let (name, stem) = (self.rules[id].name.clone(), self.rules[id].stem.clone());
        let automatic = self.automatic_variables(id, &name, stem.as_deref())?;
        let mut job = self.in_scope_of(id, automatic, |make| make.job_for(id, &recipe))?;
        let was_pretended = job.steps.iter().any(|step| !step.runs) || (self.settings.touch && job.steps.is_empty());
        if was_pretended && self.settings.question && !self.settings.touch {
            // The first command that would run answers the question.
            job.steps.truncate(job.steps.iter().take_while(|step| step.runs).count());
            self.settings.found_stale = true;
        }
        if self.settings.touch {
            job.steps.retain(|step| step.runs);
        }
        if was_pretended && self.settings.touch && !self.rules[id].is_phony {
            self.touch(&name)?;
        }
        self.jobs.started += job.steps.len();
        self.run_job(id, job, was_pretended)
    }

    fn touch(&mut self, name: &[u8]) -> Result<()> {
        self.jobs.started += 1;
        if !self.is_silent() {
            writeln!(self.process.stdout(), "touch {}", name.as_bstr())?;
        }
        if self.settings.just_print {
            return Ok(());
        }
        let now = Some(Timestamp::now());
        let touched =
            self.process.open(name, &OpenOptions::APPEND).and_then(|_| self.process.fs().set_times(name, now, now));
        touched.map_err(|errno| self.fatal_at(None, format_args!("touch: {}: {errno}", name.as_bstr())))
    }

    fn job_for(&mut self, id: Id, recipe: &Recipe) -> Result<Job> {
        let target = &self.rules[id];
        let name = target.name.clone();
        let base = Signs {
            is_silent: target.is_silent || self.is_silent(),
            ignores_errors: target.ignores_errors || self.settings.ignore_errors || self.rules.holds_for_all(".IGNORE"),
            always_runs: false,
        };
        let is_one_shell = self.rules.is_declared(".ONESHELL");
        let whole = [recipe.lines.join(&b'\n')];
        let shell = self.shell()?;
        let mut steps = Vec::new();
        for (index, line) in (if is_one_shell { &whole[..] } else { &recipe.lines }).iter().enumerate() {
            let place = recipe.place.clone().map(|first| Place { line: first.line + index, ..first });
            let label = format!("{}{}", place.as_ref().map(|it| format!("{it}: ")).unwrap_or_default(), name.as_bstr());
            let signs = base.of_line(line);
            let text = self.at(place, |make| make.expand(&collapse_in_references(line)))?;
            let mut parts = Vec::from_iter(commands(&text).map(|command| signs.strip(command)));
            let script;
            if is_one_shell {
                // Only a Bourne shell would stumble over the signs of later lines; to another they may mean something.
                let later =
                    commands(&text).skip(1).map(|line| if shell.is_bourne() { signs.strip(line).1 } else { line });
                script = bstr::join("\n", [parts[0].1].into_iter().chain(later));
                parts = vec![(parts[0].0, &script)];
            }
            let pretends = self.settings.just_print || self.settings.question || self.settings.touch;
            self.process.reserve(parts.len().saturating_mul(label.len()))?;
            steps.extend(parts.into_iter().filter(|part| !part.1.trim_ascii().is_empty()).map(|(signs, command)| {
                Step {
                    command: command.to_vec(),
                    label: label.clone(),
                    is_echoed: self.settings.just_print || self.settings.trace || !signs.is_silent,
                    runs: signs.always_runs || !pretends,
                    ignores_errors: signs.ignores_errors,
                }
            }));
        }
        if self.settings.trace && !steps.is_empty() {
            let place = recipe.place.as_ref().map(Place::to_string).unwrap_or_default();
            match (name.as_bstr(), self.value_of(b"?")?.as_bstr()) {
                (name, newer) if newer.is_empty() => {
                    writeln!(self.process.stdout(), "{place}: target '{name}' does not exist")?
                }
                (name, newer) => writeln!(self.process.stdout(), "{place}: update target '{name}' due to: {newer}")?,
            }
        }
        let runs_any = steps.iter().any(|step| step.runs);
        let environment = if runs_any { self.exported_environment()? } else { Default::default() };
        Ok(Job {
            steps,
            shell,
            environment,
            make: self.name.clone(),
            is_quiet: self.jobs.tolerates_failure,
            is_question: self.settings.question,
        })
    }

    /// The second expansion of a list of prerequisites.
    pub fn expand_again(&mut self, id: Id, name: &[u8], stem: Option<&[u8]>, text: &[u8]) -> Result<Text> {
        let automatic = self.automatic_variables(id, name, stem)?;
        self.in_scope_of(id, automatic, |make| make.expand(text))
    }

    /// Runs `work` with the variables of a target, of the patterns that match it, and of the targets that need it.
    fn in_scope_of<T>(&mut self, id: Id, automatic: Table, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let lineage = Vec::from_iter(std::iter::successors(Some(id), |&id| self.rules[id].needed_by));
        let outer = std::mem::take(&mut self.variables.scopes);
        for &member in lineage.iter().rev() {
            let tables = [self.pattern_table(member)?, self.rules[member].variables.clone()];
            let filled = tables.into_iter().filter(|table| !table.is_empty());
            self.variables.scopes.extend(filled.map(|table| Scope { table, is_inherited: member != id }));
        }
        let was_in_recipe = std::mem::replace(&mut self.variables.in_recipe, true);
        let result = self.within(Rc::new(automatic), work);
        (self.variables.scopes, self.variables.in_recipe) = (outer, was_in_recipe);
        result
    }

    /// The more specific pattern assigns later, and so wins.
    fn pattern_table(&mut self, id: Id) -> Result<Rc<Table>> {
        let stem_length = |pattern: &crate::words::Pattern| pattern.stem(&self.rules[id].name).map(<[u8]>::len);
        let matching = self.rules.pattern_variables.iter().filter_map(|it| Some((stem_length(&it.0)?, it.1.clone())));
        let (mut matching, mut table) = (Vec::from_iter(matching), Rc::default());
        matching.sort_by_key(|entry| std::cmp::Reverse(entry.0));
        matching.iter().try_for_each(|entry| self.assign_in(&mut table, &entry.1))?;
        Ok(table)
    }

    fn automatic_variables(&mut self, id: Id, name: &[u8], stem: Option<&[u8]>) -> Result<Table> {
        let (order_only, all): (Vec<Prerequisite>, _) =
            self.rules[id].prerequisites.iter().partition(|it| it.is_order_only);
        let mut seen = HashSet::new();
        let [unique, order_only] =
            [&all, &order_only].map(|list| Vec::from_iter(list.iter().filter(|it| seen.insert(it.id))));
        let own = self.rules[id].age.filter(|_| !self.settings.always_make).unwrap_or(Age::Missing);
        let mut newer = Vec::new();
        for &prerequisite in &unique {
            newer.extend((own == Age::Missing || self.age_of(prerequisite.id)? > own).then_some(prerequisite));
        }
        let paths = |list: &[&Prerequisite]| Vec::from_iter(list.iter().map(|it| self.rules[it.id].path()));
        let is_default = !self.rules[id].has_rule && self.rules[id].stem.is_none() && stem.is_none();
        let mut suffixes = self.rules.listed_by(".SUFFIXES").into_iter();
        let stem = stem.or_else(|| suffixes.find_map(|suffix| name.strip_suffix(&*self.rules[suffix].name)));
        let lists = [
            (b'@', vec![name]),
            (b'%', Vec::new()),
            (b'*', Vec::from_iter(stem)),
            (b'<', if is_default { vec![name] } else { paths(&unique[..unique.len().min(1)]) }),
            (b'^', paths(&unique)),
            (b'+', paths(&Vec::from_iter(&all))),
            (b'?', paths(&newer)),
            (b'|', paths(&order_only)),
        ];
        let mut table = Table::new();
        for (sign, list) in lists {
            let folders = list.iter().map(|path| split_folder(path).0.strip_suffix(b"/").unwrap_or(b"."));
            let files = list.iter().map(|path| split_folder(path).1);
            let values =
                [(vec![sign], join(&list)), (vec![sign, b'D'], join(folders)), (vec![sign, b'F'], join(files))];
            table.extend(values.map(|(name, value)| (name, Variable::simple(value, Origin::Automatic))));
        }
        Ok(table)
    }
}
