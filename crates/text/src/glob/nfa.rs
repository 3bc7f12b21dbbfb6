//! The automaton for extglob operators, and for stars that stop at slashes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::Options;
use super::parse::{Atom, Token, is_hidden, is_wild};
use crate::interrupt;

#[derive(Clone, Debug)]
enum State {
    One(Atom),
    Star,
    /// Goes on to each of these states.
    Fork(Vec<usize>),
    /// Takes any text that the states after it, up to their `Accept`, do not; then goes to this state.
    Not(usize),
    Accept,
}

#[derive(Clone, Debug)]
pub(super) struct Nfa {
    states: Vec<State>,
}

impl Nfa {
    pub fn new(tokens: Vec<Token>) -> Self {
        let mut nfa = Self { states: Vec::new() };
        nfa.add_sequence(tokens);
        nfa.states.push(State::Accept);
        nfa
    }

    fn add_sequence(&mut self, tokens: Vec<Token>) {
        for token in tokens {
            match token {
                Token::One(atom) => self.states.push(State::One(atom)),
                Token::Star => self.states.push(State::Star),
                Token::Group(b'!', alternatives) => {
                    let not = self.placeholder();
                    self.add_group(b'@', alternatives);
                    self.states.push(State::Accept);
                    self.states[not] = State::Not(self.states.len());
                }
                Token::Group(operator, alternatives) => self.add_group(operator, alternatives),
            }
        }
    }

    fn placeholder(&mut self) -> usize {
        self.states.push(State::Accept);
        self.states.len() - 1
    }

    fn add_group(&mut self, operator: u8, alternatives: Vec<Vec<Token>>) {
        let entry = self.placeholder();
        let (mut starts, mut exits) = (Vec::new(), Vec::new());
        for alternative in alternatives {
            starts.push(self.states.len());
            self.add_sequence(alternative);
            exits.push(self.placeholder());
        }
        let after = self.states.len();
        if matches!(operator, b'?' | b'*') {
            starts.push(after);
        }
        self.states[entry] = State::Fork(starts);
        for exit in exits {
            self.states[exit] =
                State::Fork(if matches!(operator, b'*' | b'+') { vec![entry, after] } else { vec![after] });
        }
    }

    /// Every offset where a match from `start` ends, in order.
    pub fn ends(&self, text: &[u8], start: usize, options: Options) -> Vec<usize> {
        Run { states: &self.states, text, options, nested: HashMap::default(), steps: 0, interrupted: false }
            .ends(0, start)
    }
}

struct Run<'a> {
    states: &'a [State],
    text: &'a [u8],
    options: Options,
    /// The ends of negations within negations, by state and start, without which depth would multiply the work.
    nested: HashMap<(usize, usize), Vec<usize>>,
    steps: usize,
    interrupted: bool,
}

impl Run<'_> {
    fn is_interrupted(&mut self) -> bool {
        self.steps += 1;
        self.interrupted |= self.steps.is_multiple_of(64) && interrupt::requested();
        self.interrupted
    }

    fn ends(&mut self, first: usize, start: usize) -> Vec<usize> {
        let (states, text, options) = (self.states, self.text, self.options);
        let mut ends = Vec::new();
        // Positions are taken in order, so one mark for each state finds every repeat.
        let mut seen_at = vec![usize::MAX; states.len()];
        let mut queue = BinaryHeap::from([Reverse((start, first))]);
        let mut queued_by_negation = foldhash::HashSet::default();
        while let Some(Reverse((at, state))) = queue.pop() {
            if self.is_interrupted() {
                return Vec::new();
            }
            if std::mem::replace(&mut seen_at[state], at) == at {
                continue;
            }
            match &states[state] {
                State::Accept => ends.push(at),
                State::One(atom) => queue.extend(atom.match_at(text, at, options).map(|end| Reverse((end, state + 1)))),
                State::Fork(targets) => queue.extend(targets.iter().map(|&target| Reverse((at, target)))),
                State::Star | State::Not(_) if is_hidden(text, at, options) => {}
                State::Star => {
                    queue.push(Reverse((at, state + 1)));
                    if is_wild(text, at, options) {
                        queue.push(Reverse((at + options.decode(&text[at..]).1, state)));
                    }
                }
                State::Not(next) => {
                    let excluded = if first == 0 { self.ends(state + 1, at) } else { self.nested_ends(state + 1, at) };
                    for end in options.boundaries(text, at) {
                        if excluded.binary_search(&end).is_err() && queued_by_negation.insert((end, *next)) {
                            queue.push(Reverse((end, *next)));
                        }
                        if !is_wild(text, end, options) {
                            break;
                        }
                    }
                }
            }
        }
        ends
    }

    fn nested_ends(&mut self, first: usize, start: usize) -> Vec<usize> {
        if let Some(known) = self.nested.get(&(first, start)) {
            return known.clone();
        }
        let ends = self.ends(first, start);
        self.nested.insert((first, start), ends.clone());
        ends
    }
}
