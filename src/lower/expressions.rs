//! Expressions to Core.

use super::context::Lowering;
use super::intrinsics::Intrinsic;
use super::lists::MAX_LITERAL;
use super::names::Meaning;
use super::patterns::Pattern;
use crate::diagnostic::{Problem, count};
use crate::ir::build::{apply, binary, fail, force, int, lambda, lets, var};
use crate::ir::{Con, Expr, Failure, Kind, Prim, Site};
use crate::machine::Overflow;
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind, Name, Statement, Type};
use crate::syntax::fixity::Tree;

impl<'a> Lowering<'a> {
    pub fn expr(&mut self, expr: &'a ast::Expr) -> Expr {
        self.call(expr, Vec::new(), expr.span)
    }

    pub fn exprs(&mut self, exprs: &'a [ast::Expr]) -> Vec<Expr> {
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
                match (&head.kind, &value.kind) {
                    // It shares the site that it came with, with the expression that it binds.
                    (ExprKind::Let(..) | ExprKind::Case(..) | ExprKind::Do(..), Kind::Let(..)) => {
                        value.site = site
                    }
                    (ExprKind::Let(..) | ExprKind::Case(..) | ExprKind::Do(..), _) => {
                        this.wholes.entry(value.site).or_insert(site);
                    }
                    _ => {}
                }
                apply(value, args, site)
            }
        })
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
                let left = self.expr(left);
                self.call_name(name, vec![left], span)
            }
            ExprKind::RightSection(name, right) => {
                let (left, right, mut shared) = (self.fresh("x"), self.expr(right), Vec::new());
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
                if self.is_bound(from) && to.as_ref().is_none_or(|to| self.is_bound(to)) =>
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

    /// The value of a literal, which is reported if it does not fit.
    pub fn number(&mut self, value: i128, span: Span) -> i64 {
        if self.config.overflow == Overflow::Trap {
            self.check_fits(value, span);
        }
        self.config.wrap(value as i64)
    }

    pub fn character(&mut self, code: u32, span: Span) -> Kind {
        self.check_fits(code.into(), span);
        Kind::Char(code)
    }

    fn check_fits(&mut self, value: i128, span: Span) {
        let needed = 129 - (value ^ (value >> 127)).leading_zeros();
        if needed > self.config.int_width {
            let message = format!("{value} does not fit a {}-bit integer", self.config.int_width);
            let help = match needed {
                ..=64 => format!("it needs --int-width {needed} or more"),
                _ => "the widest core has --int-width 64".into(),
            };
            self.report(Problem::new(span, message).help(help));
        }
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
                let (call, start) = self.operators(left, args);
                (call, start.to(end))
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
        // The least integer can be written only so.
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

    pub fn call_name(&mut self, name: &'a Name, args: Vec<Expr>, span: Span) -> Expr {
        let kind = match self.locals.find(name).ok_or_else(|| self.meaning(name)) {
            Ok(local) => Kind::Var(local),
            Err(Ok(Meaning::Global(global))) => Kind::Global(global),
            Err(Ok(Meaning::Constructor(con))) => return self.call_constructor(con, args, span),
            Err(Ok(Meaning::Intrinsic(intrinsic))) => {
                if intrinsic.is_bound()
                    && self.types.any_bounded
                    && !self.modules[self.module].library
                {
                    return self.report(untyped_bound(span));
                }
                let site = self.site(span);
                return self.intrinsic(intrinsic, args, site);
            }
            Err(Err(problem)) => return self.report(problem),
        };
        let site = self.site(span);
        apply(kind.at(site), args, site)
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
        let (name, arity) = (&self.types[con].name, self.types[con].arity.unwrap_or_default());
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
        let built = Kind::Con(con, fields).at(site);
        strict.into_iter().rfold(built, |body, (binder, value)| force(binder, value, body))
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
