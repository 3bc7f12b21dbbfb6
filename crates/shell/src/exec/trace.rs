//! `set -x`

use sunaba_text::quote::push_single_quoted;

use crate::options::Opt;
use crate::quote::{push_traced, spelled};
use crate::shell::{Flow, Run, Shell};
use crate::string::{Str, characters, parse_integer};
use crate::syntax::ast::Assignment;
use crate::vars::{Item, name};

impl Shell<'_> {
    pub fn trace_words(&mut self, words: &[Str]) -> Run<()> {
        self.reserve_copies(words)?;
        let mut line = Vec::new();
        for word in words {
            push_traced(&mut line, word);
            line.push(b' ');
        }
        line.pop();
        self.trace_line(&[&line])
    }

    pub fn trace_assignment(&mut self, target: &[&[u8]], value: &[u8]) -> Run<()> {
        self.trace_line(&[&target.concat(), &if value.is_empty() { Str::EMPTY } else { spelled(push_traced, value) }])
    }

    pub(super) fn trace_array(&mut self, assignment: &Assignment, items: &[Item]) -> Run<()> {
        self.reserve(items.iter().map(|item| item.value.len()).sum())?;
        let spell = |item: &Item| {
            let quoted = |text: &Str| spelled(push_single_quoted, text);
            Item { key: item.key.as_ref().map(quoted), append: item.append, value: quoted(&item.value) }.spell()
        };
        let items = Str::join(&items.iter().map(spell).collect::<Vec<_>>(), b" ");
        self.trace_line(&[&assignment.name, if assignment.append { b"+=(" } else { b"=(" }, &items, b")"])
    }

    #[cold]
    pub fn trace_line(&mut self, pieces: &[&[u8]]) -> Run<()> {
        let prompt = self.setting(name!("PS4")).unwrap_or_default();
        self.options.set(Opt::XTrace, false);
        let expanded = self.expand_prompt(&prompt);
        self.options.set(Opt::XTrace, true);
        let prompt = match expanded {
            Err(Flow::Killed) => return Err(Flow::Killed),
            expanded => expanded.unwrap_or(prompt),
        };
        let mut line =
            characters(&prompt, self.utf8).next().unwrap_or_default().repeat(self.nesting.trace_level.min(98) as usize);
        line.extend([&prompt[..], &pieces.concat(), b"\n"].concat());
        let chosen = self.setting(name!("BASH_XTRACEFD")).and_then(|text| u32::try_from(parse_integer(&text)?).ok());
        if chosen.is_none_or(|number| self.process.write(number, &line).is_err()) {
            self.print_error(&line);
        }
        Ok(())
    }
}
