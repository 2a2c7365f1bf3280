//! Builders of Core.

use super::{Alt, Case, Con, Expr, Failure, Global, Kind, Prim, Site, Var};

pub fn var(var: Var, site: Site) -> Expr {
    Kind::Var(var).at(site)
}

pub fn vars(vars: &[Var], site: Site) -> Vec<Expr> {
    vars.iter().map(|&each| var(each, site)).collect()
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

pub fn call(function: Global, args: Vec<Expr>, site: Site) -> Expr {
    apply(Kind::Global(function).at(site), args, site)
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

/// `if condition then yes else no`.
pub fn branch(binder: Var, condition: Expr, yes: Expr, no: Expr, site: Site) -> Expr {
    let alt = |con, body| Alt { con, fields: Vec::new(), body };
    case(condition, binder, vec![alt(Con::FALSE, no), alt(Con::TRUE, yes)], None, site)
}

/// `value == con` or `value /= con` as a `case`, which needs no call of `compare`. The constructor
/// has no fields.
pub fn test_constructor(binder: Var, prim: Prim, value: Expr, con: Con, site: Site) -> Expr {
    let answer = |equal| constant(Con::of_bool(equal == (prim == Prim::Eq)), site);
    let alt = Alt { con, fields: Vec::new(), body: answer(true) };
    case(value, binder, vec![alt], Some(answer(false)), site)
}

/// Evaluates `value` as `binder`, and goes on with `body`.
pub fn force(binder: Var, value: Expr, body: Expr) -> Expr {
    let site = value.site;
    case(value, binder, Vec::new(), Some(body), site)
}

/// Evaluates each value in turn, and goes on with `body`.
pub fn force_all(values: Vec<(Var, Expr)>, body: Expr) -> Expr {
    values.into_iter().rfold(body, |body, (binder, value)| force(binder, value, body))
}
