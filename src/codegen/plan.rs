//! A flow graph, with what is known about it.

use super::facts::{Fact, Facts};
use super::flow::{At, Flow, Step, Var};
use super::liveness::Liveness;
use crate::ir::Constructors;

pub struct Plan {
    pub flow: Flow,
    pub liveness: Liveness,
    pub facts: Facts,
}

impl Plan {
    pub fn new(flow: Flow, constructors: &Constructors) -> Plan {
        let liveness = Liveness::of(&flow);
        let facts = Facts::of(&flow, &liveness, constructors);
        Plan { flow, liveness, facts }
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
    pub fn saved(&self, at: At) -> impl Iterator<Item = Var> + use<> {
        self.liveness.across(&self.flow[at].step).into_iter().map(|live| live.var)
    }
}
