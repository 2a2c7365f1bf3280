//! Expressions whose values are needed now.

use super::{Binding, Builder};
use crate::codegen::flow::{Alt, Arg, BlockId, Cases, Head, Node, Role, Step, Var};
use crate::ir::{self, Case, Con, Expr, Failure, Kind, Prim, Site};
use crate::machine::{Atom, FaultKind, Op};

/// The most entries of a table that may be copies of the default.
const MOST_DEFAULTS: usize = 12;

/// What gives a `case` its value.
enum Scrutinee {
    Arg(Arg),
    Call(BlockId, Vec<Arg>),
}

impl<'a> Builder<'a> {
    /// Ends the block with the value of `expr`.
    pub(super) fn tail(&mut self, expr: &'a Expr) {
        let expr = self.straighten(expr);
        let site = expr.site;
        match &expr.kind {
            Kind::Case(case) => self.case(case, site),
            Kind::Join(join) => {
                let block = self.declare(&join.params, site);
                self.flow[block].role = Role::Branch;
                self.bind(join.label, Binding::Block(block));
                self.function(block, &join.params, &join.body);
                ir::deep(|| self.tail(&join.scope));
            }
            Kind::Jump(label, args) => {
                let Binding::Block(block) = self.scope[label.0 as usize] else {
                    unreachable!("a jump goes to a join point")
                };
                let args = self.delay_all(args);
                self.end(site, Step::Goto { block, args });
            }
            Kind::App(head, args) if self.arity(head).is_some() => {
                let (args, block) = (self.delay_all(args), self.known(head));
                self.apply_known(block, args, site);
            }
            Kind::App(head, args) => {
                let function = if head.is_atom() { self.delay(head) } else { self.force(head) };
                let (function, args) = (self.in_variable(function, site), self.delay_all(args));
                self.apply_unknown(function, &args, site);
            }
            Kind::Prim(prim, operands) => {
                let args = self.operands(operands);
                self.finish_prim(*prim, args, site);
            }
            Kind::Fail(failure) => self.end(site, Step::Fail(fault(*failure))),
            _ => {
                let result = self.delay(expr);
                self.end(site, Step::Enter(result));
            }
        }
    }

