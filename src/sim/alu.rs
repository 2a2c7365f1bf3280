//! The operations that take no cycle of their own.

use crate::machine::{Alu, Atom, Config, Fault, FaultKind, Kind, Op, Overflow};

/// Whether the operands are what the operation works on.
#[inline]
pub(super) fn ready(op: Op, left: Atom, right: Atom) -> bool {
    match op {
        Op::Is | Op::IsNot => left.has_tag() && right.has_tag(),
        Op::Evaluated | Op::Tag => !left.is_thunk() && left.kind != Kind::Poison,
        _ => left.is_number() && right.is_number(),
    }
}

/// The fault that unready operands stand for: their own, or else a type error `here`.
pub(super) fn blame(left: Atom, right: Atom, here: impl Fn(FaultKind) -> Fault) -> Fault {
    left.fault().or(right.fault()).unwrap_or(here(FaultKind::TypeError))
}

#[inline]
pub(super) fn holds(op: Op, left: Atom, right: Atom) -> bool {
    match op {
        Op::Eq => left.value == right.value,
        Op::Ne => left.value != right.value,
        Op::Lt => left.value < right.value,
        Op::Ge => left.value >= right.value,
        Op::Is => left.hint() == right.hint(),
        Op::IsNot => left.hint() != right.hint(),
        _ => true,
    }
}

/// The result on ready operands.
#[inline]
pub(super) fn compute(
    alu: &Alu,
    left: Atom,
    right: Atom,
    config: &Config,
) -> Result<Atom, FaultKind> {
    match alu.op {
        Op::Add => fit(left.value as i128 + right.value as i128, config),
        Op::Sub => fit(left.value as i128 - right.value as i128, config),
        op => Ok(Atom::con(holds(op, left, right) as u32)),
    }
}

/// An exact result as an integer of the core.
#[inline]
pub(super) fn fit(exact: i128, config: &Config) -> Result<Atom, FaultKind> {
    let wrapped = config.wrap(exact as i64);
    if wrapped as i128 != exact && config.overflow == Overflow::Trap {
        return Err(FaultKind::Overflow);
    }
    Ok(Atom::int(wrapped))
}
