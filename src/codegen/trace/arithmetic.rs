//! Operations. One cannot take its operand from another in the same template, so where the other
//! only adds a constant, the constant is moved.

use super::{Operation, Trace, Tracer, Value};
use crate::codegen::facts::Fact;
use crate::codegen::flow::{self, Arg, At};
use crate::ir::Site;
use crate::machine::{Atom, Mode, Op, Overflow};

impl Tracer<'_> {
    pub(super) fn compute(
        &self,
        trace: &mut Trace,
        op: Op,
        mode: Mode,
        operands: [Value; 2],
        site: Site,
    ) -> Option<Value> {
        if let Some(result) = self.fold(op, operands) {
            return Some(result);
        } else if !operands.iter().any(|value| value.is_late()) {
            return Some(trace.operate(op, mode, operands, site));
        }
        let (Value::Result(inner), second) = as_sum(op, operands)? else { return None };
        let inner = trace.operations[inner];
        let (base, first) = as_sum(inner.op, inner.operands)?;
        // The first sum's overflow must not go unnoticed.
        let is_safe = match inner.mode {
            Mode::Strict => true,
            Mode::Lazy => self.config.overflow == Overflow::Wrap,
            Mode::Test | Mode::Speculate => false,
        };
        let constant = self.integer(first.checked_add(second)?).filter(|_| is_safe)?;
        Some(trace.operate(Op::Add, mode, [base, constant], site))
    }

    /// The same comparison, on operands that are not late. It may have to be negated.
    pub(super) fn early_comparison(
        &self,
        trace: &Trace,
        op: Op,
        operands: [Value; 2],
    ) -> Option<([Value; 2], bool)> {
        if !operands.iter().any(|value| value.is_late()) {
            return Some((operands, false));
        }
        let is_order = matches!(op, Op::Lt | Op::Ge);
        if is_order && self.config.overflow == Overflow::Wrap {
            return None;
        }
        let [left, right] = operands.map(|value| match value {
            Value::Result(n) => match trace.operations[n] {
                Operation { op, mode: Mode::Strict, operands, .. } => as_sum(op, operands),
                _ => None,
            },
            Value::Node(_) => None,
            _ => Some((value, 0)),
        });
        let ((a, x), (b, y)) = (left?, right?);
        let excess = x.checked_sub(y)?;
        match (number(a), number(b), excess) {
            (_, Some(b), _) => Some(([a, self.integer(b.checked_sub(excess)?)?], false)),
            (Some(a), _, _) => Some(([self.integer(a.checked_add(excess)?)?, b], false)),
            (_, _, 0) => Some(([a, b], false)),
            // a - 1 < b unless b < a.
            (_, _, -1) if is_order => Some(([b, a], true)),
            _ => None,
        }
    }

    fn integer(&self, value: i64) -> Option<Value> {
        (self.config.wrap(value) == value).then_some(Value::Literal(Atom::int(value)))
    }

    pub(super) fn speculate(
        &self,
        trace: &mut Trace,
        at: At,
        op: Op,
        operands: [Arg; 2],
        thunk: &flow::Node,
    ) -> Option<Value> {
        let site = self.plan.flow[at].site;
        let operands = operands.map(|arg| trace.value(arg));
        let facts = operands.map(|value| trace.fact(value));
        let is_sure = facts.iter().all(|fact| fact.suits(op));
        if !is_sure && !facts.iter().all(|fact| fact.may_be(Fact::READY)) {
            return Some(trace.allocate(self.node(trace, thunk)));
        } else if is_sure {
            return self.compute(trace, op, Mode::Lazy, operands, site);
        } else if operands.iter().any(|value| value.is_late()) {
            return None;
        }
        trace.allocate(self.node(trace, thunk));
        let result = trace.operate(op, Mode::Speculate, operands, site);
        trace.operations.last_mut()?.thunk = Some(trace.nodes.len() - 1);
        Some(result)
    }

    /// The result of a quick operation on two literal numbers, unless it overflows.
    pub(super) fn fold(&self, op: Op, operands: [Value; 2]) -> Option<Value> {
        let (a, b) = (number(operands[0])?, number(operands[1])?);
        let truth = |holds| Some(Value::Literal(Atom::con(u32::from(holds))));
        match op {
            Op::Add => self.integer(a.checked_add(b)?),
            Op::Sub => self.integer(a.checked_sub(b)?),
            Op::Eq => truth(a == b),
            Op::Ne => truth(a != b),
            Op::Lt => truth(a < b),
            Op::Ge => truth(a >= b),
            _ => None,
        }
    }
}

fn number(value: Value) -> Option<i64> {
    match value {
        Value::Literal(atom) if atom.is_number() => Some(atom.value),
        _ => None,
    }
}

/// An operation as something plus a constant.
fn as_sum(op: Op, [a, b]: [Value; 2]) -> Option<(Value, i64)> {
    match (op, number(a), number(b)) {
        (Op::Add, _, Some(b)) => Some((a, b)),
        (Op::Add, Some(a), _) => Some((b, a)),
        (Op::Sub, _, Some(b)) => Some((a, b.checked_neg()?)),
        _ => None,
    }
}
