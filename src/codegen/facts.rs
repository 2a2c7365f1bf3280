//! What each variable may hold at each step, from the flow of values through the whole program.

use std::collections::BTreeSet;
use std::ops::{BitAnd, BitOr, Sub};

use super::flow::{Arg, At, BlockId, Cases, Flow, Head, Node, Step, Var};
use super::liveness::{Liveness, position};
use crate::ir::{Con, Constructors};
use crate::machine::{Atom, Kind, Op};

/// A set of possibilities. Those of a thunk include what it may evaluate to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fact(u8);

impl Fact {
    pub const NUMBER: Fact = Fact(1);
    pub const BOOL: Fact = Fact(2);
    /// Any other constructor without fields.
    pub const BARE: Fact = Fact(4);
    /// A constructor with fields, or a function.
    pub const DATA: Fact = Fact(8);
    pub const POISON: Fact = Fact(16);
    pub const THUNK: Fact = Fact(32);
    /// Need not be a thunk. Only a hint: the collector may replace any thunk with its value.
    pub const READY: Fact = Fact(64);

    pub const VALUES: Fact = Fact(15);
    pub const EVALUATED: Fact = Fact(Self::VALUES.0 | Self::READY.0);
    pub const ANY: Fact = Fact(127);

    pub fn may_be(self, any: Fact) -> bool {
        self.0 & any.0 != 0
    }

    /// Whether it can be nothing else.
    pub fn is(self, only: Fact) -> bool {
        !(self - Fact::READY - only).may_be(Fact::ANY)
    }

    pub fn ready(self) -> Fact {
        self | Fact::READY
    }

    pub fn evaluated(self) -> Fact {
        (self & Fact::VALUES).ready()
    }

    fn delayed(self) -> Fact {
        (self & Fact::VALUES) | Fact::THUNK | Fact::POISON
    }

    pub fn of_literal(atom: Atom) -> Fact {
        match (atom.kind, atom.hint()) {
            (Kind::Con, 0 | 1) => Fact::BOOL.ready(),
            (Kind::Con, _) => Fact::BARE.ready(),
            _ => Fact::NUMBER.ready(),
        }
    }

    fn of_con(con: Con, constructors: &Constructors) -> Fact {
        match con {
            Con::LINK => Fact::EVALUATED,
            _ if constructors[con].arity > 0 => Fact::DATA.ready(),
            _ => Fact::of_literal(Atom::con(constructors[con].tag)),
        }
    }

    pub fn of_result(op: Op) -> Fact {
        if matches!(op, Op::Eq | Op::Ne | Op::Lt | Op::Ge) { Fact::BOOL } else { Fact::NUMBER }
    }

    /// Whether `op` on this operand can do without a thunk to fall back on.
    pub fn suits(self, op: Op) -> bool {
        match Fact::of_result(op) {
            Fact::BOOL => self.is(Fact::NUMBER | Fact::POISON),
            _ => !self.may_be(Fact::THUNK),
        }
    }
}

impl BitOr for Fact {
    type Output = Fact;

    fn bitor(self, other: Fact) -> Fact {
        Fact(self.0 | other.0)
    }
}

impl BitAnd for Fact {
    type Output = Fact;

    fn bitand(self, other: Fact) -> Fact {
        Fact(self.0 & other.0)
    }
}

impl Sub for Fact {
    type Output = Fact;

    fn sub(self, other: Fact) -> Fact {
        Fact(self.0 & !other.0)
    }
}

/// For each point, a fact about each live variable. Nothing for a point that cannot be reached.
pub struct Facts(pub Vec<Option<Vec<Fact>>>);

impl Facts {
    pub fn of(flow: &Flow, liveness: &Liveness, constructors: &Constructors) -> Facts {
        let mut solver = Solver {
            flow,
            liveness,
            constructors,
            facts: Facts(vec![None; flow.points.len()]),
            results: vec![Summary::default(); flow.blocks.len()],
            fields: constructors
                .iter()
                .map(|(_, con)| vec![Summary::default(); con.arity])
                .collect(),
            work: BTreeSet::new(),
            at: flow[Flow::ROOT].entry,
        };
        solver.reach(solver.at, Vec::new());
        // Sweeps in order, so that a step is not visited once for each change to what it reads.
        while let Some(&at) = solver.work.range(solver.at..).next().or(solver.work.first()) {
            solver.work.remove(&at);
            solver.at = at;
            solver.visit();
        }
        solver.facts
    }

    pub fn at(&self, at: At) -> &[Fact] {
        self.0[at.0 as usize].as_deref().unwrap_or_default()
    }

    pub fn reaches(&self, at: At) -> bool {
        self.0[at.0 as usize].is_some()
    }

    pub fn get(&self, liveness: &Liveness, at: At, var: Var) -> Option<Fact> {
        self.at(at).get(position(liveness.at(at), var)?).copied()
    }
}

/// What a block may ever return or a field ever hold, and the steps that depend on it.
#[derive(Clone, Default)]
struct Summary {
    fact: Fact,
    readers: BTreeSet<At>,
}

impl Summary {
    fn read(&mut self, reader: At) -> Fact {
        self.readers.insert(reader);
        self.fact
    }

    fn add(&mut self, fact: Fact, work: &mut BTreeSet<At>) {
        if self.fact | fact != self.fact {
            self.fact = self.fact | fact;
            work.extend(&self.readers);
        }
    }
}

struct Solver<'a> {
    flow: &'a Flow,
    liveness: &'a Liveness,
    constructors: &'a Constructors,
    facts: Facts,
    results: Vec<Summary>,
    fields: Vec<Vec<Summary>>,
    work: BTreeSet<At>,
    at: At,
}

