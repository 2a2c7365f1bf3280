//! Expressions to Core.

use super::context::Lowering;
use super::intrinsics::Intrinsic;
use super::literals::MAX_LITERAL;
use super::names::Meaning;
use super::patterns::Pattern;
use crate::diagnostic::{Problem, count};
use crate::ir::build::{apply, binary, call, fail, force_all, int, lambda, lets, var};
use crate::ir::{Con, Expr, Failure, Kind, Prim, Site};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, Name, Statement, Type};
use crate::syntax::fixity::{Associativity, Tree};

impl<'a> Lowering<'a> {
    pub fn expr(&mut self, expr: &'a ast::Expr) -> Expr {
        self.call(expr, Vec::new(), expr.span)
    }

    fn exprs(&mut self, exprs: &'a [ast::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// `head` applied to `args`, in a call that covers `span`.
    fn call(&mut self, head: &'a ast::Expr, args: Vec<Expr>, span: Span) -> Expr {
        self.deeper(1, head.span, |this| match &head.kind {
            ExprKind::Name(name) => this.call_name(name, args, span),
            ExprKind::Apply(_, parts) | ExprKind::Tuple(parts) if !this.fits(parts.len(), span) => {
                fail(Failure::Type, Site::default())
            }
            ExprKind::Apply(inner, first) => {
                let all = this.exprs(first).into_iter().chain(args).collect();
                this.call(inner, all, span)
            }
            ExprKind::TupleConstructor(size) => {
                let con = this.types.tuple(*size);
                this.call_constructor(con, args, span)
            }
            ExprKind::Int(_)
            | ExprKind::Char(_)
            | ExprKind::Text(_)
            | ExprKind::List(_)
            | ExprKind::Tuple(_)
                if !args.is_empty() =>
            {
                this.report(Problem::new(
                    head.span,
                    "this is given arguments, but is not a function",
                ))
            }
            _ => {
                let site = this.site(head.span);
                let mut value = this.value(head, site);
                if matches!(head.kind, ExprKind::Let(..) | ExprKind::Case(..) | ExprKind::Do(..)) {
                    this.note_whole(&mut value, site);
                }
                apply(value, args, site)
            }
        })
    }

    /// Lets the viewer find the `whole` of a `let`, `case` or `do` from what it was lowered to.
    fn note_whole(&mut self, lowered: &mut Expr, whole: Site) {
        match lowered.kind {
            // Its site is also that of the expression that it binds, which is no whole.
            Kind::Let(..) => lowered.site = whole,
            _ => _ = self.wholes.entry(lowered.site).or_insert(whole),
        }
    }

    fn value(&mut self, expr: &'a ast::Expr, site: Site) -> Expr {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Name(_) | ExprKind::Apply(..) | ExprKind::TupleConstructor(_) => {
                self.expr(expr)
            }
            ExprKind::Int(value) => int(self.number(*value, span), site),
            ExprKind::Char(code) => self.character(*code, span).at(site),
            ExprKind::Text(codes) if codes.len() > MAX_LITERAL => self.too_long(span),
            ExprKind::List(items) if items.len() > MAX_LITERAL => self.too_long(span),
            ExprKind::Text(codes) => {
                let items = codes.iter().map(|&code| self.character(code, span).at(site)).collect();
                self.list(items, site)
            }
            ExprKind::Infix(chain) => self.deeper(chain.rest.len(), span, |this| {
                match chain.group(|it| this.fixity(it)) {
                    Ok(tree) => this.operators(&tree, Vec::new()).0,
                    Err(problem) => this.report(problem),
                }
            }),
            ExprKind::LeftSection(left, name) => {
                let left = self.section_operand(left, name, Associativity::Left);
                self.call_name(name, vec![left], span)
            }
            ExprKind::RightSection(name, right) => {
                let (left, mut shared) = (self.fresh("x"), Vec::new());
                let right = self.section_operand(right, name, Associativity::Right);
                let args = vec![var(left, site), self.share(right, &mut shared)];
                lets(shared, lambda(vec![left], self.call_name(name, args, span), site))
            }
            ExprKind::Typed(inner, ty) => {
                let integer = matches!(ty, Type::Named(name) if &**name == "Int");
                if !integer && self.is_bound(inner) {
                    return self.report(untyped_bound(span));
                }
                self.expr(inner)
            }
            ExprKind::Lambda(clauses) => self.function(clauses, site),
            ExprKind::Let(bindings, body) => {
                self.with_bindings(bindings, span, |this| this.expr(body))
            }
            ExprKind::If(parts) => {
                let [condition, yes, no] = parts.each_ref().map(|part| self.expr(part));
                self.branch(condition, yes, no, site)
            }
            ExprKind::Case(scrutinee, clauses) => {
                let (scrutinee, rows) = (self.expr(scrutinee), self.rows(clauses));
                self.match_value(scrutinee, rows, &fail(Failure::Match, site))
            }
            ExprKind::Do(bind, statements, last) => self.actions(bind, statements, last),
            ExprKind::Tuple(parts) => {
                Kind::Con(self.types.tuple(parts.len()), self.exprs(parts)).at(site)
            }
            ExprKind::List(items) => {
                let items = self.exprs(items);
                self.list(items, site)
            }
            ExprKind::Range { from, to, .. }
                if self.is_bound(from)
                    && to.as_ref().is_none_or(|to| {
                        self.is_bound(to) || matches!(to.kind, ExprKind::Char(_))
                    }) =>
            {
                self.report(untyped_bound(span))
            }
            ExprKind::Range { from, then, to } => {
                self.range(from, then.as_deref(), to.as_deref(), site)
            }
            ExprKind::Comprehension(item, qualifiers) => self.comprehension(item, qualifiers, site),
            ExprKind::Construct(name, fields) => {
                self.construct_record(name, fields, site).unwrap_or_else(|it| self.report(it))
            }
            ExprKind::Update(record, fields) => {
                self.update_record(record, fields, site).unwrap_or_else(|it| self.report(it))
            }
        }
    }

    fn section_operand(
        &mut self,
        operand: &'a ast::Expr,
        name: &'a Name,
        side: Associativity,
    ) -> Expr {
        if let ExprKind::Infix(chain) = &operand.kind {
            self.problems.extend(chain.check_section(name, side, |it| self.fixity(it)).err());
        }
        self.expr(operand)
    }

    /// A tree of operators applied to `args`, and the text that the tree covers.
    fn operators(&mut self, tree: &Tree<'a, ast::Expr>, mut args: Vec<Expr>) -> (Expr, Span) {
        match tree {
            Tree::Leaf(leaf) => (self.call(leaf, args, leaf.span), leaf.span),
            Tree::Negate(minus, operand) => {
                let (negated, span) = self.negation(*minus, operand);
                let site = negated.site;
                (apply(negated, args, site), span)
            }
            Tree::Binary(left, name, right)
                if self.intrinsic_named(name) == Some(Intrinsic::Apply) =>
            {
                let (right, end) = self.operators(right, Vec::new());
                args.insert(0, right);
                let (applied, start) = self.operators(left, args);
                (applied, start.to(end))
            }
            Tree::Binary(left, name, right) => {
                let (left, start) = self.operators(left, Vec::new());
                let (right, end) = self.operators(right, Vec::new());
                args.splice(..0, [left, right]);
                (self.call_name(name, args, start.to(end)), start.to(end))
            }
        }
    }

    fn negation(&mut self, minus: Span, operand: &Tree<'a, ast::Expr>) -> (Expr, Span) {
        // A negative literal is one number, since the least integer has no positive twin.
        if let Tree::Leaf(&ast::Expr { kind: ExprKind::Int(value), span }) = *operand {
            let span = minus.to(span);
            return (int(self.number(-value, span), self.site(span)), span);
        }
        let (operand, end) = self.operators(operand, Vec::new());
        let site = self.site(minus.to(end));
        (binary(Prim::Sub, int(0, site), operand, site), minus.to(end))
    }

    fn intrinsic_named(&self, name: &'a Name) -> Option<Intrinsic> {
        match self.scopes[self.module].find(name)?.ok()?.meaning {
            Meaning::Intrinsic(intrinsic) if self.locals.fixity(name).is_none() => Some(intrinsic),
            _ => None,
        }
    }

    fn is_bound(&self, expr: &'a ast::Expr) -> bool {
        let ExprKind::Name(name) = &expr.kind else { return false };
        self.intrinsic_named(name).is_some_and(Intrinsic::is_bound)
    }

    fn call_name(&mut self, name: &'a Name, args: Vec<Expr>, span: Span) -> Expr {
        if let Some(local) = self.locals.find(name) {
            let site = self.site(span);
            return apply(var(local, site), args, site);
        }
        let is_unsure_of_bounds = self.types.any_bounded && !self.modules[self.module].library;
        match self.meaning(name) {
            Ok(Meaning::Global(global)) => call(global, args, self.site(span)),
            Ok(Meaning::Constructor(con)) => self.call_constructor(con, args, span),
            Ok(Meaning::Intrinsic(intrinsic)) if intrinsic.is_bound() && is_unsure_of_bounds => {
                self.report(untyped_bound(span))
            }
            Ok(Meaning::Intrinsic(intrinsic)) => {
                let site = self.site(span);
                self.intrinsic(intrinsic, args, site)
            }
            Err(problem) => self.report(problem),
        }
    }

    fn call_constructor(&mut self, con: Con, args: Vec<Expr>, span: Span) -> Expr {
        let site = self.site(span);
        if self.types.is_undeclared(con) {
            // Its arity may come from a later pattern, so linking saturates it.
            self.types.calls.push((con, args.len(), span));
            return Kind::Con(con, args).at(site);
        }
        let arity = self.types.settle_arity(con, args.len());
        if args.len() > arity && !self.types.is_erased(con) {
            return self.report(self.wrong_arity(con, args.len(), span));
        }
        self.deeper(arity, span, |this| {
            this.saturate(arity, args, site, |this, fields| this.construct(con, fields, site))
        })
    }

    pub fn wrong_arity(&self, con: Con, given: usize, span: Span) -> Problem {
        let (name, arity) = (&self.types[con].name, self.types.arity(con));
        let fields = count(arity, "field");
        let problem = Problem::new(span, format!("`{name}` has {fields}, but is given {given}"));
        match self.types.declaration(con) {
            Some(declaration) if declaration.library => problem.help(format!(
                "this is the prelude's `{name}`; a `data` declaration makes a new one"
            )),
            _ => problem,
        }
    }

    /// A constructor with all its fields, of which the strict ones are evaluated first.
    pub fn construct(&mut self, con: Con, mut fields: Vec<Expr>, site: Site) -> Expr {
        if self.types.is_erased(con) {
            return fields.remove(0);
        }
        let mut strict = Vec::new();
        for (field, declared) in fields.iter_mut().zip(self.types.fields(con)) {
            if declared.strict || self.types.is_newtype(con) {
                let value = self.fresh("field");
                strict.push((value, std::mem::replace(field, var(value, site))));
            }
        }
        force_all(strict, Kind::Con(con, fields).at(site))
    }

    /// The statements of a `do`, joined by `bind` alone, so that one operator makes a monad.
    fn actions(
        &mut self,
        bind: &'a Name,
        statements: &'a [Statement],
        last: &'a ast::Expr,
    ) -> Expr {
        let Some((first, rest)) = statements.split_first() else { return self.expr(last) };
        let then = |this: &mut Self| this.actions(bind, rest, last);
        let (pattern, action) = match first {
            Statement::Let(bindings, span) => return self.with_bindings(bindings, *span, then),
            Statement::Bind(pattern, action) => (self.pattern(pattern), action),
            Statement::Expr(action) => (Pattern::any(action.span), action),
        };
        let site = self.site(pattern.span);
        let (result, first) = (self.fresh(pattern.label()), self.expr(action));
        let unmatched = fail(Failure::Match, site);
        let body = self.match_one(var(result, site), pattern, &unmatched, |this, _| then(this));
        let next = rest.first().map_or(last.span, |statement| match statement {
            Statement::Bind(pattern, _) => pattern.span,
            Statement::Let(_, span) | Statement::Expr(ast::Expr { span, .. }) => *span,
        });
        let rest = lambda(vec![result], body, self.site(next.to(last.span)));
        self.call_name(bind, vec![first, rest], action.span)
    }
}

/// For a bound that may be meant for another type than `Int`.
fn untyped_bound(span: Span) -> Problem {
    Problem::new(span, "without types, `minBound` and `maxBound` can only be those of `Int`")
        .help("write the value itself; they are refused wherever a type derives `Bounded`")
}
