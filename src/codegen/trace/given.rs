//! What the templates that were cancelled have shown about the state that they left unchanged.

use super::{Trace, Value};
use crate::codegen::facts::Fact;
use crate::codegen::flow::At;
use crate::machine::{Op, Source};

/// A fact for each register and field, by [`Source::index`].
pub type Inputs = [Fact; Source::FIRST_LITERAL];

/// One way out of a fork.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Choice {
    pub at: At,
    /// The length of the trace, which tells one turn of a loop from the next.
    pub length: u32,
    pub way: usize,
    /// How many ways there are, if no value can miss them all.
    pub of: Option<usize>,
}

/// The choices that a trace has made, and their chance.
#[derive(Clone, Debug)]
pub struct Path {
    pub choices: Vec<Choice>,
    pub chance: f32,
    /// Whether any choice might be wrong.
    pub is_tested: bool,
}

impl Default for Path {
    fn default() -> Self {
        Path { choices: Vec::new(), chance: 1.0, is_tested: false }
    }
}

/// What a template may take for granted. For the first at a start, that is nothing.
#[derive(Clone, Debug)]
pub struct Given {
    pub(super) facts: Inputs,
    /// Paths that are not the one to take, and how likely each was.
    excluded: Vec<(Vec<Choice>, f32)>,
    /// Steps that are suspected of an operand that was not ready.
    distrusted: Vec<At>,
    /// The steps that it may have been instead.
    pub(super) suspects: Vec<At>,
    /// The chance that every `unready` exit on the way here is taken.
    pub chance_to_run: f32,
    /// How many tests have failed.
    pub(super) failures: usize,
}

impl Default for Given {
    fn default() -> Self {
        Given {
            facts: [Fact::ANY; _],
            excluded: Vec::new(),
            distrusted: Vec::new(),
            suspects: Vec::new(),
            chance_to_run: 1.0,
            failures: 0,
        }
    }
}

/// What is given to the templates that may run in place of one.
pub struct Exits {
    pub otherwise: Option<Box<Given>>,
    pub unready: Option<Box<Given>>,
}

impl Given {
    pub(super) fn distrusts(&self, at: At) -> bool {
        self.distrusted.contains(&at)
    }

    /// The chance that is left to a choice at the end of `path`. None if it is ruled out.
    pub(super) fn chance(&self, path: &Path, choice: Choice, odds: f32) -> Option<f32> {
        let mut chance = path.chance * odds;
        for (excluded, lost) in &self.excluded {
            match excluded.strip_prefix(&path.choices[..]) {
                Some([only]) if *only == choice => return None,
                Some([first, ..]) if *first == choice => chance -= lost,
                _ => {}
            }
        }
        Some(chance.max(0.0))
    }

    /// The exits of the template for `trace`.
    pub(super) fn exits(&self, trace: &Trace) -> Exits {
        let riskiest = trace.doubts.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        let unready = riskiest.map(|&(at, risk)| {
            let mut given = Given { chance_to_run: self.chance_to_run * risk, ..self.clone() };
            given.distrusted.push(at);
            given.suspects =
                trace.doubts.iter().map(|doubt| doubt.0).filter(|&it| it != at).collect();
            Box::new(given)
        });
        let otherwise = trace.path.is_tested.then(|| {
            let mut given = Given { failures: self.failures + 1, ..self.clone() };
            given.exclude(&trace.path);
            if unready.is_some() {
                given.note_ready(trace);
            }
            Box::new(given)
        });
        Exits { otherwise, unready }
    }

    fn exclude(&mut self, path: &Path) {
        let mut choices = path.choices.clone();
        let within = self.excluded.iter().filter(|(other, _)| other.starts_with(&choices));
        let chance = path.chance - within.map(|(_, chance)| chance).sum::<f32>();
        self.excluded.push((choices.clone(), chance));
        // A fork with no way left rules out the way that led to it.
        while let Some(last) = choices.pop() {
            let before = Path { choices: choices.clone(), ..Path::default() };
            let is_open = |way| self.chance(&before, Choice { way, ..last }, 0.0).is_some();
            if last.of.is_none_or(|ways| (0..ways).any(is_open)) {
                break;
            }
            self.excluded.push((choices.clone(), 0.0));
        }
    }

    /// A template with an exit for unready operands fails a test only if all were ready.
    fn note_ready(&mut self, trace: &Trace) {
        let mut narrow = |value, fact: Fact| {
            if let Value::Input(source) = value {
                self.facts[source.index()] = self.facts[source.index()] & fact;
            }
        };
        trace.assumed.iter().for_each(|&(value, _)| narrow(value, Fact::EVALUATED));
        for operation in trace.operations.iter().filter(|operation| operation.is_demanded()) {
            if !matches!(operation.op, Op::Is | Op::IsNot | Op::Tag) {
                operation.operands.iter().for_each(|&value| narrow(value, Fact::NUMBER.ready()));
            }
        }
    }
}
