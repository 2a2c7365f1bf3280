//! A flow graph, with what is known about it.

use std::cell::OnceCell;

use super::facts::{Fact, Facts};
use super::flow::{At, Flow, Step, Var};
use super::liveness::Liveness;

pub struct Plan {
    pub flow: Flow,
    pub liveness: Liveness,
    pub facts: Facts,
    saved: Vec<OnceCell<Vec<Var>>>,
}

impl Plan {
    pub fn new(flow: Flow, liveness: Liveness, facts: Facts) -> Plan {
        Plan { saved: vec![OnceCell::new(); flow.points.len()], flow, liveness, facts }
    }

    /// What `var` may be at a point. Nothing, if it is dead there.
    pub fn fact(&self, at: At, var: Var) -> Fact {
        self.facts.get(&self.liveness, at, var).unwrap_or_default()
    }

    /// Whether the step at `at` may have to wait for a value, with only its saved variables.
    pub fn waits(&self, at: At) -> bool {
        match &self.flow[at].step {
            Step::Eval(cases) => {
                !cases.alts.is_empty() || self.fact(at, cases.binder).may_be(Fact::THUNK)
            }
            step => matches!(step, Step::Call { .. }),
        }
    }

    /// The variables that the step at `at` keeps in the bottom registers while it waits.
    pub fn saved(&self, at: At) -> impl ExactSizeIterator<Item = Var> {
        let across = || self.liveness.across(&self.flow[at].step).iter().map(|it| it.var).collect();
        self.saved[at.0 as usize].get_or_init(across).iter().copied()
    }
}
