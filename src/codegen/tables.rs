//! The tables of alternatives by which a value chooses the next template.

use super::facts::Fact;
use super::flow::{At, Cases, Var};
use super::plan::Plan;
use crate::ir::{Con, Constructors};
use crate::machine::{Continuation, Expect};

/// Where a template starts, which says where it finds its variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Start {
    /// At this point, with its live variables in their slots.
    At(At),
    /// On one way out of a step that waits for a value, fills a node or applies a function.
    Way(At, usize),
    /// With the value of a step whose alternatives are yet to be tested.
    Tests(At),
}

impl Start {
    pub fn at(self) -> At {
        let (Start::At(at) | Start::Way(at, _) | Start::Tests(at)) = self;
        at
    }
}

/// Steps that wait for a value, each inside a call that the one before it made.
///
/// Where it pays, they share one frame and get a table of their own. That inlines the calls, loops
/// and all: no cycle is spent on pushing their frames or on returning to them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context {
    pub steps: Vec<At>,
    /// Where each variable is that those steps save.
    pub saved: Vec<Saved>,
    /// If the innermost call is not waiting, the point where it goes on.
    pub running: Option<At>,
    /// Those of its variables that are found in the saved registers.
    pub aliases: Vec<(Var, u8)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Saved {
    Register(u8),
    /// Nowhere yet: it is the value that the step at this depth waits for.
    Awaited(usize),
}

impl Context {
    pub fn of(plan: &Plan, at: At) -> Context {
        let saved = (0..plan.saved(at).len() as u8).map(Saved::Register).collect();
        Context { steps: vec![at], saved, ..Context::default() }
    }

    /// The steps whose frames have yet to be pushed, once this context has been reached.
    pub fn pending(&self) -> &[At] {
        &self.steps[..self.steps.len().saturating_sub(usize::from(self.running.is_none()))]
    }

    pub fn last(&self) -> At {
        *self.steps.last().expect("a context has a step")
    }
}

/// What waits for the value of the step at `at`.
pub fn continuation(plan: &Plan, constructors: &Constructors, at: At) -> Continuation {
    let cases = plan.flow[at].step.cases().expect("the step waits for a value");
    let keep = cases.ways().any(|(next, _)| plan.fact(next, cases.binder).may_be(Fact::DATA));
    let any = Continuation { table: at.0, keep, ..Continuation::default() };
    let Some(first) = cases.alts.first().filter(|alt| alt.con != Con::LINK && !cases.tested) else {
        return any;
    };
    let family = constructors.family_of(first.con);
    let is_complete = cases.default.is_some() || cases.alts.len() == family.members.len();
    let tag = |con: Con| constructors[con].tag;
    let covered: Vec<_> = match is_complete {
        true => family.members.iter().copied().map(tag).collect(),
        false => cases.alts.iter().map(|alt| tag(alt.con)).collect(),
    };
    let differing = covered.iter().fold(0, |bits, tag| bits | tag ^ covered[0]);
    let bits = u32::BITS - differing.leading_zeros();
    let expect = if is_complete && !family.open { Expect::Family } else { Expect::Open };
    Continuation { bits: bits as u8, expect, family: covered[0] >> bits << bits, ..any }
}

/// The way for each constructor that can choose from the table, if it has one.
pub fn entries(
    cases: &Cases,
    then: Continuation,
    constructors: &Constructors,
) -> Vec<Option<usize>> {
    let members = &constructors.family_of(cases.alts[0].con).members;
    let within = |&&con: &&Con| constructors[con].tag >> then.bits == then.family >> then.bits;
    let way = |&con: &Con| {
        let alt = cases.alts.iter().position(|alt| alt.con == con);
        alt.or(cases.default.map(|_| cases.alts.len()))
    };
    members.iter().filter(within).map(way).collect()
}
