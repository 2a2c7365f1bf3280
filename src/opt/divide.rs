//! Divides a small number by a constant with a multiplication, as the divider takes a cycle a bit.
//!
//! ```text
//! tens n = div n 10
//! ```
//! becomes
//! ```text
//! tens n = if 0 <= n && n <= 43690 then shiftR (n * 26215) 18 else div n 10
//! ```

use super::Optimiser;
use super::terms::{join, jump};
use crate::ir::build::{binary, branch, force, int, var};
use crate::ir::{Expr, Kind, Prim, Program, Var, deep};

/// The weight that the quick way adds to a division.
const ADDED: usize = 20;

impl Optimiser<'_> {
    pub(super) fn divide_by_constants(&mut self) {
        let mut left = self.late_allowance() / ADDED;
        let width = self.config.int_width;
        // Room may run out, and the many divisions of a large function each run less often.
        let mut globals = self.program.reachable();
        globals.sort_by_cached_key(|&global| self.program[global].body.size());
        for global in globals {
            let mut body = self.program[global].body.take();
            Divider { program: self.program, width, left: &mut left }.expr(&mut body);
            self.program[global].body = body;
        }
    }
}

/// Up to `limit`, a product with `factor` fits, and is the quotient once it is shifted.
#[derive(Clone, Copy)]
struct Reciprocal {
    factor: i64,
    shift: i64,
    limit: i64,
}

impl Reciprocal {
    /// The one with the highest limit, if any of its quotients is more than 0.
    fn of(divisor: i64, width: u32) -> Option<Reciprocal> {
        let most = i64::MAX >> (64 - width);
        let with_shift = |shift| {
            let scale = 1i64 << shift;
            let factor = (scale - 1) / divisor + 1;
            // The factor is rounded up. The error that this adds must stay below 1 / divisor.
            let excess = (divisor - scale % divisor) % divisor;
            Reciprocal { factor, shift, limit: (most / factor).min((scale - 1) / excess.max(1)) }
        };
        let best = (0..i64::from(width) - 1).map(with_shift).max_by_key(|it| it.limit);
        best.filter(|it| it.limit >= divisor)
    }
}

struct Division {
    prim: Prim,
    dividend: Var,
    divisor: i64,
    reciprocal: Reciprocal,
}

struct Divider<'a> {
    program: &'a mut Program,
    width: u32,
    /// How many more divisions there is room for.
    left: &'a mut usize,
}

impl Divider<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        if let Kind::Case(case) = &mut expr.kind
            && let ([], Some(rest)) = (&case.alts[..], &mut case.default)
            && let Some(division) = self.accept(&case.scrutinee)
        {
            deep(|| self.expr(rest));
            let done = self.program.fresh("done");
            let code = self.divide(&division, case.scrutinee.take(), |program, result| {
                let (value, site) = (program.fresh("n"), result.site);
                force(value, result, jump(done, vec![var(value, site)], site))
            });
            *expr = join(done, vec![case.binder], rest.take(), code);
        } else if let Some(division) = self.accept(expr) {
            *expr = self.divide(&division, expr.take(), |_, result| result);
        } else {
            expr.for_each_child_mut(|child| self.expr(child));
        }
    }

    /// Takes room for `expr`, if it is a division that has a quick way.
    fn accept(&mut self, expr: &Expr) -> Option<Division> {
        let Kind::Prim(prim @ (Prim::Quot | Prim::Rem | Prim::Div | Prim::Mod), operands) =
            &expr.kind
        else {
            return None;
        };
        let Kind::Int(divisor @ 1..) = operands[1].kind else { return None };
        let (dividend, reciprocal) = (operands[0].as_var()?, Reciprocal::of(divisor, self.width)?);
        *self.left = self.left.checked_sub(1)?;
        Some(Division { prim: *prim, dividend, divisor, reciprocal })
    }

    /// Chooses between the quick way and `slow`, and lets `finish` end each.
    fn divide(
        &mut self,
        &Division { prim, dividend, divisor, reciprocal }: &Division,
        slow: Expr,
        finish: impl Fn(&mut Program, Expr) -> Expr,
    ) -> Expr {
        let (program, site) = (&mut *self.program, slow.site);
        let with = |prim, left, right| binary(prim, left, int(right, site), site);
        let number = || var(dividend, site);
        let scaled = with(Prim::Mul, number(), reciprocal.factor);
        let quotient = with(Prim::ShiftRight, scaled, reciprocal.shift);
        let quick = match prim {
            Prim::Quot | Prim::Div => quotient,
            _ => binary(Prim::Sub, number(), with(Prim::Mul, quotient, divisor), site),
        };
        let (label, quick) = (program.fresh("large"), finish(program, quick));
        let tests = [with(Prim::Le, number(), reciprocal.limit), with(Prim::Ge, number(), 0)];
        let choice = tests.into_iter().rfold(quick, |rest, test| {
            branch(program.fresh("holds"), test, rest, jump(label, Vec::new(), site), site)
        });
        join(label, Vec::new(), finish(program, slow), choice)
    }
}
