//! Comparisons and cases: which way to go, and what must be tested to go there.

use std::array;

use super::given::Choice;
use super::{Effort, Filled, Hand, Trace, Tracer, Value};
use crate::codegen::facts::Fact;
use crate::codegen::flow::{Arg, At, Cases, Head};
use crate::codegen::odds::Event;
use crate::ir::Con;
use crate::machine::{Atom, FIELDS, Kind, Mode, Op, Source};

/// The cycles that guessing a constructor must save on average.
const WORTHWHILE: f32 = 0.1;
/// A value where one was expected saves a cycle and a thunk costs two, so this much is needed.
pub(super) const USUALLY: f32 = 0.72;
/// After this many failed tests, a template makes no test that it can leave to the next.
const MOST_FAILURES: usize = 3;

/// A way that is not ruled out.
#[derive(Clone, Copy)]
struct Candidate {
    choice: Choice,
    chance: f32,
}

impl Tracer<'_> {
    /// Takes the likelier way of a comparison.
    pub(super) fn branch(
        &self,
        mut trace: Trace,
        at: At,
        op: Op,
        operands: [Arg; 2],
        ways: [At; 2],
        data: Option<At>,
    ) -> Option<Filled> {
        let operands = operands.map(|arg| trace.value(arg));
        if let Some(Value::Literal(holds)) = self.fold(op, operands) {
            return self.run(trace, ways[holds.value as usize]);
        }
        let may_be_data = !operands.iter().any(|&value| trace.fact(value).is(Fact::NUMBER));
        // A test of readiness holds for every number, and its way for data is no rarity.
        let is_readiness = op == Op::Ge && operands[0] == operands[1] && data.is_some();
        let (operands, is_negated) = self.early_comparison(&trace, op, operands)?;
        if let Some(data) = data.filter(|_| may_be_data) {
            if self.given.distrusts(at) {
                let effort = if is_readiness { self.effort } else { Effort::Plain };
                return Tracer { effort, ..*self }.run(trace, data);
            }
            trace.doubts.push((at, 0.0));
        }
        if is_readiness {
            if may_be_data {
                trace.operate(op, Mode::Test, operands, self.plan.flow[at].site);
            }
            return self.run(trace, ways[1]);
        }
        let candidates = self.candidates(&trace, at, ways.len(), true);
        let best = likeliest(candidates.iter())?;
        let is_open = candidates.len() > 1;
        if is_open && !self.may_test(&trace) {
            return None;
        } else if is_open || (data.is_some() && may_be_data) {
            let op = if (best.choice.way == 1) != is_negated { op } else { negation(op) };
            trace.operate(op, Mode::Test, operands, self.plan.flow[at].site);
        }
        self.choose(&mut trace, best.choice, is_open);
        self.run(trace, ways[best.choice.way])
    }

    /// Evaluates `value`, as the step `by` asks, for the cases of the step at `at`.
    pub(super) fn examine(&self, mut trace: Trace, by: At, at: At, value: Value) -> Option<Filled> {
        let cases = self.plan.flow[at].step.cases().expect("the step waits for a value");
        trace.demand(value);
        let fact = trace.fact(value);
        if let Value::Node(thunk) = value
            && fact.may_be(Fact::THUNK)
        {
            self.await_value(&mut trace, at, value)?;
            return self.run_thunk(trace, thunk);
        }
        if let Some(way) = self.known_way(&trace, cases, value) {
            trace.events.push(Event::Known(by));
            let next = self.take(&mut trace, cases, way, value);
            return self.run(trace, next);
        }
        if value.is_late() {
            return None;
        }
        self.guess(&trace, by, at, value).or_else(|| self.eval(trace, by, at, value))
    }

    /// The way that `value` takes, if that needs no test.
    fn known_way(&self, trace: &Trace, cases: &Cases, value: Value) -> Option<usize> {
        let constructors = &self.program.constructors;
        let Some(first) = cases.alts.first() else {
            return trace.fact(value).is(Fact::VALUES).then_some(0);
        };
        let tag = match (value, trace.hand) {
            (Value::Literal(atom), _) if atom.kind == Kind::Con => atom.hint(),
            (Value::GIVEN, Hand::Con(con)) => constructors[con].tag,
            (Value::Node(n), _) => match trace.nodes[n].head {
                Head::Con(con) => constructors[con].tag,
                _ => return None,
            },
            _ => return None,
        };
        let matches = |con: Con| constructors[con].tag == tag;
        let family = constructors.family_of(first.con);
        let by_default = cases.default.is_some() && family.members.iter().copied().any(matches);
        let alt = cases.alts.iter().position(|alt| matches(alt.con));
        alt.or(by_default.then_some(cases.alts.len()))
    }

    /// Binds the variables of one way, and gives the point that it leads to.
    pub(super) fn take(&self, trace: &mut Trace, cases: &Cases, way: usize, value: Value) -> At {
        trace.bind(cases.binder, value);
        trace.substitute(Value::Awaited(trace.frames.len()), value);
        let Some(alt) = cases.alts.get(way) else { return cases.default.expect("it is a way") };
        let fields = match value {
            Value::Node(n) => trace.nodes[n].fields,
            _ if trace.has_in_hand(value) => {
                if alt.con != Con::LINK {
                    trace.hand = Hand::Con(alt.con);
                }
                array::from_fn(|n| Value::Input(Source::Field(n as u8)))
            }
            _ => [Value::ZERO; FIELDS],
        };
        trace.scope.extend(alt.fields.iter().copied().zip(fields));
        alt.next
    }

    /// Goes on without fetching `value`, if it is likely enough that this will do.
    fn guess(&self, trace: &Trace, by: At, at: At, value: Value) -> Option<Filled> {
        let point = &self.plan.flow[at];
        let cases = point.step.cases()?;
        let fact = trace.fact(value);
        let is_doubtful = fact.may_be(Fact::THUNK);
        let ready = if is_doubtful { self.odds.ready(self.start, by) } else { 1.0 };
        let may_bet =
            self.effort == Effort::Full && !self.given.distrusts(by) && fact.may_be(Fact::READY);
        if is_doubtful && !(may_bet && ready >= USUALLY) {
            return None;
        }
        let mut trace = trace.clone();
        trace.events.push(Event::Known(by));
        if is_doubtful {
            trace.doubts.push((by, 1.0 - ready));
            trace.must_go_on = true;
        }
        if !fact.is(Fact::VALUES) {
            trace.assumed.push((value, point.site));
        }
        if cases.alts.is_empty() {
            let next = self.take(&mut trace, cases, 0, value);
            return self.run(trace, next);
        }

        let in_hand = trace.has_in_hand(value);
        let is_forced = in_hand && cases.tested && trace.length == 1;
        if cases.alts[0].con == Con::LINK || !(is_forced || self.may_test(&trace)) {
            return None;
        }
        let ways = cases.ways().count();
        let is_boolean =
            fact.evaluated().is(Fact::BOOL) && matches!(cases.alts[0].con, Con::FALSE | Con::TRUE);
        let is_complete = cases.tested || (is_boolean && ways == 2);
        let candidates = self.candidates(&trace, at, ways, is_complete);
        let alt = |candidate: &Candidate| cases.alts.get(candidate.choice.way);
        let test = |candidate: &Candidate| match (alt(candidate), &candidates[..]) {
            (_, [_]) if is_complete => Some(None),
            (Some(alt), _) => Some(Some((Op::Is, alt.con))),
            (None, [other, _]) if is_complete => Some(Some((Op::IsNot, alt(other)?.con))),
            (None, _) => None,
        };
        let needs_fields = |candidate: &Candidate| {
            alt(candidate).is_some_and(|alt| {
                alt.fields.iter().any(|&var| self.plan.liveness.has(alt.next, var))
            })
        };
        let possible =
            candidates.iter().filter(|it| test(it).is_some() && (in_hand || !needs_fields(it)));
        let best = likeliest(possible.clone())?;
        let second = likeliest(possible.filter(|it| it.choice != best.choice));
        let total: f32 = candidates.iter().map(|candidate| candidate.chance).sum();
        // Against a table, the first guess saves a cycle, the second none, and a miss costs one.
        let rest = total - best.chance;
        let missed =
            second.map(|it| rest - it.chance).filter(|&it| 2.0 * it < rest).unwrap_or(rest);
        let saving = ready * (best.chance - missed) - 2.0 * (1.0 - ready) * total;
        let is_free = is_forced || (ready == 1.0 && is_boolean);
        if !is_free && (self.effort < Effort::Full || saving <= WORTHWHILE * total) {
            return None;
        }
        if let Some((op, con)) = test(&best)? {
            let tag = Value::Literal(Atom::con(self.program.constructors[con].tag));
            trace.operate(op, Mode::Test, [value, tag], point.site);
        }
        self.choose(&mut trace, best.choice, test(&best)?.is_some());
        trace.must_go_on = !is_free;
        let next = self.take(&mut trace, cases, best.choice.way, value);
        self.run(trace, next)
    }

    /// Whether a test here is worth the templates that must follow if it fails.
    fn may_test(&self, trace: &Trace) -> bool {
        let is_first = trace.length == 1;
        let is_spent = self.given.failures >= MOST_FAILURES && trace.path.is_tested;
        is_first || !(is_spent || (trace.crossed && self.effort <= Effort::Compact))
    }

    fn candidates(&self, trace: &Trace, at: At, ways: usize, is_complete: bool) -> Vec<Candidate> {
        let candidate = |way| {
            let choice = Choice { at, length: trace.length, way, of: is_complete.then_some(ways) };
            let chance =
                self.given.chance(&trace.path, choice, self.odds.way_from(self.start, at, way))?;
            Some(Candidate { choice, chance })
        };
        (0..ways).filter_map(candidate).collect()
    }

    fn choose(&self, trace: &mut Trace, choice: Choice, is_tested: bool) {
        trace.path.choices.push(choice);
        trace.path.chance *= self.odds.way_from(self.start, choice.at, choice.way);
        trace.path.is_tested |= is_tested;
        let is_case = self.plan.flow[choice.at].step.cases().is_some();
        trace
            .events
            .push(if is_case { Event::Chose } else { Event::Branched }(choice.at, choice.way));
    }
}

impl Trace {
    /// Makes strict a lazy operation whose result turns out to be needed.
    pub(super) fn demand(&mut self, value: Value) {
        if let Value::Result(n) = value
            && self.operations[n].mode == Mode::Lazy
            && matches!(self.operations[n].op, Op::Add | Op::Sub)
        {
            self.operations[n].mode = Mode::Strict;
        }
    }
}

fn likeliest<'a>(candidates: impl Iterator<Item = &'a Candidate>) -> Option<Candidate> {
    candidates.max_by(|a, b| a.chance.total_cmp(&b.chance)).copied()
}

fn negation(op: Op) -> Op {
    match op {
        Op::Eq => Op::Ne,
        Op::Ne => Op::Eq,
        Op::Lt => Op::Ge,
        _ => Op::Lt,
    }
}
