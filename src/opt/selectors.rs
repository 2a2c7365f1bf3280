//! Selector thunks, such as those of a lazy pattern binding.
//!
//! The collector short-cuts `case p of (a, b) -> b` as soon as `p` is evaluated, so that the thunk
//! does not keep `a` alive. Moving the selection to where `b` is used would bring the leak back.

use rustc_hash::FxHashSet;

use crate::ir::{Expr, Kind, Program, Site};

/// The sites of the selector thunks in the program as written.
pub struct Selectors(FxHashSet<Site>);

impl Selectors {
    pub fn of(program: &Program) -> Selectors {
        let mut sites = FxHashSet::default();
        for definition in &program.definitions {
            definition.body.walk(&mut |expr| {
                let thunks = expr.lazy_children().into_iter();
                sites.extend(thunks.filter(|it| is_selector(it)).map(|it| it.site));
            });
        }
        Selectors(sites)
    }

    /// Whether a thunk for `bound` must be built no later than it is now.
    pub fn pins(&self, bound: &Expr) -> bool {
        is_selector(bound) && self.0.contains(&bound.site)
    }
}

fn is_selector(expr: &Expr) -> bool {
    let Kind::Case(case) = &expr.kind else { return false };
    let [alt] = &case.alts[..] else { return false };
    case.scrutinee.as_var().is_some()
        && alt.body.as_var().is_some_and(|field| alt.fields.contains(&field))
        && case.default.as_ref().is_none_or(Expr::is_failure)
}
