//! Expressions whose values may never be needed: arguments, fields and bindings.

use super::primitives::operation;
use super::{Binding, Builder};
use crate::codegen::flow::{Arg, Head, Node, Role, Step, Var};
use crate::ir::{self, Con, Expr, Kind, Prim, Site};
use crate::machine::{Atom, FIELDS};

/// Constructors nested deeper than this wait in a thunk, so that a long literal is built in parts.
const DEEPEST_DATA: usize = 32;
/// The most levels of arithmetic that are speculated.
const DEEPEST_SUM: usize = 2;

impl<'a> Builder<'a> {
    pub(super) fn delay(&mut self, expr: &'a Expr) -> Arg {
        self.delay_within(expr, 0)
    }

    pub(super) fn delay_all(&mut self, exprs: &'a [Expr]) -> Vec<Arg> {
        self.delay_all_within(exprs, 0)
    }

    /// Goes from last to first, so that the elements of a list do not pile up.
    fn delay_all_within(&mut self, exprs: &'a [Expr], depth: usize) -> Vec<Arg> {
        let mut args: Vec<_> =
            exprs.iter().rev().map(|expr| self.delay_within(expr, depth)).collect();
        args.reverse();
        args
    }

    /// Like `delay`, but a function stays known.
    pub(super) fn binding(&mut self, expr: &'a Expr) -> Binding {
        match &expr.kind {
            Kind::Var(var) => self.scope[var.0 as usize],
            Kind::Global(global) => self.global(*global, expr.site),
            Kind::Lam(params, body) => {
                let block = self.declare(params, expr.site);
                self.function(block, params, body);
                Binding::Block(block)
            }
            _ => Binding::Arg(self.delay(expr)),
        }
    }

    pub(super) fn value(&mut self, binding: Binding, site: Site) -> Arg {
        match binding {
            Binding::Arg(arg) => arg,
            Binding::Block(function) => self.closure(function, Vec::new(), site),
        }
    }

    fn delay_within(&mut self, expr: &'a Expr, depth: usize) -> Arg {
        let site = expr.site;
        match &expr.kind {
            Kind::Int(value) => Arg::Literal(Atom::int(*value)),
            Kind::Char(code) => Arg::Literal(Atom::char(*code as i64)),
            Kind::Var(_) | Kind::Global(_) | Kind::Lam(..) => {
                let binding = self.binding(expr);
                self.value(binding, site)
            }
            Kind::Con(con, fields) if fields.is_empty() => self.bare(*con),
            Kind::Con(con, fields) if depth < DEEPEST_DATA => {
                let args = self.delay_all_within(fields, depth + 1);
                self.alloc(Node { head: Head::Con(*con), args }, site)
            }
            Kind::App(head, args) if self.arity(head).is_some_and(|arity| args.len() < arity) => {
                let args = self.delay_all_within(args, depth + 1);
                let function = self.known(head);
                self.closure(function, args, site)
            }
            Kind::Prim(prim, operands) if self.speculate && is_cheap(expr, DEEPEST_SUM) => {
                let args = [0, 1].map(|n| self.delay(&operands[n]));
                self.speculation(*prim, args, site)
            }
            _ => {
                let block = self.anonymous(Role::Thunk, site, |this| this.tail(expr));
                let head = match self.selection(expr) {
                    Some((con, field)) => Head::Select(block, con, field),
                    None => Head::Thunk(block),
                };
                self.alloc(Node { head, args: Vec::new() }, site)
            }
        }
    }

    pub(super) fn alloc(&mut self, node: Node, site: Site) -> Arg {
        let var = self.flow.fresh();
        self.emit(site, |next| Step::Alloc { var, node, next });
        Arg::Var(var)
    }

    fn speculation(&mut self, prim: Prim, args: [Arg; 2], site: Site) -> Arg {
        let block = self.anonymous(Role::Thunk, site, |this| {
            let args = args.map(|arg| this.evaluate(arg, site));
            this.finish_prim(prim, args, site);
        });
        let node = Node { head: Head::Thunk(block), args: Vec::new() };
        let (var, (op, operands)) = (self.flow.fresh(), operation(prim, args));
        self.emit(site, |next| Step::Speculate { var, op, operands, node, next });
        Arg::Var(var)
    }

    /// The constructor and field, if `expr` only selects from a variable.
    fn selection(&self, expr: &Expr) -> Option<(Con, u8)> {
        let Kind::Case(case) = &expr.kind else { return None };
        let Kind::Var(subject) = case.scrutinee.kind else { return None };
        let Binding::Arg(Arg::Var(_)) = self.scope[subject.0 as usize] else { return None };
        let bodies = case.alts.iter().map(|alt| &alt.body).chain(&case.default);
        if bodies.filter(|body| !matches!(body.kind, Kind::Fail(_))).count() != 1 {
            return None;
        }
        case.alts.iter().filter(|alt| alt.fields.len() <= FIELDS).find_map(|alt| {
            let field = alt.fields.iter().position(|&field| alt.body.kind == Kind::Var(field))?;
            Some((alt.con, field as u8))
        })
    }

    pub(super) fn letrec(&mut self, bindings: &'a [(ir::Var, Expr)]) {
        let (mut functions, mut nodes) = (Vec::new(), Vec::new());
        for (name, bound) in bindings {
            let binding = if let Kind::Lam(params, body) = &bound.kind {
                let block = self.declare(params, bound.site);
                functions.push((block, params, body));
                Binding::Block(block)
            } else {
                let (var, head) = self.reserve(bound);
                nodes.push((var, head, bound));
                Binding::Arg(Arg::Var(var))
            };
            self.bind(*name, binding);
        }
        functions.into_iter().for_each(|(block, params, body)| self.function(block, params, body));
        nodes.into_iter().for_each(|(var, head, bound)| self.fill(var, head, bound));
    }

    /// Allocates the node for `expr`, which may refer to it.
    pub(super) fn reserve(&mut self, expr: &Expr) -> (Var, Head) {
        let head = match &expr.kind {
            Kind::Con(con, fields) if !fields.is_empty() => Head::Con(*con),
            _ => Head::Thunk(self.block(Role::Thunk, Vec::new(), expr.site)),
        };
        let var = self.flow.fresh();
        self.emit(expr.site, |next| Step::Reserve { var, head, next });
        (var, head)
    }

    pub(super) fn fill(&mut self, var: Var, head: Head, expr: &'a Expr) {
        let args = match &expr.kind {
            Kind::Con(_, fields) => self.delay_all(fields),
            _ => Vec::new(),
        };
        if let Some(block) = head.block() {
            self.define(block, |this| this.tail(expr));
        }
        self.emit(expr.site, |next| Step::Fill { var, node: Node { head, args }, next });
    }
}

/// Whether `expr` is a sum, a difference or a comparison of little more than atoms.
fn is_cheap(expr: &Expr, levels: usize) -> bool {
    match &expr.kind {
        Kind::Prim(prim, operands) if levels > 0 => {
            prim.is_fast() && operands.iter().all(|operand| is_cheap(operand, levels - 1))
        }
        Kind::Var(_) | Kind::Global(_) | Kind::Int(_) | Kind::Char(_) => true,
        _ => false,
    }
}
