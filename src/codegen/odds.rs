//! How likely each way out of a step is: from the shape of the code, and from a profile.

use super::facts::Fact;
use super::flow::{At, Step};
use super::plan::Plan;
use crate::machine::Op;

/// How many observations a guess is worth.
const CONFIDENCE: f32 = 1.0;

/// What one run of a template shows about a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Reached(At),
    /// It left by this way.
    Took(At, usize),
    /// It evaluated an atom that might have been a thunk.
    Evaluated(At),
}

#[derive(Clone, Default)]
struct Tally {
    visits: f32,
    ways: Vec<f32>,
    /// How often the atom to evaluate was a thunk, and how often not.
    readiness: [f32; 2],
    cold: bool,
}

#[derive(Clone)]
pub struct Odds {
    tallies: Vec<Tally>,
    cycles: f32,
}

impl Odds {
    pub fn guess(plan: &Plan) -> Odds {
        let mut tallies = vec![Tally::default(); plan.flow.points.len()];
        for at in plan.flow.all() {
            let step = &plan.flow[at].step;
            let cold = tallies[at.0 as usize].cold;
            let data = if let Step::Branch { data, .. } = step { *data } else { None };
            for edge in step.edges() {
                tallies[edge.to.0 as usize].cold = cold || Some(edge.to) == data;
            }
            let weights = weights(plan, step);
            let total: f32 = weights.iter().sum();
            let ready = readiness(plan, at);
            tallies[at.0 as usize] = Tally {
                visits: 0.0,
                ways: weights.iter().map(|weight| CONFIDENCE * weight / total).collect(),
                readiness: [CONFIDENCE * (1.0 - ready), CONFIDENCE * ready],
                cold,
            };
        }
        Odds { tallies, cycles: 0.0 }
    }

    /// Takes note of a template that ran `runs` times, `thunks` of them to evaluate a thunk.
    pub fn observe(&mut self, events: &[Event], runs: u64, thunks: u64) {
        self.cycles += runs as f32;
        events.iter().for_each(|&event| self.tally(event, runs, thunks));
    }

    /// How many templates have been seen to run.
    pub fn cycles(&self) -> f32 {
        self.cycles
    }

    fn tally(&mut self, event: Event, runs: u64, thunks: u64) {
        match event {
            Event::Reached(at) => self.tallies[at.0 as usize].visits += runs as f32,
            Event::Took(at, way) => self.tallies[at.0 as usize].ways[way] += runs as f32,
            Event::Evaluated(at) => {
                let [waited, ready] = &mut self.tallies[at.0 as usize].readiness;
                *waited += thunks as f32;
                *ready += (runs - thunks) as f32;
            }
        }
    }

    pub fn way(&self, at: At, way: usize) -> f32 {
        let ways = &self.tallies[at.0 as usize].ways;
        ways[way] / ways.iter().sum::<f32>()
    }

    /// The chance that the atom which this step evaluates is no thunk.
    pub fn ready(&self, at: At) -> f32 {
        let [waited, ready] = self.tallies[at.0 as usize].readiness;
        ready / (waited + ready)
    }

    pub fn visits(&self, at: At) -> f32 {
        self.tallies[at.0 as usize].visits
    }

    /// Whether this point is reached only to compare data.
    pub fn is_cold(&self, at: At) -> bool {
        self.tallies[at.0 as usize].cold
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
