//! When to push the frames of the calls that a trace is inside. See [`Context`].

use super::endings::Ending;
use super::forks::USUALLY;
use super::{MOST_FRAMES, Trace, Tracer, Value};
use crate::codegen::flow::{At, Edge, Step};
use crate::codegen::spill::SLOTS;
use crate::codegen::tables::{Context, Saved, continuation};
use crate::machine::{Continuation, SAVED, Transfer};

/// How many steps are looked at to tell whether a callee will return without a frame.
const LOOKAHEAD: usize = 64;

impl Tracer<'_> {
    /// An ending that goes on at `to`, inside the trace's calls.
    pub(super) fn call(&self, trace: &Trace, to: At) -> Option<Ending> {
        let call = self.waiting(trace, SLOTS - trace.scope.len(), |then, saved| {
            Transfer::Call { to: to.0, then, saved, boxed: then.keep }
        })?;
        // The push is free now and may not be later, but without it the return is free too.
        let (mut context, saved) = context(trace);
        let alias = |&(var, value): &(_, Value)| {
            Some((var, saved.iter().position(|&it| it == value)? as u8))
        };
        context.aliases = trace.scope.iter().filter_map(alias).collect();
        context.running = Some(to);
        let room = (SAVED + context.aliases.len()).saturating_sub(saved.len());
        let is_carried = trace.length > 0
            && (self.deserves)(&context, trace.path.chance)
            && self.will_return(to, room, trace.frames.len());
        Some(match is_carried {
            true => Ending { transfer: Transfer::Jump(0), context: Some(context), ..call },
            false => call,
        })
    }

    /// Whether the code at `from` is likelier to return than to need more than `room` to wait in.
    fn will_return(&self, from: At, room: usize, depth: usize) -> bool {
        let (mut seen, mut balance) = (vec![from], 0.0);
        for next in 0..LOOKAHEAD {
            let Some(&at) = seen.get(next) else { return balance > 0.0 };
            let step = &self.plan.flow[at].step;
            let mut ways: Vec<_> = step.edges().iter().map(|edge| edge.to).collect();
            match step {
                Step::Enter(_) => balance += self.odds.visits(at),
                Step::Goto { block, .. } => ways.push(self.plan.flow[*block].entry),
                Step::Eval(cases)
                    if cases.alts.is_empty() && self.odds.ready(self.start, at) >= USUALLY => {}
                Step::Eval(_) if !self.plan.waits(at) || self.plan.saved(at).len() <= room => {}
                Step::Call { .. } if self.plan.saved(at).len() <= room && depth < MOST_FRAMES => {}
                Step::Eval(_) | Step::Call { .. } | Step::Apply { .. } | Step::Fill { .. } => {
                    balance -= self.odds.visits(at);
                    continue;
                }
                _ => {}
            }
            ways.retain(|&way| self.odds.visits(way) > 0.0 && !seen.contains(&way));
            seen.extend(ways);
        }
        false
    }

    /// An ending that keeps, in at most `room` registers, what all the trace's frames have saved.
    pub(super) fn waiting(
        &self,
        trace: &Trace,
        room: usize,
        transfer: impl FnOnce(Continuation, u8) -> Transfer,
    ) -> Option<Ending> {
        let is_alone = trace.frames.len() == 1;
        let (context, saved) = context(trace);
        if saved.len() > room.min(SAVED) || !(is_alone || self.may_share(&context, trace)) {
            return None;
        }
        let mut then = continuation(self.plan, &self.program.constructors, context.last());
        then.keep |= context.saved.contains(&Saved::Awaited(context.steps.len() - 1));
        let ending = Ending::new(context.last(), transfer(then, saved.len() as u8), saved);
        Some(Ending { context: (!is_alone).then_some(context), ..ending })
    }

    fn may_share(&self, context: &Context, trace: &Trace) -> bool {
        // Whatever step comes next, there must be room to give up and push the outer frames.
        let mut outer = 0;
        for (depth, &at) in context.steps.iter().enumerate() {
            let saved = &context.saved[..outer];
            let distinct = (0..outer).filter(|&n| !saved[..n].contains(&saved[n])).count();
            let pushed = if depth == 1 { outer } else { distinct };
            let is_full = |edge: &Edge| pushed + self.plan.liveness.at(edge.to).len() > SLOTS;
            if pushed > SAVED || self.plan.flow[at].step.edges().iter().any(is_full) {
                return false;
            }
            outer += self.plan.saved(at).len();
        }
        let is_giving_up = self.context.pending() == context.steps;
        is_giving_up || (self.deserves)(context, trace.path.chance)
    }
}

/// The context of a trace's frames, and the values for its registers.
fn context(trace: &Trace) -> (Context, Vec<Value>) {
    let mut context = Context::default();
    let mut saved = Vec::new();
    for frame in &trace.frames {
        context.steps.push(frame.at);
        for &(_, value) in &frame.saved {
            if let Value::Awaited(depth) = value {
                context.saved.push(Saved::Awaited(depth));
                continue;
            }
            // A step on its own has one table for all traces, so it cannot count on equal values.
            let same = saved.iter().position(|&it| it == value).filter(|_| trace.frames.len() > 1);
            context.saved.push(Saved::Register(same.unwrap_or(saved.len()) as u8));
            saved.extend(same.is_none().then_some(value));
        }
    }
    (context, saved)
}
