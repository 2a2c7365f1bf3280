//! Fills one template, by running steps symbolically for as long as the template can hold them.
//!
//! A trace starts from what is in the registers and in hand. It follows jumps, calls and returns,
//! and at a fork it takes the likeliest way and tests that it was right. Nodes and lazy operations
//! are only noted, and take room only if they are still wanted at the end. Where the trace can go
//! no further, it backs up to the last step at which it can end with a jump.

mod arithmetic;
mod assemble;
mod calls;
mod endings;
mod forks;
mod given;
mod steps;

pub use given::{Exits, Given};

use super::budget::Effort;
use super::draft::Draft;
use super::facts::Fact;
use super::flow::{Arg, At, Head, Step, Var};
use super::odds::{Event, Odds};
use super::plan::Plan;
use super::tables::{Context, Saved, Start};
use crate::ir::{Con, Program, Site};
use crate::machine::{ALLOCS, ALUS, Atom, Config, FIELDS, Mode, Op, REGISTERS, Source, VALUE};

/// The most steps in a trace.
const LONGEST: u32 = 48;
/// The most calls that can share a frame.
const MOST_FRAMES: usize = 4;
/// The most nodes that a trace notes. Some may turn out not to be needed.
const MOST_NODES: usize = ALLOCS + 6;

