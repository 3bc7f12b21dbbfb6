//! The walk over a goal's prerequisites.
//!
//! With `-j` the walk does not wait for a recipe: what depends on it is left waiting, and the goals are walked again
//! each time that a job ends.

use bstr::ByteSlice;
use sunaba_process::Failure;

use crate::job::Ending;
use crate::make::{Make, Result};
use crate::rules::{Age, Id, Prerequisite, Progress};

/// What a look at some prerequisites found.
#[derive(Default)]
struct Findings {
    is_stale: bool,
    is_waiting: bool,
    has_failed: bool,
}

impl Findings {
    fn note(&mut self, progress: Progress) {
        self.has_failed |= progress == Progress::Failed;
        self.is_waiting |= !matches!(progress, Progress::Done | Progress::Failed);
    }
}

impl Make<'_> {
    /// Brings the goals up to date, and says whether all went well. `reports` allows "Nothing to be done".
    pub fn update_goals(&mut self, goals: &[Id], reports: bool) -> Result<bool> {
        let mut pending = Vec::from_iter(goals.iter().map(|&goal| (goal, false)));
        let mut all_made = true;
        while !pending.is_empty() {
            self.jobs.pass += 1;
            let ended = self.jobs.ended;
            for (goal, was_busy) in std::mem::take(&mut pending) {
                let started = self.jobs.started;
                let progress = self.update(goal, None)?;
                let was_busy = was_busy || self.jobs.started > started;
                match progress {
                    Progress::Done if reports && !was_busy => self.report_idle(goal)?,
                    Progress::Done => {}
                    Progress::Failed => all_made = false,
                    _ => pending.push((goal, was_busy)),
                }
            }
            if !pending.is_empty() && self.jobs.ended == ended {
                self.await_job()?;
            }
        }
        Ok(all_made)
    }

    fn report_idle(&self, goal: Id) -> Result<()> {
        let target = &self.rules[goal];
        let name = target.path().as_bstr();
        if self.is_silent() || self.settings.question {
            Ok(())
        } else if target.is_phony || (target.recipe.is_none() && target.alternatives.is_empty()) {
            self.say(format_args!("Nothing to be done for '{name}'."))
        } else {
            self.say(format_args!("'{name}' is up to date."))
        }
    }

    /// Settles a target's recipe and prerequisites, once.
    fn prepare(&mut self, id: Id, needed_by: Option<Id>) -> Result<()> {
        if std::mem::replace(&mut self.rules[id].is_prepared, true) {
            return Ok(());
        }
        self.rules[id].needed_by = needed_by;
        for (text, in_front) in std::mem::take(&mut self.rules[id].unexpanded) {
            let (name, stem) = (self.rules[id].name.clone(), self.rules[id].stem.clone());
            let text = self.expand_again(id, &name, stem.as_deref(), &text)?;
            let names = self.prerequisite_names(&text)?;
            self.rules.add_prerequisites(id, names, in_front);
        }
        let target = &self.rules[id];
        if target.recipe.is_none() && !target.is_phony && target.alternatives.is_empty() {
            self.apply_implicit_rule(id)?;
        }
        if self.rules[id].recipe.is_none() && !self.rules[id].has_rule {
            self.rules[id].recipe = self.rules.find(b".DEFAULT").and_then(|default| default.recipe.clone());
        }
        self.add_extra_prerequisites(id)
    }

    fn add_extra_prerequisites(&mut self, id: Id) -> Result<()> {
        let (target, name) = (&self.rules[id], &b".EXTRA_PREREQS"[..]);
        let variable = target.variables.get(name).or_else(|| self.variables.get(name).filter(|_| target.has_rule));
        let Some(text) = variable.map(|variable| variable.value.to_vec()) else { return Ok(()) };
        let names = crate::words::file_names(&self.expand(&text)?);
        if !names.iter().any(|name| **name == *self.rules[id].name) {
            let extra = names.iter().map(|name| Prerequisite { id: self.rules.intern(name), is_order_only: false });
            self.rules[id].extra_prerequisites = extra.collect();
        }
        Ok(())
    }

    fn all_prerequisites(&self, id: Id) -> Vec<Prerequisite> {
        [&self.rules[id].prerequisites[..], &self.rules[id].extra_prerequisites[..]].concat()
    }

    fn update(&mut self, id: Id, needed_by: Option<Id>) -> Result<Progress> {
        self.check()?;
        match self.rules[id].progress {
            Progress::Unseen => {}
            Progress::Waiting(pass) if pass < self.jobs.pass => {}
            progress => return Ok(progress),
        }
        self.prepare(id, needed_by)?;
        let age = self.age_of(id)?;
        self.rules[id].progress = Progress::Visiting;
        let mut findings = Findings { is_stale: age == Age::Missing, ..Findings::default() };
        self.visit_alternatives(id, age, &mut findings)?;
        self.visit_prerequisites(id, age, &mut findings)?;
        let target = &self.rules[id];
        findings.is_stale |= target.recipe.is_some()
            && (self.settings.always_make || (target.is_alternative && target.prerequisites.is_empty()));
        if findings.is_stale {
            for Prerequisite { id: needed, .. } in self.all_prerequisites(id) {
                if self.rules[needed].is_intermediate {
                    findings.note(self.update(needed, Some(id))?);
                }
            }
        }

        // A recipe that makes several targets may have been started for another of them meanwhile.
        if self.rules[id].progress != Progress::Visiting {
            return Ok(self.rules[id].progress);
        }
        self.rules[id].progress = if findings.is_waiting {
            Progress::Waiting(self.jobs.pass)
        } else if findings.has_failed {
            if needed_by.is_none() && self.settings.keep_going && !self.settings.just_print && !self.settings.question {
                self.warn_at(
                    None,
                    format_args!("Target '{}' not remade because of errors.", self.rules[id].name.as_bstr()),
                );
            }
            Progress::Failed
        } else if findings.is_stale && self.rules[id].recipe.is_some() {
            return self.remake(id).map(|()| self.rules[id].progress);
        } else if age == Age::Missing && !self.rules[id].has_rule {
            self.complain_of_missing(id, needed_by)?;
            Progress::Failed
        } else {
            Progress::Done
        };
        Ok(self.rules[id].progress)
    }

    /// Double-colon rules run in turn, and each judges by the age that the file had before the first.
    fn visit_alternatives(&mut self, id: Id, age: Age, findings: &mut Findings) -> Result<()> {
        let alternatives = self.rules[id].alternatives.clone();
        for &alternative in &alternatives {
            if self.rules[alternative].progress == Progress::Unseen {
                (self.rules[alternative].age, self.rules[alternative].variables) =
                    (Some(age), self.rules[id].variables.clone());
            }
            findings.note(self.update(alternative, self.rules[id].needed_by)?);
            if findings.is_waiting {
                return Ok(());
            }
        }
        if let Some(&last) = alternatives.iter().rfind(|&&alternative| self.rules[alternative].was_remade) {
            (self.rules[id].age, self.rules[id].was_remade) = (self.rules[last].age, true);
        }
        Ok(())
    }

    /// Updates the prerequisites of `id`, and notes whether one is newer than `age`.
    fn visit_prerequisites(&mut self, id: Id, age: Age, findings: &mut Findings) -> Result<()> {
        self.check()?;
        for Prerequisite { id: needed, is_order_only } in self.all_prerequisites(id) {
            if self.rules[needed].progress == Progress::Visiting {
                let [from, to] = [id, needed].map(|id| self.rules[id].name.as_bstr());
                self.warn_at(None, format_args!("Circular {from} <- {to} dependency dropped."));
                self.rules[id].prerequisites.retain(|other| other.id != needed);
                self.rules[id].extra_prerequisites.retain(|other| other.id != needed);
                continue;
            }
            let was_stale = findings.is_stale;
            let target = &self.rules[needed];
            if target.is_intermediate && !target.is_phony && target.progress == Progress::Unseen {
                // That it is missing is no reason to remake anything: look through it, at what it is made from.
                self.prepare(needed, Some(id))?;
                findings.is_stale |= Some(self.age_of(needed)?).is_some_and(|own| own != Age::Missing && own > age);
                self.rules[needed].progress = Progress::Visiting;
                self.visit_prerequisites(needed, age, findings)?;
                self.rules[needed].progress = Progress::Unseen;
            } else {
                let progress = self.update(needed, Some(id))?;
                findings.note(progress);
                findings.is_stale |= progress == Progress::Done && self.age_of(needed)? > age;
            }
            findings.is_stale &= was_stale || !is_order_only;
            if findings.has_failed && !self.settings.keep_going {
                break;
            }
        }
        Ok(())
    }

    fn complain_of_missing(&mut self, id: Id, needed_by: Option<Id>) -> Result<()> {
        if self.jobs.tolerates_failure {
            return Ok(());
        }
        let name = self.rules[id].name.clone();
        if let Some(makefile) = self.makefiles.iter().find(|it| it.name == *name && it.included_at.is_some()) {
            self.warn_at(makefile.included_at.as_ref(), format_args!("{}: No such file or directory", name.as_bstr()));
        }
        let needed_by =
            needed_by.map(|id| format!(", needed by '{}'", self.rules[id].name.as_bstr())).unwrap_or_default();
        let is_library = name.starts_with(b"-l") || (name.ends_with(b")") && name.contains(&b'('));
        let note =
            if is_library { " (library search and archive members are not supported in this sandbox)" } else { "" };
        let message = format!("No rule to make target '{}'{needed_by}{note}", name.as_bstr());
        if !self.settings.keep_going {
            return Err(self.fatal_at(None, message));
        }
        self.warn_at(None, format_args!("*** {message}."));
        Ok(())
    }

    /// Records the end of a recipe.
    pub fn conclude(&mut self, id: Id, ending: Ending, was_pretended: bool) -> Result<()> {
        self.jobs.ended += 1;
        let succeeded = matches!(ending, Ending::Succeeded | Ending::FoundStale);
        self.settings.found_stale |= ending == Ending::FoundStale;
        if ending == Ending::Killed || (!succeeded && self.rules.is_declared(".DELETE_ON_ERROR")) {
            self.delete_if_changed(id);
        }
        for &made in self.rules[id].made_with.clone().iter().chain([&id]) {
            let target = &mut self.rules[made];
            target.progress = if succeeded { Progress::Done } else { Progress::Failed };
            (target.age, target.was_remade) = (was_pretended.then_some(Age::Fresh), true);
        }
        let goes_on = succeeded || self.settings.keep_going || self.jobs.tolerates_failure;
        if goes_on { Ok(()) } else { Err(Failure::Exit(2)) }
    }

    /// Deletes what a failed or interrupted recipe wrote, lest it count as up to date.
    pub fn delete_if_changed(&self, id: Id) {
        self.delete_one_if_changed(id, "");
        let label = format!("[{}] ", self.rules[id].name.as_bstr());
        for &other in self.rules[id].made_with.iter().filter(|&&other| other != id) {
            self.delete_one_if_changed(other, &label);
        }
    }

    fn delete_one_if_changed(&self, id: Id, label: &str) {
        let (target, fs) = (&self.rules[id], self.process.fs());
        let file = fs.metadata(&target.name).ok().filter(|_| !target.is_precious && !target.is_phony);
        if file.is_some_and(|file| file.is_file() && Some(Age::Modified(file.modified)) != target.age) {
            self.warn_at(None, format_args!("*** {label}Deleting file '{}'", target.name.as_bstr()));
            if let Err(errno) = fs.remove_file(&target.name) {
                self.warn_at(None, format_args!("unlink: {}: {errno}", target.name.as_bstr()));
            }
        }
    }

    pub fn remove_intermediates(&self, goals: &[Id]) -> Result<()> {
        if self.settings.question || self.settings.touch || self.rules.holds_for_all(".SECONDARY") {
            return Ok(());
        }
        let targets = self.rules.ids().filter(|id| !goals.contains(id)).map(|id| &self.rules[id]);
        let removed = targets
            .filter(|it| it.is_intermediate && it.was_remade && !it.is_secondary && !it.is_precious)
            .filter(|it| self.settings.just_print || self.process.fs().remove_file(&it.name).is_ok());
        let names = crate::words::join(removed.map(|target| &target.name));
        if names.is_empty() || self.is_silent() {
            Ok(())
        } else {
            writeln!(self.process.stdout(), "rm {}", names.as_bstr())
        }
    }
}
