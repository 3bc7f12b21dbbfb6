//! The syntax of rules, and their entry into the [`Rules`](crate::rules::Rules).

use std::rc::Rc;

use bstr::ByteSlice;

use super::assignment::{Definition, Statement};
use super::clean;
use crate::make::{Make, Place, Result, Text};
use crate::rules::{Id, PatternRule, Recipe};
use crate::variables::{Operator, Origin, Variable};
use crate::words::{Pattern, find_plain, words};

/// A rule whose recipe may still grow.
pub struct PendingRule {
    targets: Vec<Text>,
    /// The middle part of a static pattern rule.
    pattern: Option<Pattern>,
    /// Expanded once.
    prerequisites: Text,
    is_double: bool,
    is_grouped: bool,
    recipe: Option<Recipe>,
    place: Option<Place>,
}

impl PendingRule {
    pub fn add_line(&mut self, line: Text, place: Option<&Place>) {
        self.recipe.get_or_insert_with(|| Recipe { lines: Vec::new(), place: place.cloned() }).lines.push(line);
    }
}

fn split_at_plain<'a>(text: &'a [u8], separator: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    find_plain(text, separator).map(|at| (&text[..at], &text[at + 1..]))
}

impl Make<'_> {
    /// Reads a line that is neither an assignment nor a directive. It may assign to targets, or expand to nothing.
    pub(super) fn rule(&mut self, raw: &[u8]) -> Result<Option<PendingRule>> {
        let (head, inline) = match find_plain(raw, b";#") {
            Some(at) if raw[at] == b';' => (clean(&raw[..at]), Some(raw[at + 1..].replace("\n\t", "\n"))),
            _ => (clean(raw), None),
        };
        // Only the targets are expanded at first, since what follows them may be an assignment.
        let (before, unexpanded) = head.split_at(find_plain(&head, b":").unwrap_or(head.len()));
        let before = self.expand(before)?;
        let (targets, rest) = before.split_at(find_plain(&before, b":").unwrap_or(before.len()));
        let rest = [&rest.replace("$", "$$"), unexpanded].concat();
        let Some(rest) = rest.strip_prefix(b":") else {
            return match (targets.trim_ascii(), inline) {
                (b"", None) => Ok(None),
                (b"", Some(_)) => Err(self.fatal("missing rule before recipe")),
                _ if raw.starts_with(b"        ") => {
                    Err(self.fatal("missing separator (did you mean TAB instead of 8 spaces?)"))
                }
                _ => Err(self.fatal("missing separator")),
            };
        };
        let (is_double, rest) = rest.strip_prefix(b":").map_or((false, rest), |rest| (true, rest));
        let (is_grouped, targets) = targets.strip_suffix(b"&").map_or((false, targets), |targets| (true, targets));
        let targets = self.file_list(targets)?;
        if Statement::parse(rest).is_some_and(|statement| matches!(statement.definition, Definition::Assign(..))) {
            let whole = inline.map_or_else(|| rest.to_vec(), |more| [rest, b";", &super::collapse(&more)].concat());
            return self.assign_to_targets(&targets, &whole).map(|()| None);
        }

        let rest = self.expand(rest)?;
        let (rest, inline) = match (split_at_plain(&rest, b";"), inline) {
            (Some((rest, recipe)), None) => (rest, Some(recipe.to_vec())),
            (_, inline) => (&rest[..], inline),
        };
        let (pattern, prerequisites) = match split_at_plain(rest, b":") {
            Some((pattern, prerequisites)) => (Some(self.target_pattern(pattern)?), prerequisites.to_vec()),
            None => (None, rest.to_vec()),
        };
        self.offer_default_goal(&targets);
        let place = self.place.clone();
        let mut rule = PendingRule { targets, pattern, prerequisites, is_double, is_grouped, recipe: None, place };
        inline.into_iter().for_each(|line| rule.add_line(line, self.place.as_ref()));
        Ok(Some(rule))
    }

    fn target_pattern(&self, text: &[u8]) -> Result<Pattern> {
        match Vec::from_iter(words(text).map(Pattern::new))[..] {
            [] => Err(self.fatal("missing target pattern")),
            [ref pattern] if pattern.has_stem() => Ok(pattern.clone()),
            [_] => Err(self.fatal("target pattern contains no '%'")),
            _ => Err(self.fatal("multiple target patterns")),
        }
    }

    fn offer_default_goal(&mut self, targets: &[Text]) {
        let mut plain = targets.iter().take_while(|name| !name.contains(&b'%'));
        let goal = plain.find(|name| !name.starts_with(b".") || name.contains(&b'/'));
        let is_unset = self.variables.get(b".DEFAULT_GOAL").is_none_or(|variable| variable.value.is_empty());
        if let Some(goal) = goal.filter(|_| is_unset) {
            self.variables.define(".DEFAULT_GOAL", Variable::simple(goal.replace(" ", "\\ "), Origin::File));
        }
    }

    fn assign_to_targets(&mut self, targets: &[Text], text: &[u8]) -> Result<()> {
        let Some(statement) = Statement::parse(text) else { return Ok(()) };
        let assignment = self.assignment_of(&statement, Text::new(), Origin::File)?;
        for name in targets {
            self.check()?;
            let pattern = Pattern::new(name);
            if pattern.has_stem() {
                let mut assignment = assignment.clone();
                if assignment.operator == Operator::Simple {
                    assignment.value = self.expand(&assignment.value)?.replace("$", "$$");
                }
                self.rules.pattern_variables.push((pattern, assignment));
            } else {
                let id = self.rules.intern(&pattern.prefix);
                let mut table = self.rules[id].variables.clone();
                self.assign_in(&mut table, &assignment)?;
                self.rules[id].variables = table;
            }
        }
        Ok(())
    }

    pub(super) fn record(&mut self, mut rule: PendingRule) -> Result<()> {
        let recipe = rule.recipe.take().map(Rc::new);
        let patterns = Vec::from_iter(rule.targets.iter().map(|name| Pattern::new(name)));
        self.at(rule.place.clone(), |make| {
            if make.variables.in_recipe && !patterns.is_empty() {
                return Err(make.fatal("prerequisites cannot be defined in recipes"));
            }
            if !patterns.iter().any(Pattern::has_stem) {
                return make.record_explicit(&rule, &patterns, recipe.as_ref());
            }
            if rule.pattern.is_some() {
                return Err(make.fatal("mixed implicit and static pattern rules"));
            }
            if !patterns.iter().all(Pattern::has_stem) {
                return Err(make.fatal("mixed implicit and normal rules"));
            }
            let (prerequisites, is_terminal) = (rule.prerequisites.trim_ascii().to_vec(), rule.is_double);
            let expands_again = make.rules.is_declared(".SECONDEXPANSION");
            make.rules.add_pattern_rule(PatternRule {
                targets: patterns,
                prerequisites,
                recipe,
                is_terminal,
                expands_again,
            });
            Ok(())
        })
    }

    fn record_explicit(&mut self, rule: &PendingRule, names: &[Pattern], recipe: Option<&Rc<Recipe>>) -> Result<()> {
        let ids = Vec::from_iter(names.iter().map(|name| self.rules.intern(&name.prefix)));
        let group: Rc<[Id]> = if rule.is_grouped { ids.clone().into() } else { Rc::default() };
        for id in ids {
            self.check()?;
            let name = self.rules[id].name.clone();
            if self.rules[id].has_rule && self.rules[id].alternatives.is_empty() == rule.is_double {
                return Err(self.fatal(format_args!("target file '{}' has both : and :: entries", name.as_bstr())));
            }
            self.rules[id].has_rule = true;
            let id = if rule.is_double { self.rules.add_alternative(id) } else { id };
            if let Some(recipe) = recipe {
                self.set_recipe(id, recipe);
                self.rules[id].made_with = group.clone();
            }
            let stem = rule.pattern.as_ref().map(|pattern| pattern.stem(&name));
            if stem == Some(None) {
                self.warn(format_args!("target '{}' doesn't match the target pattern", name.as_bstr()));
                continue;
            }
            if let Some(stem) = stem.flatten() {
                self.rules[id].stem = Some(stem.to_vec());
            }
            if self.rules.is_declared(".SECONDEXPANSION") && rule.prerequisites.contains(&b'$') {
                let text =
                    if stem.is_some() { rule.prerequisites.replace("%", "$*") } else { rule.prerequisites.clone() };
                self.rules[id].unexpanded.push((text, recipe.is_some()));
                continue;
            }
            let fill = |word: Text| stem.flatten().map_or(word.clone(), |stem| Pattern::new(&word).fill(stem));
            let named = self.prerequisite_names(&rule.prerequisites)?;
            if &*name == b".SUFFIXES" && named.is_empty() {
                self.rules[id].prerequisites.clear();
            }
            let filled = self.gather(named.into_iter().map(|(word, flag)| (fill(word), flag)))?;
            self.rules.add_prerequisites(id, filled, recipe.is_some());
        }
        Ok(())
    }

    fn set_recipe(&mut self, id: Id, recipe: &Rc<Recipe>) {
        let old = self.rules[id].recipe.replace(recipe.clone());
        if let Some(old) = old.filter(|old| !Rc::ptr_eq(old, recipe)) {
            let name = self.rules[id].name.as_bstr();
            self.warn_at(recipe.place.as_ref(), format_args!("warning: overriding recipe for target '{name}'"));
            self.warn_at(old.place.as_ref(), format_args!("warning: ignoring old recipe for target '{name}'"));
        }
    }

    /// The names in a list of prerequisites, each with whether it comes after the `|`.
    pub fn prerequisite_names(&self, text: &[u8]) -> Result<Vec<(Text, bool)>> {
        let (normal, order_only) = text.split_once_str("|").unwrap_or((text, b""));
        let normal = self.file_list(normal)?.into_iter().map(|name| (name, false));
        Ok(normal.chain(self.file_list(order_only)?.into_iter().map(|name| (name, true))).collect())
    }
}
