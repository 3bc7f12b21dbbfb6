//! Finding a file, and a pattern rule that can make it.

use std::rc::Rc;

use bstr::ByteSlice;
use sunaba_vfs::path;

use crate::make::{Make, Result, Text};
use crate::rules::{Age, Id, PatternRule};
use crate::words::{Pattern, split_folder, words};

/// A pattern rule whose target matches a name.
struct Candidate {
    rule: Rc<PatternRule>,
    /// Which of the rule's targets.
    index: usize,
    /// The name's folder, if the pattern has none. It goes before each prerequisite.
    folder: Text,
    stem: Text,
}

impl Candidate {
    fn fill(&self, pattern: &Pattern) -> Text {
        [if pattern.has_stem() { &self.folder[..] } else { b"" }, &pattern.fill(&self.stem)].concat()
    }
}

/// A rule that applies, with the plans for those of its prerequisites that do not exist yet.
struct Plan {
    candidate: Candidate,
    prerequisites: Vec<(Text, bool)>,
    intermediates: Vec<(Text, Plan)>,
}

impl Make<'_> {
    /// Where a file is, here or by `vpath` and `VPATH`, and its age.
    fn locate(&mut self, name: &[u8]) -> Result<(Option<Text>, Age)> {
        let process = self.process;
        let age = |path: &[u8]| process.fs().metadata(path).ok().map(|file| Age::Modified(file.modified));
        if let Some(age) = age(name) {
            return Ok((None, age));
        }
        let general = if self.variables.get(b"VPATH").is_some() { self.value_of(b"VPATH")? } else { Text::new() };
        let lists = self.rules.search_paths.iter().filter(|entry| entry.0.stem(name).is_some()).map(|entry| &entry.1);
        let folders = lists.chain([&general]).flat_map(|list| list.split_str(":")).flat_map(words);
        let paths = folders.filter(|_| !path::is_absolute(name)).map(|folder| path::join(folder, name));
        for path in paths {
            process.check()?;
            if let Some(age) = age(&path) {
                return Ok((Some(path), age));
            }
        }
        Ok((None, Age::Missing))
    }

    pub fn age_of(&mut self, id: Id) -> Result<Age> {
        if let Some(age) = self.rules[id].age {
            return Ok(age);
        }
        let name = self.rules[id].name.clone();
        let (found_at, age) = if self.rules[id].is_phony { (None, Age::Missing) } else { self.locate(&name)? };
        (self.rules[id].found_at, self.rules[id].age) = (found_at, Some(age));
        Ok(age)
    }

    /// Gives a target without a recipe that of the best pattern rule, if one applies.
    pub fn apply_implicit_rule(&mut self, id: Id) -> Result<()> {
        let name = self.rules[id].name.clone();
        if let Some(plan) = self.plan(id, &name, &mut Vec::new())? {
            self.adopt(id, plan);
        }
        Ok(())
    }

    fn candidates(&self, name: &[u8], in_use: &[Rc<PatternRule>]) -> Result<Vec<Candidate>> {
        let mut found = Vec::new();
        let is_cancelled = |rule: &PatternRule| rule.recipe.is_none() && !rule.prerequisites.is_empty();
        for rule in &self.rules.pattern_rules {
            if is_cancelled(rule) || in_use.iter().any(|other| Rc::ptr_eq(rule, other)) {
                continue;
            }
            for (index, pattern) in rule.targets.iter().enumerate() {
                self.process.check()?;
                let (folder, file) = if pattern.has_slash() { (&b""[..], name) } else { split_folder(name) };
                let stem = pattern.stem(file).filter(|stem| !stem.is_empty());
                found.extend(stem.map(|stem| Candidate {
                    rule: rule.clone(),
                    index,
                    folder: folder.into(),
                    stem: stem.into(),
                }));
            }
        }
        let is_general = |candidate: &Candidate| candidate.rule.targets[candidate.index].matches_anything();
        let shuns_general = !in_use.is_empty() || !found.iter().all(is_general);
        found.retain(|it| it.rule.recipe.is_some() && !(shuns_general && is_general(it) && !it.rule.is_terminal));
        found.sort_by_key(|candidate| candidate.folder.len() + candidate.stem.len());
        Ok(found)
    }

    /// A rule whose prerequisites exist or are named by the makefiles wins over one that needs a chain of rules.
    fn plan(&mut self, owner: Id, name: &[u8], in_use: &mut Vec<Rc<PatternRule>>) -> Result<Option<Plan>> {
        self.check()?;
        for may_chain in [false, true] {
            'candidates: for candidate in self.candidates(name, in_use)? {
                let prerequisites = self.prerequisites_by(owner, name, &candidate)?;
                let mut intermediates = Vec::new();
                for (needed, _) in &prerequisites {
                    let is_named =
                        self.rules.find(needed).is_some_and(|it| it.has_rule || it.is_mentioned || it.recipe.is_some());
                    if is_named || self.locate(needed)?.1 != Age::Missing {
                        continue;
                    }
                    if !may_chain || candidate.rule.is_terminal {
                        continue 'candidates;
                    }
                    in_use.push(candidate.rule.clone());
                    let plan = self.plan(owner, needed, in_use);
                    in_use.pop();
                    let Some(plan) = plan? else { continue 'candidates };
                    intermediates.push((needed.clone(), plan));
                }
                return Ok(Some(Plan { candidate, prerequisites, intermediates }));
            }
        }
        Ok(None)
    }

    fn prerequisites_by(&mut self, owner: Id, name: &[u8], candidate: &Candidate) -> Result<Vec<(Text, bool)>> {
        let PatternRule { prerequisites, expands_again, .. } = &*candidate.rule;
        if *expands_again && prerequisites.contains(&b'$') {
            let stem = [&candidate.folder[..], &candidate.stem].concat();
            let text = self.expand_again(owner, name, Some(&stem), &prerequisites.replace("%", "$*"))?;
            return self.prerequisite_names(&text);
        }
        let filled = words(prerequisites).map(|word| candidate.fill(&Pattern::new(word)).replace(" ", "\\ "));
        self.prerequisite_names(&crate::words::join(self.gather(filled)?))
    }

    fn adopt(&mut self, id: Id, Plan { candidate, prerequisites, intermediates }: Plan) {
        for (name, plan) in intermediates {
            let intermediate = self.rules.intern(&name);
            self.rules[intermediate].is_intermediate = true;
            self.adopt(intermediate, plan);
        }
        if candidate.rule.is_terminal {
            for (name, _) in &prerequisites {
                let source = self.rules.intern(name);
                self.rules[source].is_prepared |= !self.rules[source].has_rule;
            }
        }
        self.rules.add_prerequisites(id, prerequisites, true);
        let patterns = &candidate.rule.targets;
        let made_with: Rc<[Id]> = patterns.iter().map(|pattern| self.rules.intern(&candidate.fill(pattern))).collect();
        for (pattern, &made) in patterns.iter().zip(made_with.iter()) {
            let is_precious = self.rules.find(&pattern.fill(b"%")).is_some_and(|it| it.is_precious);
            self.rules[made].is_precious |= is_precious;
        }
        let is_precious = self.rules.find(&patterns[candidate.index].fill(b"%")).is_some_and(|it| it.is_precious);
        let target = &mut self.rules[id];
        target.is_precious |= is_precious;
        (target.recipe, target.made_with) = (candidate.rule.recipe.clone(), made_with);
        target.stem = Some([candidate.folder, candidate.stem].concat());
    }
}
