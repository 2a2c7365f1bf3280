//! Arithmetic at compile time, exactly as the core would do it.

use crate::ir::build::{binary, branch, int};
use crate::ir::{Con, Expr, Kind, Prim, Program, Site};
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
    let truth = |holds| Some(Kind::Con(Con::of_bool(holds), Vec::new()));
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
        _ => return None,
    };
    let wrapped = config.wrap(exact as i64);
    (i128::from(wrapped) == exact || config.overflow == Overflow::Wrap)
        .then_some(Kind::Int(wrapped))
}

/// A quicker way to double an atom, or to divide it by a power of two.
pub fn reduce_strength(
    program: &mut Program,
    prim: Prim,
    operands: &[Expr],
    site: Site,
) -> Option<Kind> {
    let (number, by) = match (prim, operands) {
        (_, [number, Expr { kind: Kind::Int(by), .. }])
        | (Prim::Mul, [Expr { kind: Kind::Int(by), .. }, number]) => (number, *by),
        _ => return None,
    };
    let shift = by.checked_ilog2().filter(|shift| by == 1 << shift)?;
    let with = |prim, left: &Expr, right: i64| binary(prim, left.clone(), int(right, site), site);
    let floor = |number: &Expr| match prim {
        Prim::Div | Prim::Quot => with(Prim::ShiftRight, number, shift.into()),
        _ => with(Prim::And, number, by - 1),
    };
    // `quot` and `rem` round a negative number up, where a shift would round it down.
    let raised = || floor(&with(Prim::Add, number, by - 1));
    let negative = match prim {
        Prim::Mul if by == 2 => return Some(Kind::Prim(Prim::Add, vec![number.clone(); 2])),
        Prim::Div | Prim::Mod => return Some(floor(number).kind),
        Prim::Quot => raised(),
        Prim::Rem => with(Prim::Sub, &raised(), by - 1),
        _ => return None,
    };
    let is_negative = with(Prim::Lt, number, 0);
    Some(branch(program.fresh("negative"), is_negative, negative, floor(number), site).kind)
}
