//! Builders of Core.

use super::context::Lowering;
use crate::ir::{Alt, Case, Con, Expr, Failure, Kind, Prim, Site, Var};

pub fn var(var: Var, site: Site) -> Expr {
    Kind::Var(var).at(site)
}

pub fn int(value: i64, site: Site) -> Expr {
    Kind::Int(value).at(site)
}

pub fn fail(failure: Failure, site: Site) -> Expr {
    Kind::Fail(failure).at(site)
}

pub fn constant(con: Con, site: Site) -> Expr {
    Kind::Con(con, Vec::new()).at(site)
}

pub fn cons(head: Expr, tail: Expr, site: Site) -> Expr {
    Kind::Con(Con::CONS, vec![head, tail]).at(site)
}

pub fn binary(prim: Prim, left: Expr, right: Expr, site: Site) -> Expr {
    Kind::Prim(prim, vec![left, right]).at(site)
}

pub fn apply(head: Expr, mut args: Vec<Expr>, site: Site) -> Expr {
    match head.kind {
        _ if args.is_empty() => head,
        Kind::App(head, mut earlier) => {
            earlier.append(&mut args);
            Kind::App(head, earlier).at(site)
        }
        _ => Kind::App(Box::new(head), args).at(site),
    }
}

pub fn lambda(params: Vec<Var>, body: Expr, site: Site) -> Expr {
    if params.is_empty() { body } else { Kind::Lam(params, Box::new(body)).at(site) }
}

/// `body`, inside bindings of which each may use those before it.
pub fn lets(bindings: Vec<(Var, Expr)>, body: Expr) -> Expr {
    bindings.into_iter().rfold(body, |body, (var, bound)| {
        let site = bound.site;
        Kind::Let(var, Box::new(bound), Box::new(body)).at(site)
    })
}

pub fn case(
    scrutinee: Expr,
    binder: Var,
    alts: Vec<Alt>,
    default: Option<Expr>,
    site: Site,
) -> Expr {
    Kind::Case(Box::new(Case { scrutinee, binder, alts, default })).at(site)
}

/// Evaluates `value` as `binder`, and goes on with `body`.
pub fn force(value: Expr, binder: Var, body: Expr) -> Expr {
    let site = value.site;
    case(value, binder, Vec::new(), Some(body), site)
}

impl<'a> Lowering<'a> {
    pub fn seq(&mut self, first: Expr, then: Expr) -> Expr {
        force(first, self.fresh("_"), then)
    }

    pub fn branch(&mut self, condition: Expr, yes: Expr, no: Expr, site: Site) -> Expr {
        let alt = |con, body| Alt { con, fields: Vec::new(), body };
        case(condition, self.fresh("_"), vec![alt(Con::FALSE, no), alt(Con::TRUE, yes)], None, site)
    }

    /// Picks by halving. Each choice holds from its number up to the next one's; the first also
    /// holds below, and the last above.
    pub fn search(&mut self, key: Var, mut choices: Vec<(i64, Expr)>, site: Site) -> Expr {
        if choices.len() <= 1 {
            return choices.pop().map_or(fail(Failure::Type, site), |(_, only)| only);
        }
        let upper = choices.split_off(choices.len() / 2);
        let below = binary(Prim::Lt, var(key, site), int(upper[0].0, site), site);
        let (lower, upper) = (self.search(key, choices, site), self.search(key, upper, site));
        self.branch(below, lower, upper, site)
    }

    pub fn call_library(&mut self, name: &'a str, args: Vec<Expr>, site: Site) -> Expr {
        apply(Kind::Global(self.library_function(name)).at(site), args, site)
    }

    /// An atom for `value`, which is added to `bindings` if it is not one itself.
    pub fn share(&mut self, value: Expr, bindings: &mut Vec<(Var, Expr)>) -> Expr {
        if value.is_atom() {
            return value;
        }
        let (shared, site) = (self.fresh("shared"), value.site);
        bindings.push((shared, value));
        var(shared, site)
    }

    /// Applies to any number of arguments something that `build` makes from exactly `arity`.
    pub fn saturate(
        &mut self,
        arity: usize,
        mut args: Vec<Expr>,
        site: Site,
        build: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        if args.len() >= arity {
            let extra = args.split_off(arity);
            return apply(build(self, args), extra, site);
        }
        let params = self.fresh_many(arity - args.len(), "x");
        let mut bindings = Vec::new();
        let mut args: Vec<_> = args.into_iter().map(|arg| self.share(arg, &mut bindings)).collect();
        args.extend(params.iter().map(|&param| var(param, site)));
        lets(bindings, lambda(params, build(self, args), site))
    }
}
