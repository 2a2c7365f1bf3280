//! How likely each way out of a step is: from the shape of the code, and from trial runs.

use rustc_hash::FxHashMap;

use super::facts::Fact;
use super::flow::{At, Step};
use super::plan::Plan;
use super::tables::Start;
use crate::machine::Op;

/// How many observations are needed to outweigh a more general estimate.
const CONFIDENCE: f32 = 2.0;

/// What one run of a template shows about a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Reached(At),
    /// The comparison went this way.
    Branched(At, usize),
    /// The case took this alternative.
    Chose(At, usize),
    /// The atom to evaluate was no thunk.
    Known(At),
    /// The machine evaluated the atom, and counted whether it was a thunk.
    Evaluated(At),
    /// Some atom was a thunk. If the one that the machine evaluated was not, this one may have been.
    Suspected(At),
}

impl Event {
    fn at(self) -> At {
        use Event::*;
        let (Reached(at)
        | Branched(at, _)
        | Chose(at, _)
        | Known(at)
        | Evaluated(at)
        | Suspected(at)) = self;
        at
    }
}

/// The counts for one step.
#[derive(Clone, Default)]
struct Tally {
    visits: f32,
    /// How often it went each way.
    ways: Vec<f32>,
    /// How often the atom to evaluate was a thunk, and how often not.
    readiness: [f32; 2],
}

impl Tally {
    fn note(&mut self, event: Event, runs: f32, thunks: f32) {
        match event {
            Event::Reached(_) => self.visits += runs,
            Event::Branched(_, way) | Event::Chose(_, way) => {
                self.ways.resize(self.ways.len().max(way + 1), 0.0);
                self.ways[way] += runs;
            }
            Event::Suspected(_) => self.readiness[0] += runs - thunks,
            Event::Known(_) => self.readiness[1] += runs,
            Event::Evaluated(_) => {
                self.readiness[0] += thunks;
                self.readiness[1] += runs - thunks;
            }
        }
    }
}

/// The share of `counts` that is the `n`th's, or `expected` while they are few.
fn share(counts: &[f32], n: usize, expected: f32) -> f32 {
    (counts.get(n).unwrap_or(&0.0) + CONFIDENCE * expected)
        / (counts.iter().sum::<f32>() + CONFIDENCE)
}

pub struct Odds {
    /// From the shape of the code.
    guessed: Vec<Tally>,
    seen: Vec<Tally>,
    /// What was seen by the templates that start in one place.
    seen_from: FxHashMap<(Start, At), Tally>,
    cold: Vec<bool>,
    cycles: f32,
}

impl Odds {
    pub fn guess(plan: &Plan) -> Odds {
        let mut cold = vec![false; plan.flow.points.len()];
        let mut guess = |at: At| {
            let step = &plan.flow[at].step;
            for edge in step.edges() {
                cold[edge.to.0 as usize] =
                    cold[at.0 as usize] || Some(edge.to) == step.way_for_data();
            }
            let weights = weights(plan, step);
            let ways = weights.iter().map(|weight| weight / weights.iter().sum::<f32>()).collect();
            let ready = readiness(plan, at);
            Tally { visits: 0.0, ways, readiness: [1.0 - ready, ready] }
        };
        let guessed = plan.flow.all().map(&mut guess).collect();
        let seen = vec![Tally::default(); cold.len()];
        Odds { guessed, seen, seen_from: FxHashMap::default(), cold, cycles: 0.0 }
    }

    /// Takes note of a template that ran `runs` times, `thunks` of them to evaluate a thunk.
    pub fn observe(&mut self, start: Start, events: &[Event], runs: u64, thunks: u64) {
        let (runs, thunks) = (runs as f32, thunks as f32);
        self.cycles += runs;
        for &event in events.iter().filter(|_| runs > 0.0) {
            self.seen[event.at().0 as usize].note(event, runs, thunks);
            // A table does not say where its value came from, so cases are counted only overall.
            if !matches!(event, Event::Reached(_) | Event::Chose(..)) {
                self.seen_from.entry((start, event.at())).or_default().note(event, runs, thunks);
            }
        }
    }

    /// How many templates have been seen to run.
    pub fn cycles(&self) -> f32 {
        self.cycles
    }

    /// How often the trial runs reached a point.
    pub fn visits(&self, at: At) -> f32 {
        self.seen[at.0 as usize].visits
    }

    /// The chance of one way out of a step.
    pub fn way(&self, at: At, way: usize) -> f32 {
        let guessed = self.guessed[at.0 as usize].ways[way];
        share(&self.seen[at.0 as usize].ways, way, guessed)
    }

    /// The same, in a template that begins at `start`.
    pub fn way_from(&self, start: Start, at: At, way: usize) -> f32 {
        let overall = self.way(at, way);
        self.seen_from.get(&(start, at)).map_or(overall, |seen| share(&seen.ways, way, overall))
    }

    /// The chance that the atom which this step evaluates is no thunk.
    pub fn ready(&self, start: Start, at: At) -> f32 {
        let guessed = self.guessed[at.0 as usize].readiness[1];
        let overall = share(&self.seen[at.0 as usize].readiness, 1, guessed);
        self.seen_from.get(&(start, at)).map_or(overall, |seen| share(&seen.readiness, 1, overall))
    }

    /// Whether this point is reached only to compare data.
    pub fn is_cold(&self, at: At) -> bool {
        self.cold[at.0 as usize]
    }
}

fn weights(plan: &Plan, step: &Step) -> Vec<f32> {
    match step {
        Step::Branch { op, ways, .. } => {
            let bias = match op {
                Op::Eq => [3.0, 1.0],
                Op::Ne => [1.0, 3.0],
                _ => [1.0, 1.0],
            };
            ways.iter().zip(bias).map(|(&way, bias)| bias * promise(plan, way)).collect()
        }
        Step::Eval(cases) | Step::Call { cases, .. } => {
            let bias = |fields: &[_]| if fields.is_empty() { 1.0 } else { 3.0 };
            cases.ways().map(|(way, fields)| bias(fields) * promise(plan, way)).collect()
        }
        _ => Vec::new(),
    }
}

/// A way that has more to do, and more to do it with, is likelier than a base case.
fn promise(plan: &Plan, way: At) -> f32 {
    match plan.flow[way].step {
        Step::Fail(_) => 0.001,
        _ => 1.0 + plan.liveness.at(way).len() as f32,
    }
}

/// A number is usually there already, if it ever is. Data is usually a thunk.
fn readiness(plan: &Plan, at: At) -> f32 {
    match &plan.flow[at].step {
        Step::Eval(cases) if cases.alts.is_empty() => {
            let fact = plan.fact(at, cases.binder);
            if fact.may_be(Fact::READY) && fact.may_be(Fact::NUMBER) { 0.7 } else { 0.1 }
        }
        _ => 0.3,
    }
}