/// The place of the `n`th live variable: the fields, then the registers from the top. So a thunk
/// is just code and its variables, and a call has the bottom registers to save.
fn slot(n: usize) -> Source {
    match n.checked_sub(FIELDS) {
        None => Source::Field(n as u8),
        Some(n) => Source::Register((REGISTERS - 1 - n) as u8),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Value {
    /// A register or a field, as the template finds it.
    Input(Source),
    Literal(Atom),
    /// An index into [`Trace::nodes`].
    Node(usize),
    /// An index into [`Trace::operations`].
    Result(usize),
    /// The value that the frame at this depth waits for. Only an outer frame holds one.
    Awaited(usize),
}

impl Value {
    const ZERO: Value = Value::Literal(Atom::ZERO);
    /// The value that a continuation has been given.
    const GIVEN: Value = Value::Input(Source::Register(VALUE as u8));

    /// Whether it is made by this template, too late to be an operand or to be fetched.
    fn is_late(self) -> bool {
        matches!(self, Value::Node(_) | Value::Result(_))
    }
}

#[derive(Clone, Copy, Debug)]
struct Node {
    head: Head,
    fields: [Value; FIELDS],
    /// The variable that was bound to it.
    var: Option<Var>,
}

#[derive(Clone, Copy, Debug)]
struct Operation {
    op: Op,
    mode: Mode,
    operands: [Value; 2],
    site: Site,
    /// The node that a speculation falls back on.
    thunk: Option<usize>,
}

impl Operation {
    /// Whether it runs even if nothing wants its result.
    fn is_demanded(&self) -> bool {
        matches!(self.mode, Mode::Strict | Mode::Test)
    }
}

/// A call whose frame has not been pushed, and need not be if the callee returns in time.
#[derive(Clone, Debug)]
struct Frame {
    at: At,
    saved: Vec<(Var, Value)>,
}

/// What is known of [`Value::GIVEN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hand {
    Nothing,
    /// Its fields are in hand.
    Fields,
    /// Its fields are in hand, and it is this constructor.
    Con(Con),
}

/// What the steps so far have done.
#[derive(Clone, Debug)]
struct Trace {
    scope: Vec<(Var, Value)>,
    /// The outermost comes first.
    frames: Vec<Frame>,
    nodes: Vec<Node>,
    operations: Vec<Operation>,
    /// What each input is, if the template takes effect.
    facts: given::Inputs,
    hand: Hand,
    /// The inputs that were taken to be evaluated. Some operation must check each.
    assumed: Vec<(Value, Site)>,
    /// The steps whose operands may not be ready, and the chance of that.
    doubts: Vec<(At, f32)>,
    path: given::Path,
    events: Vec<Event>,
    /// In steps.
    length: u32,
    /// Whether it has left the block in which it began.
    crossed: bool,
    /// Whether ending here would waste a guess.
    must_go_on: bool,
    /// Whether it must end here.
    must_end: bool,
}

impl Trace {
    fn value(&self, arg: Arg) -> Value {
        match arg {
            Arg::Literal(atom) => Value::Literal(atom),
            Arg::Var(var) => {
                self.scope.iter().rfind(|(bound, _)| *bound == var).expect("it is live").1
            }
        }
    }

    fn bind(&mut self, var: Var, value: Value) {
        self.scope.push((var, value));
    }

    fn fact(&self, value: Value) -> Fact {
        match value {
            Value::Input(source) => self.facts[source.index()],
            Value::Literal(atom) => Fact::of_literal(atom),
            Value::Node(n) if self.nodes[n].head.thunk().is_some() => Fact::ANY - Fact::READY,
            Value::Node(_) => Fact::DATA.ready(),
            Value::Awaited(_) => Fact::EVALUATED,
            Value::Result(n) => {
                let result = Fact::of_result(self.operations[n].op).ready();
                match self.operations[n].mode {
                    Mode::Strict | Mode::Test => result,
                    Mode::Lazy => result | Fact::POISON,
                    Mode::Speculate => result | Fact::POISON | Fact::THUNK,
                }
            }
        }
    }

    fn has_in_hand(&self, value: Value) -> bool {
        value == Value::GIVEN && self.hand != Hand::Nothing
    }

    /// Learns that `value` is at most `fact`.
    fn narrow(&mut self, value: Value, fact: Fact) {
        if let Value::Input(source) = value {
            self.facts[source.index()] = self.facts[source.index()] & fact;
        }
    }

    fn operate(&mut self, op: Op, mode: Mode, operands: [Value; 2], site: Site) -> Value {
        self.operations.push(Operation { op, mode, operands, site, thunk: None });
        Value::Result(self.operations.len() - 1)
    }

    fn allocate(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value::Node(self.nodes.len() - 1)
    }

    /// Changes what the frames have saved.
    fn substitute(&mut self, old: Value, new: Value) {
        let saved = self.frames.iter_mut().flat_map(|frame| &mut frame.saved);
        saved.filter(|(_, value)| *value == old).for_each(|(_, value)| *value = new);
    }

    fn is_hopeless(&self) -> bool {
        self.length > LONGEST
            || self.nodes.len() > MOST_NODES
            || self.operations.iter().filter(|operation| operation.is_demanded()).count() > ALUS
    }
}

/// What a trace comes to.
pub struct Filled {
    pub draft: Box<Draft>,
    pub exits: Exits,
    /// The context that it leads to and the chance of that, if the draft lacks that code's label.
    pub context: Option<(Context, f32)>,
}

pub struct Tracer<'a> {
    pub program: &'a Program,
    pub config: &'a Config,
    pub plan: &'a Plan,
    pub odds: &'a Odds,
    pub effort: Effort,
    pub start: Start,
    pub given: &'a Given,
    /// What is in the registers, at a start that has waited for a value.
    pub context: &'a Context,
    /// Whether a context deserves code of its own, if this template has this chance of leading to it.
    pub deserves: &'a dyn Fn(&Context, f32) -> bool,
}

