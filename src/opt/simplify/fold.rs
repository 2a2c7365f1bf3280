//! Arithmetic at compile time, exactly as the core would do it.

use crate::ir::{Con, Expr, Kind, Prim};
use crate::machine::{Config, Overflow};

/// The result of a primitive on literals, unless it would be a fault.
pub fn fold(prim: Prim, operands: &[Expr], config: &Config) -> Option<Kind> {
    let number = |operand: &Expr| match operand.kind {
        Kind::Int(value) => Some(i128::from(value)),
        Kind::Char(code) => Some(i128::from(code)),
        _ => None,
    };
    let [left, right] = operands else { return None };
    let (left, right) = (number(left)?, number(right)?);
    let truth = |holds| Some(Kind::Con(if holds { Con::TRUE } else { Con::FALSE }, Vec::new()));
    let floor = || {
        let quotient = left.checked_div(right)?;
        Some(quotient - i128::from(left % right != 0 && (left < 0) != (right < 0)))
    };
    let count = u32::try_from(right).unwrap_or(u32::MAX).min(config.int_width);
    let exact = match prim {
        Prim::Add => left + right,
        Prim::Sub => left - right,
        Prim::Mul => left * right,
        Prim::Quot => left.checked_div(right)?,
        Prim::Rem => left.checked_rem(right)?,
        Prim::Div => floor()?,
        Prim::Mod => left - floor()? * right,
        Prim::And => left & right,
        Prim::Or => left | right,
        Prim::Xor => left ^ right,
        Prim::ShiftLeft => config.wrap((left << count) as i64).into(),
        Prim::ShiftRight => left >> count,
        Prim::Eq => return truth(left == right),
        Prim::Ne => return truth(left != right),
        Prim::Lt => return truth(left < right),
        Prim::Le => return truth(left <= right),
        Prim::Gt => return truth(left > right),
        Prim::Ge => return truth(left >= right),
        Prim::Chr | Prim::Tag | Prim::Slot(_) | Prim::Load | Prim::Store => return None,
    };
    let wrapped = config.wrap(exact as i64);
    (i128::from(wrapped) == exact || config.overflow == Overflow::Wrap)
        .then_some(Kind::Int(wrapped))
}
