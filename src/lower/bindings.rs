//! Functions, guards, and the definitions of `let` and `where`.

use petgraph::algo::tarjan_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use super::context::Lowering;
use super::matching::Row;
use super::patterns::{Pattern, Test};
use crate::diagnostic::Problem;
use crate::ir::build::{case, fail, force_all, lambda, lets, var};
use crate::ir::{Alt, Con, Expr, Failure, Kind, Site, Var};
use crate::source::Span;
use crate::syntax::ast::{self, Binding, Bindings, Body, Clause, Name, PatternKind, Statement};

/// The code grows as the square of this, since each variable has a `case` that lists all fields.
const MAX_LAZY_VARIABLES: usize = 256;

/// What one local definition became. Each binding may use those before it.
#[derive(Default)]
struct Lowered {
    bindings: Vec<(Var, Expr)>,
    /// Whether a bang asks for the first binding to be evaluated.
    strict: bool,
}

impl<'a> Lowering<'a> {
    pub fn rows(&mut self, clauses: &'a [Clause]) -> Vec<Row<'a, 'a>> {
        let row = |Clause { patterns, body }: &'a Clause| {
            Row::new(self.patterns(patterns), |this, fallback| this.body(body, fallback))
        };
        clauses.iter().map(row).collect()
    }

    pub fn function(&mut self, clauses: &'a [Clause], site: Site) -> Expr {
        let rows = self.rows(clauses);
        let params = self.columns(&rows, clauses[0].patterns.len());
        let body = self.match_values(&params, rows, &fail(Failure::Match, site));
        lambda(params, body, site)
    }

    pub fn body(&mut self, body: &'a Body, fallback: &Expr) -> Expr {
        self.with_bindings(&body.locals, body.span(), |this| {
            let results = body.results.iter().collect();
            this.first_of(results, fallback, body.span(), |this, (guards, result), fallback| {
                this.guarded(guards, result, fallback)
            })
        })
    }

    fn guarded(&mut self, guards: &'a [Statement], result: &'a ast::Expr, fallback: &Expr) -> Expr {
        match guards.split_first() {
            None => self.expr(result),
            Some((first, rest)) => {
                self.guard(first, fallback, |this, fallback| this.guarded(rest, result, fallback))
            }
        }
    }

    /// Goes on with `then` if `guard` holds.
    pub fn guard(
        &mut self,
        guard: &'a Statement,
        fallback: &Expr,
        then: impl FnOnce(&mut Self, &Expr) -> Expr,
    ) -> Expr {
        self.deeper(1, self.span, |this| match guard {
            Statement::Let(bindings, span) => {
                this.with_bindings(bindings, *span, |this| then(this, fallback))
            }
            Statement::Bind(pattern, value) => {
                let (value, pattern) = (this.expr(value), this.pattern(pattern));
                this.match_one(value, pattern, fallback, then)
            }
            Statement::Expr(condition) => {
                let (condition, body) = (this.expr(condition), then(this, fallback));
                if matches!(condition.kind, Kind::Con(Con::TRUE, _)) {
                    return body;
                }
                let (site, otherwise) = (condition.site, this.fall(fallback));
                this.branch(condition, body, otherwise, site)
            }
        })
    }

    /// `body` in the scope of `bindings`, which are cut into the smallest recursive groups.
    pub fn with_bindings(
        &mut self,
        bindings: &'a Bindings,
        span: Span,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        if bindings.list.is_empty() {
            return body(self);
        }
        let names: Vec<_> = bindings.list.iter().map(Binding::names).collect();
        self.check_distinct(names.iter().flatten().copied());
        let levels = names.iter().map(|names| names.len().max(1)).sum();
        self.deeper(levels, span, |this| {
            let mark = this.locals.mark();
            this.locals.open_group();
            let parts = this.bind_names(bindings, names);
            let mut lowered = Vec::new();
            for (index, (binding, parts)) in (0..).zip(bindings.list.iter().zip(&parts)) {
                this.locals.start_definition(Some(index));
                lowered.push(this.local_definition(binding, parts));
            }
            this.locals.start_definition(None);
            let body = body(this);
            this.locals.release(mark);
            let uses = this.locals.close_group();
            this.nest(lowered, uses, body)
        })
    }

    fn bind_names(
        &mut self,
        bindings: &'a Bindings,
        names: Vec<Vec<&'a Name>>,
    ) -> Vec<Vec<(&'a Name, Var)>> {
        let fixities: FxHashMap<_, _> =
            bindings.fixities.iter().map(|(name, it)| (&name.text, *it)).collect();
        let mut bind = |index, name: &'a Name| {
            let (local, fixity) = (self.fresh(&name.text), fixities.get(&name.text).copied());
            self.locals.define(&name.text, local, fixity.unwrap_or_default(), index);
            (name, local)
        };
        (0..)
            .zip(names)
            .map(|(index, names)| names.into_iter().map(|it| bind(index, it)).collect())
            .collect()
    }

    fn local_definition(&mut self, binding: &'a Binding, parts: &[(&'a Name, Var)]) -> Lowered {
        match binding {
            Binding::Function(name, clauses) => {
                let site = self.site(name.span);
                Lowered {
                    bindings: vec![(parts[0].1, self.function(clauses, site))],
                    strict: false,
                }
            }
            Binding::Pattern(pattern, body) => {
                let strict = matches!(pattern.kind, PatternKind::Bang(_));
                let unmatched = fail(Failure::Match, self.site(pattern.span));
                let (value, pattern) = (self.body(body, &unmatched), self.pattern(pattern));
                Lowered { bindings: self.destructure(pattern, value, parts, strict), strict }
            }
        }
    }

    /// Puts `body` inside the definitions, each outside those that use it.
    fn nest(&mut self, definitions: Vec<Lowered>, uses: Vec<(u32, u32)>, body: Expr) -> Expr {
        let mut graph = DiGraph::<_, ()>::new();
        definitions.into_iter().for_each(|definition| _ = graph.add_node(definition));
        graph.extend_with_edges(uses);
        tarjan_scc(&graph).into_iter().rfold(body, |mut body, mut group| {
            group.sort();
            let recursive = group.len() > 1 || graph.contains_edge(group[0], group[0]);
            let site = graph[group[0]].bindings.first().map_or(body.site, |first| first.1.site);
            if !recursive {
                let Lowered { bindings, strict } = &mut graph[group[0]];
                let forced = bindings.drain(..usize::from(*strict)).collect();
                return force_all(forced, lets(std::mem::take(bindings), body));
            }
            for &node in group.iter().rev().filter(|&&node| graph[node].strict) {
                body = self.seq(var(graph[node].bindings[0].0, site), body);
            }
            let bindings = group.iter().flat_map(|&node| std::mem::take(&mut graph[node].bindings));
            Kind::LetRec(bindings.collect(), Box::new(body)).at(site)
        })
    }

    /// Lazy bindings that give `parts` their share of `value`. If `strict`, the first is there to
    /// be evaluated, which matches the pattern.
    ///
    /// Each part selects one field from a variable, since that is the thunk that the collector
    /// can cut short. A nested pattern is first matched into a tuple of its variables.
    pub fn destructure(
        &mut self,
        pattern: Pattern<'a>,
        value: Expr,
        parts: &[(&'a Name, Var)],
        strict: bool,
    ) -> Vec<(Var, Expr)> {
        let pattern = pattern.matched_now();
        if parts.len() > MAX_LAZY_VARIABLES {
            let message = format!("a lazy pattern can bind at most {MAX_LAZY_VARIABLES} variables");
            return vec![(parts[0].1, self.report(Problem::new(pattern.span, message)))];
        }
        let site = self.site(pattern.span);
        let part =
            |name: &Name| parts.iter().find(|part| part.0.text == name.text).map(|part| part.1);
        // The constructor to select from, the part in each field, and the part that names the whole.
        let (con, fields, whole, value) = match &pattern.test {
            _ if parts.is_empty() && !strict => return Vec::new(),
            Test::Any | Test::Force if parts.len() == 1 => return vec![(parts[0].1, value)],
            Test::Constructor(con, fields) if self.is_flat(&pattern, strict) => {
                let fields =
                    fields.iter().map(|it| it.names.first().and_then(|it| part(it))).collect();
                (*con, fields, pattern.names.first().and_then(|it| part(it)), value)
            }
            _ if parts.len() == 1 && !strict => {
                let (name, only) = parts[0];
                let pick = |this: &mut Self, _: &Expr| var(this.locals.variable(&name.text), site);
                return vec![(
                    only,
                    self.match_one(value, pattern, &fail(Failure::Match, site), pick),
                )];
            }
            _ => {
                let con = self.types.tuple(parts.len());
                let pack = |this: &mut Self, _: &Expr| {
                    let found = parts.iter().map(|it| var(this.locals.variable(&it.0.text), site));
                    Kind::Con(con, found.collect()).at(site)
                };
                let packed = self.match_one(value, pattern, &fail(Failure::Match, site), pack);
                (con, parts.iter().map(|part| Some(part.1)).collect::<Vec<_>>(), None, packed)
            }
        };
        let mut bindings = Vec::new();
        let whole = match (whole, &value.kind) {
            (None, &Kind::Var(known)) if !strict => known,
            _ => {
                bindings.push((whole.unwrap_or_else(|| self.fresh("whole")), value));
                bindings[0].0
            }
        };
        for (index, part) in fields.iter().enumerate() {
            bindings.extend(part.map(|part| (part, self.select(whole, con, index, site))));
        }
        bindings
    }

    /// Whether `pattern` only names the fields of a constructor, with nothing to check at once.
    fn is_flat(&self, pattern: &Pattern, strict: bool) -> bool {
        let Test::Constructor(con, fields) = &pattern.test else { return false };
        let cannot_fail = !self.types.is_undeclared(*con) && self.types.siblings(*con).len() == 1;
        let plain = |field: &Pattern| matches!(field.test, Test::Any) && field.names.len() <= 1;
        fields.iter().all(plain)
            && pattern.names.len() <= usize::from(cannot_fail)
            && (cannot_fail || !strict)
    }

    fn select(&mut self, whole: Var, con: Con, index: usize, site: Site) -> Expr {
        let fields = self.fresh_fields(con);
        let alt = Alt { con, body: var(fields[index], site), fields };
        case(var(whole, site), self.fresh("_"), vec![alt], Some(fail(Failure::Match, site)), site)
    }
}