    /// Emits the bindings and one-way cases at the start of `expr`, and gives the rest.
    fn straighten(&mut self, mut expr: &'a Expr) -> &'a Expr {
        loop {
            expr = match &expr.kind {
                Kind::Let(name, bound, body) => {
                    let binding = self.binding(bound);
                    self.bind(*name, binding);
                    body
                }
                Kind::LetRec(bindings, body) => {
                    self.letrec(bindings);
                    body
                }
                Kind::Case(case) => match (&case.alts[..], default(self.program, case)) {
                    ([], Some(body)) => {
                        let value = self.force(&case.scrutinee);
                        self.bind(case.binder, Binding::Arg(value));
                        body
                    }
                    ([alt], None) => {
                        let (cases, called) = self.fork(case, expr.site);
                        self.alternative(case, &cases, 0, called);
                        &alt.body
                    }
                    _ => return expr,
                },
                _ => return expr,
            }
        }
    }

    pub(super) fn force(&mut self, expr: &'a Expr) -> Arg {
        match ir::deep(|| self.scrutinee(expr)) {
            Scrutinee::Arg(arg) => self.evaluate(arg, expr.site),
            Scrutinee::Call(block, args) => Arg::Var(self.call(block, args, expr.site)),
        }
    }

    fn scrutinee(&mut self, expr: &'a Expr) -> Scrutinee {
        let expr = self.straighten(expr);
        match &expr.kind {
            Kind::Prim(prim, operands) if !prim.is_comparison() => {
                let args = self.operands(operands);
                Scrutinee::Arg(self.compute(*prim, args, expr.site))
            }
            Kind::App(head, args) if self.arity(head) == Some(args.len()) => {
                let args = self.delay_all(args);
                Scrutinee::Call(self.known(head), args)
            }
            Kind::Con(..) | Kind::Lam(..) => Scrutinee::Arg(self.delay(expr)),
            _ if expr.is_atom() => Scrutinee::Arg(self.delay(expr)),
            _ => {
                let block = self.anonymous(Role::Branch, expr.site, |this| this.tail(expr));
                Scrutinee::Call(block, Vec::new())
            }
        }
    }

    fn case(&mut self, case: &'a Case, site: Site) {
        let is_boolean = case.alts.iter().all(|alt| [Con::FALSE, Con::TRUE].contains(&alt.con));
        if let Kind::Prim(prim, operands) = &case.scrutinee.kind
            && (prim.is_comparison() || *prim == Prim::Ready)
            && is_boolean
        {
            let args = match prim {
                Prim::Ready => [self.delay(&operands[0]), Arg::ZERO],
                _ => self.operands(operands),
            };
            return self.branch(*prim, args, case.scrutinee.site, |this, con| {
                this.bind(case.binder, Binding::Arg(this.bare(con)));
                let alt = case.alts.iter().find(|alt| alt.con == con);
                let body = alt.map(|alt| &alt.body).or(case.default.as_ref());
                this.tail(body.expect("a case on a closed family is complete"));
            });
        }
        let (cases, called) = self.fork(case, site);
        for (n, alt) in case.alts.iter().enumerate() {
            self.alternative(case, &cases, n, called);
            ir::deep(|| self.tail(&alt.body));
        }
        if let Some((body, next)) = case.default.as_ref().zip(cases.default) {
            self.cursor = next;
            if cases.tested {
                self.check_family(cases.binder, case.alts[0].con, site);
            }
            ir::deep(|| self.tail(body));
        }
    }

    /// Does what a table would have done with a constructor of another type than `member`.
    fn check_family(&mut self, value: Var, member: Con, site: Site) {
        let constructors = &self.program.constructors;
        let family = constructors.family_of(member);
        if !family.open {
            let first = constructors[family.members[0]].tag as i64;
            let tag = self.compute(Prim::Tag, [Arg::Var(value), Arg::ZERO], site);
            for (op, bound) in [(Op::Ge, first), (Op::Lt, first + family.members.len() as i64)] {
                let ways = self.split(op, [tag, Arg::Literal(Atom::int(bound))], None, site);
                self.cursor = ways[0];
                self.end(site, Step::Fail(FaultKind::TypeError));
                self.cursor = ways[1];
            }
        }
    }

    /// Emits the step that picks an alternative. Says whether it is a call.
    fn fork(&mut self, case: &'a Case, site: Site) -> (Cases, bool) {
        let scrutinee = ir::deep(|| self.scrutinee(&case.scrutinee));
        let binder = match scrutinee {
            Scrutinee::Arg(arg) => self.in_variable(arg, site),
            Scrutinee::Call(..) => self.flow.fresh(),
        };
        self.bind_all(&[case.binder], &[binder]);
        let mut alt = |alt: &ir::Alt| {
            let fields = self.fresh(alt.fields.len());
            self.bind_all(&alt.fields, &fields);
            Alt { con: alt.con, fields, next: self.hole() }
        };
        let alts = case.alts.iter().map(&mut alt).collect();
        let default = default(self.program, case).map(|_| self.hole());
        let family = case.alts.first().map(|alt| self.program.constructors.family_of(alt.con));
        let tested = family.filter(|_| default.is_some()).is_some_and(|family| {
            family.open || family.members.len() - case.alts.len() > MOST_DEFAULTS
        });
        let cases = Cases { binder, alts, default, tested };
        // A failed match that is left to the machine is reported at this step.
        let failure = case.default.as_ref().filter(|_| default.is_none());
        self.glossary.patterns.extend(failure.map(|it| ((it.site, binder), site)));
        let site = failure.map_or(site, |it| it.site);
        let called = matches!(scrutinee, Scrutinee::Call(..));
        let step = match scrutinee {
            Scrutinee::Arg(_) => Step::Eval(cases.clone()),
            Scrutinee::Call(block, args) => Step::Call { block, args, cases: cases.clone() },
        };
        self.end(site, step);
        (cases, called)
    }

    /// Moves to the start of an alternative.
    fn alternative(&mut self, case: &Case, cases: &Cases, n: usize, called: bool) {
        let Alt { con, fields, next } = &cases.alts[n];
        self.cursor = *next;
        // A returned constructor has no node. Building one here costs nothing if it is not used.
        if called && !fields.is_empty() {
            let args = fields.iter().copied().map(Arg::Var).collect();
            let (var, node) = (cases.binder, Node { head: Head::Con(*con), args });
            self.emit(case.scrutinee.site, |next| Step::Alloc { var, node, next });
        }
    }
}

/// The default of a case, unless the machine would do the same without it.
fn default<'a>(program: &ir::Program, case: &'a Case) -> Option<&'a Expr> {
    let family = case.alts.first().map(|alt| program.constructors.family_of(alt.con));
    case.default.as_ref().filter(|body| match family {
        Some(_) if body.kind == Kind::Fail(Failure::Match) => false,
        Some(family) => family.open || case.alts.len() < family.members.len(),
        None => true,
    })
}

fn fault(failure: Failure) -> FaultKind {
    match failure {
        Failure::Match => FaultKind::FailedMatch,
        Failure::Type => FaultKind::TypeError,
        Failure::Error => FaultKind::Error,
    }
}