impl Solver<'_> {
    fn visit(&mut self) {
        let step = &self.flow[self.at].step;
        if let Some(next) = self.liveness.bypass(step) {
            return self.go(next, &[]);
        }
        if let Some((block, args)) = step.target() {
            let block = &self.flow[block];
            let passed = self.liveness.vars(block.entry).map(|var| block.actual(var, args));
            self.reach(block.entry, passed.map(|arg| self.fact(arg)).collect());
        }
        match *step {
            Step::Load { var, literal, next } => self.go(next, &[(var, Fact::of_literal(literal))]),
            Step::Alloc { var, ref node, next } | Step::Fill { var, ref node, next } => {
                self.store(node);
                let fact = self.pointer(node.head);
                self.go(next, &[(var, fact)]);
            }
            Step::Reserve { var, head, next } => {
                let fact = self.pointer(head);
                self.go(next, &[(var, fact)]);
            }
            Step::Speculate { var, op, operands, next, .. } => {
                let operands = operands.map(|arg| self.fact(arg));
                let mut fact = Fact::of_result(op) | Fact::POISON;
                if !operands.iter().all(|fact| fact.suits(op)) {
                    fact = fact.delayed();
                }
                if operands.iter().all(|fact| fact.may_be(Fact::READY)) {
                    fact = fact.ready();
                }
                self.go(next, &[(var, fact)]);
            }
            Step::Compute { var, op, operands, next } => {
                let mut bound = if op == Op::Tag { Vec::new() } else { numbers(operands) };
                bound.push((var, Fact::NUMBER.ready()));
                self.go(next, &bound);
            }
            Step::Branch { operands, ways, data, .. } => {
                ways.iter().for_each(|&way| self.go(way, &numbers(operands)));
                if !operands.iter().any(|&arg| self.fact(arg).is(Fact::NUMBER)) {
                    data.into_iter().for_each(|data| self.go(data, &[]));
                }
            }
            Step::Eval(ref cases) => self.choose(cases, self.fact(Arg::Var(cases.binder))),
            Step::Call { block, ref cases, .. } => {
                let result = self.result(block);
                self.choose(cases, result);
            }
            Step::Goto { block, .. } => {
                let result = self.result(block);
                self.give(result);
            }
            Step::Enter(arg) => self.give(self.fact(arg)),
            Step::Apply { .. } => self.give(Fact::ANY),
            Step::Entries(ref entries) => {
                for (params, to) in entries {
                    self.go(*to, &Vec::from_iter(params.iter().map(|&var| (var, Fact::ANY))));
                }
            }
            Step::Fail(_) => {}
        }
    }

    fn fact(&self, arg: Arg) -> Fact {
        match arg {
            Arg::Var(var) => self.facts.get(self.liveness, self.at, var).expect("it is live"),
            Arg::Literal(atom) => Fact::of_literal(atom),
        }
    }

    /// What `block` may evaluate to.
    fn result(&mut self, block: BlockId) -> Fact {
        self.results[block.0 as usize].read(self.at)
    }

    /// Adds to the results of the block at hand.
    fn give(&mut self, result: Fact) {
        self.results[self.flow[self.at].block.0 as usize].add(result.evaluated(), &mut self.work);
    }

    fn pointer(&mut self, head: Head) -> Fact {
        head.thunk().map_or(Fact::DATA.ready(), |block| self.result(block).delayed())
    }

    /// Adds to what the fields of a constructor may hold.
    fn store(&mut self, node: &Node) {
        let Head::Con(con) = node.head else { return };
        for (n, &arg) in node.args.iter().enumerate() {
            let fact = self.fact(arg);
            self.fields[con.0 as usize][n].add(fact, &mut self.work);
        }
    }

    fn choose(&mut self, cases: &Cases, value: Fact) {
        for alt in &cases.alts {
            let summaries = alt.fields.iter().zip(&mut self.fields[alt.con.0 as usize]);
            let mut bound: Vec<_> = summaries
                .map(|(&var, summary)| match alt.con {
                    Con::LINK => (var, Fact::ANY),
                    _ => (var, summary.read(self.at)),
                })
                .collect();
            bound.push((cases.binder, Fact::of_con(alt.con, self.constructors)));
            self.go(alt.next, &bound);
        }
        if let Some(next) = cases.default {
            self.go(next, &[(cases.binder, value.evaluated())]);
        }
    }

    /// Follows an edge along which some variables change.
    fn go(&mut self, to: At, bound: &[(Var, Fact)]) {
        // Both points list their variables in the same order.
        let mut here = self.liveness.at(self.at).iter().zip(self.facts.at(self.at));
        let fact = |var| match bound.iter().find(|(bound, _)| *bound == var) {
            Some(&(_, fact)) => fact,
            None => *here.find(|(live, _)| live.var == var).expect("it is live").1,
        };
        let facts = self.liveness.vars(to).map(fact).collect();
        self.reach(to, facts);
    }

    /// Adds to what the live variables of `to` may be.
    fn reach(&mut self, to: At, mut facts: Vec<Fact>) {
        facts.iter_mut().zip(self.facts.at(to)).for_each(|(new, &old)| *new = *new | old);
        let known = &mut self.facts.0[to.0 as usize];
        if known.as_ref() != Some(&facts) {
            *known = Some(facts);
            self.work.insert(to);
        }
    }
}

/// What an operation that has succeeded says about its operands.
fn numbers(operands: [Arg; 2]) -> Vec<(Var, Fact)> {
    operands.iter().filter_map(|arg| Some((arg.var()?, Fact::NUMBER.ready()))).collect()
}