impl Tracer<'_> {
    pub fn fill(&self) -> Filled {
        let mut trace = Trace {
            scope: Vec::new(),
            frames: Vec::new(),
            nodes: Vec::new(),
            operations: Vec::new(),
            facts: self.given.facts,
            hand: Hand::Nothing,
            assumed: Vec::new(),
            doubts: Vec::new(),
            path: given::Path::default(),
            events: Vec::new(),
            length: 0,
            crossed: false,
            must_go_on: false,
            must_end: false,
        };
        let to = match self.start {
            Start::At(at) => {
                self.find_in_slots(&mut trace, at);
                self.resume(&mut trace);
                at
            }
            Start::Way(at, way) => self.arrive(&mut trace, at, way),
            Start::Tests(at) => {
                self.resume(&mut trace);
                trace.narrow(Value::GIVEN, Fact::EVALUATED);
                (trace.hand, trace.length) = (Hand::Fields, 1);
                at
            }
        };
        let live = self.plan.liveness.vars(to).filter_map(|var| {
            match trace.scope.iter().rfind(|(bound, _)| *bound == var)? {
                (_, Value::Input(source)) => Some((*source, var)),
                _ => None,
            }
        });
        let live = live.collect();
        let filled = match self.start {
            Start::Tests(at) => self.examine(trace, at, at, Value::GIVEN),
            _ => self.run(trace, to),
        };
        let mut filled = filled.expect("after spilling, any one step fits a template");
        (filled.draft.scope.live, filled.draft.scope.saved) = (live, self.saved());
        filled
    }

    /// The variables that the context's steps keep in registers.
    fn saved(&self) -> Vec<(Source, Var)> {
        let vars = self.context.steps.iter().flat_map(|&at| self.plan.saved(at));
        let register = |(var, saved): (Var, &Saved)| match *saved {
            Saved::Register(n) => Some((Source::Register(n), var)),
            Saved::Awaited(_) => None,
        };
        vars.zip(&self.context.saved).filter_map(register).collect()
    }

    fn find_in_slots(&self, trace: &mut Trace, at: At) {
        let vars = self.plan.liveness.vars(at).enumerate();
        trace.scope.extend(vars.map(|(n, var)| (var, Value::Input(slot(n)))));
    }

    /// Finds what each step of the context has saved.
    fn resume(&self, trace: &mut Trace) {
        let mut values = self.context.saved.iter().map(|&saved| match saved {
            Saved::Register(n) => Value::Input(Source::Register(n)),
            Saved::Awaited(depth) => Value::Awaited(depth),
        });
        let frame = |&at: &At| Frame { at, saved: self.plan.saved(at).zip(&mut values).collect() };
        trace.frames = self.context.steps.iter().map(frame).collect();
        let resumed = trace.frames.split_off(self.context.pending().len());
        trace.scope.extend(resumed.into_iter().flat_map(|frame| frame.saved));
        let aliases = self.context.aliases.iter();
        trace.scope.extend(aliases.map(|&(var, n)| (var, Value::Input(Source::Register(n)))));
    }

    /// Binds the variables of one way out of a step, and gives the point that it leads to.
    fn arrive(&self, trace: &mut Trace, at: At, way: usize) -> At {
        match &self.plan.flow[at].step {
            Step::Entries(entries) => {
                self.find_in_slots(trace, at);
                let registers = (0..).map(|n| Value::Input(Source::Register(n)));
                trace.scope.extend(entries[way].0.iter().copied().zip(registers));
                entries[way].1
            }
            Step::Fill { var, next, .. } => {
                self.resume(trace);
                trace.bind(*var, Value::GIVEN);
                *next
            }
            step => {
                let cases = step.cases().expect("no other step has a table");
                self.resume(trace);
                trace.events.push(Event::Chose(at, way));
                trace.hand = Hand::Fields;
                self.take(trace, cases, way, Value::GIVEN)
            }
        }
    }

    /// Goes on from `at` if that can be made to fit, and otherwise ends the template there.
    fn run(&self, mut trace: Trace, mut at: At) -> Option<Filled> {
        if trace.is_hopeless() {
            return None;
        }
        while let Some(next) = self.plan.liveness.bypass(&self.plan.flow[at].step) {
            at = next;
        }
        let scope: Vec<_> =
            self.plan.liveness.vars(at).map(|var| (var, trace.value(Arg::Var(var)))).collect();
        for (&(_, value), &fact) in scope.iter().zip(self.plan.facts.at(at)) {
            trace.narrow(value, fact);
        }
        trace.scope = scope;
        if trace.must_end {
            return self.jump(&trace, at);
        }
        let may_end = (trace.length > 0 || !trace.frames.is_empty()) && !trace.must_go_on;
        let before = may_end.then(|| trace.clone());
        (trace.length, trace.must_go_on) = (trace.length + 1, false);
        trace.events.push(Event::Reached(at));
        self.step(trace, at).or_else(|| self.jump(&before?, at))
    }
}
