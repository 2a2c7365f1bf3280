//! Pattern matching, as a backtracking automaton.
//!
//! Rows are cut into blocks whose first patterns make the same kind of test. A block that fails
//! jumps to the next, so each right side is lowered once and the code is linear in the patterns.
//! What a match does on failure is its *fallback*: a small expression without binders.

use std::hash::Hash;
use std::mem::{discriminant, replace};

use rustc_hash::FxHashMap;

use super::context::Lowering;
use super::patterns::{Pattern, Test};
use crate::diagnostic::{Problem, closest};
use crate::ir::build::{binary, case, force, int, lets, var};
use crate::ir::{Alt, Con, Expr, Join, Kind, Prim, Site, Var};
use crate::source::Span;
use crate::syntax::ast::Name;

/// More literals than this are searched by halving.
const MAX_CHAIN: usize = 8;

/// Lowers what follows a match, given the fallback.
type Continuation<'a, 'r> = Box<dyn FnOnce(&mut Lowering<'a>, &Expr) -> Expr + 'r>;

/// One equation or alternative, part of the way through its patterns.
pub struct Row<'a, 'r> {
    /// Those still to match, in reverse order.
    patterns: Vec<Pattern<'a>>,
    bound: Vec<(&'a Name, Var)>,
    /// Lazy patterns, and the values that they will be matched against.
    postponed: Vec<(Pattern<'a>, Var)>,
    then: Continuation<'a, 'r>,
}

impl<'a, 'r> Row<'a, 'r> {
    pub fn new(
        mut patterns: Vec<Pattern<'a>>,
        then: impl FnOnce(&mut Lowering<'a>, &Expr) -> Expr + 'r,
    ) -> Self {
        patterns.reverse();
        Row { patterns, bound: Vec::new(), postponed: Vec::new(), then: Box::new(then) }
    }

    fn next(&self) -> &Pattern<'a> {
        self.patterns.last().expect("a row has a pattern for each value")
    }

    /// Takes the next pattern, as matched by `value`, and gives the test that is left of it.
    fn take(&mut self, value: Var) -> Test<'a> {
        let Pattern { names, test, .. } =
            self.patterns.pop().expect("a row has a pattern for each value");
        self.bound.extend(names.into_iter().map(|name| (name, value)));
        let Test::Lazy(inner) = test else { return test };
        self.postponed.push((*inner, value));
        Test::Any
    }
}

impl<'a> Lowering<'a> {
    /// A variable for each of the rows' next `count` columns, named as some row names it.
    pub fn columns(&mut self, rows: &[Row<'a, '_>], count: usize) -> Vec<Var> {
        let name = |column: usize| {
            let mut patterns =
                rows.iter().map(|row| &row.patterns[row.patterns.len() - 1 - column]);
            patterns.find(|pattern| !pattern.names.is_empty()).map_or("arg", Pattern::label)
        };
        (0..count).map(|column| self.fresh(name(column))).collect()
    }

    /// Matches `values` from left to right against the first row that fits.
    pub fn match_values(
        &mut self,
        values: &[Var],
        rows: Vec<Row<'a, '_>>,
        fallback: &Expr,
    ) -> Expr {
        self.match_rows(&mut values.iter().rev().copied().collect(), rows, fallback)
    }

    pub fn match_one(
        &mut self,
        value: Expr,
        pattern: Pattern<'a>,
        fallback: &Expr,
        then: impl FnOnce(&mut Self, &Expr) -> Expr,
    ) -> Expr {
        self.match_value(value, vec![Row::new(vec![pattern], then)], fallback)
    }

    pub fn match_value(&mut self, value: Expr, rows: Vec<Row<'a, '_>>, fallback: &Expr) -> Expr {
        if let Kind::Var(known) = value.kind {
            return self.match_values(&[known], rows, fallback);
        }
        let (named, evaluates) = (self.columns(&rows, 1)[0], rows[0].next().evaluates());
        let mut matched = self.match_values(&[named], rows, fallback);
        match &mut matched.kind {
            _ if !evaluates => lets(vec![(named, value)], matched),
            Kind::Case(case) if case.scrutinee.kind == Kind::Var(named) => {
                (case.scrutinee, case.binder) = (value, named);
                matched
            }
            _ => force(named, value, matched),
        }
    }

    /// A copy of `fallback`, for a place where a match fails.
    pub fn fall(&mut self, fallback: &Expr) -> Expr {
        if let Kind::Jump(label, _) = fallback.kind {
            self.targets.insert(label);
        }
        fallback.clone()
    }

    /// Lowers each choice, of which there is at least one, to fall back on the next.
    pub fn first_of<T>(
        &mut self,
        choices: Vec<T>,
        fallback: &Expr,
        span: Span,
        mut lower: impl FnMut(&mut Self, T, &Expr) -> Expr,
    ) -> Expr {
        let site = fallback.site;
        self.deeper(choices.len() - 1, span, |this| {
            let labels = this.fresh_many(choices.len() - 1, "next");
            let jumps = labels.iter().map(|&label| Kind::Jump(label, Vec::new()).at(site));
            let pairs = choices.into_iter().zip(jumps.chain([fallback.clone()]));
            let mut lowered: Vec<_> =
                pairs.map(|(choice, next)| lower(this, choice, &next)).collect();
            let last = lowered.pop().expect("there is a choice");
            lowered.into_iter().zip(labels).rfold(last, |body, (scope, label)| {
                if !this.targets.remove(&label) {
                    return scope;
                }
                Kind::Join(Box::new(Join { label, params: Vec::new(), body, scope })).at(site)
            })
        })
    }

    /// `values` is a stack, whose top is matched next. It is left as it was found.
    fn match_rows(
        &mut self,
        values: &mut Vec<Var>,
        rows: Vec<Row<'a, '_>>,
        fallback: &Expr,
    ) -> Expr {
        let Some(value) = values.pop() else {
            let span = self.span;
            return self.first_of(rows, fallback, span, Self::succeed);
        };
        let span = rows[0].next().span;
        let matched = self.deeper(1, span, |this| {
            this.first_of(blocks(rows), fallback, span, |this, block, fallback| {
                this.match_block(value, values, block, fallback)
            })
        });
        values.push(value);
        matched
    }

    fn succeed(&mut self, row: Row<'a, '_>, fallback: &Expr) -> Expr {
        let mark = self.locals.mark();
        row.bound.iter().for_each(|&(name, value)| self.locals.bind(&name.text, value));
        let mut selections = Vec::new();
        for (pattern, value) in row.postponed {
            let (mut names, site) = (Vec::new(), self.site(pattern.span));
            pattern.variables(&mut names);
            let parts: Vec<_> = names.into_iter().map(|it| (it, self.fresh(&it.text))).collect();
            selections.extend(self.destructure(pattern, var(value, site), &parts, false));
            parts.iter().for_each(|&(name, part)| self.locals.bind(&name.text, part));
        }
        let body = self.deeper(selections.len(), self.span, |this| (row.then)(this, fallback));
        self.locals.release(mark);
        lets(selections, body)
    }

    fn match_block(
        &mut self,
        value: Var,
        others: &mut Vec<Var>,
        mut rows: Vec<Row<'a, '_>>,
        fallback: &Expr,
    ) -> Expr {
        let first = rows[0].next();
        if !first.evaluates() {
            rows.iter_mut().for_each(|row| drop(row.take(value)));
            return self.match_rows(others, rows, fallback);
        }
        let site = self.site(first.span);
        let (mut constructors, mut numbers) = (Groups::new(), Groups::new());
        let (mut forced, mut twice) = (Vec::new(), Vec::new());
        for mut row in rows {
            let span = row.next().span;
            match row.take(value) {
                Test::Constructor(con, fields) => {
                    row.patterns.extend(fields.into_iter().rev());
                    constructors.add(con, span, row);
                }
                Test::Number(number) => numbers.add(number, span, row),
                Test::Both(both) => {
                    row.patterns.extend((*both).into_iter().rev());
                    twice.push(row);
                }
                _ => forced.push(row),
            }
        }
        // All the rows of a block have gone the same way.
        if !constructors.list.is_empty() {
            self.match_constructors(value, others, constructors.list, fallback, site)
        } else if !numbers.list.is_empty() {
            self.match_numbers(value, others, numbers.list, fallback, site)
        } else if !twice.is_empty() {
            others.extend([value; 2]);
            let matched = self.match_rows(others, twice, fallback);
            others.truncate(others.len() - 2);
            matched
        } else {
            let rest = self.match_rows(others, forced, fallback);
            self.seq(var(value, site), rest)
        }
    }

    fn match_constructors(
        &mut self,
        value: Var,
        others: &mut Vec<Var>,
        groups: Vec<Group<'a, '_, Con>>,
        fallback: &Expr,
        site: Site,
    ) -> Expr {
        let complete =
            self.check_family(&groups.iter().map(|it| (it.key, it.span)).collect::<Vec<_>>());
        let mut alts = Vec::new();
        for Group { key: con, rows, .. } in groups {
            let fields = self.columns(&rows, self.types.arity(con));
            others.extend(fields.iter().rev());
            let body = self.match_rows(others, rows, fallback);
            others.truncate(others.len() - fields.len());
            alts.push(Alt { con, fields, body });
        }
        let default = (!complete).then(|| self.fall(fallback));
        case(var(value, site), self.fresh("_"), alts, default, site)
    }

    /// Notes that one `case` tells these apart, and says whether they are all of a declared type.
    fn check_family(&mut self, seen: &[(Con, Span)]) -> bool {
        let declared = seen.iter().map(|it| it.0).find(|&con| !self.types.is_undeclared(con));
        let leader = declared.unwrap_or(seen[0].0);
        let mut siblings = 0;
        for &(con, span) in seen {
            if declared.is_some() && self.types.first_of(con) == self.types.first_of(leader) {
                siblings += 1;
            } else if let Some(problem) = declared.and_then(|_| self.mismatch(leader, con, span)) {
                self.problems.push(problem);
            } else {
                self.types.matched_together.push((leader, con));
            }
        }
        siblings == seen.len() && siblings == self.types.siblings(leader).len()
    }

    /// Why `con` cannot be matched beside the constructors of the type of `known`. An undeclared
    /// one can join the prelude's, since a program for York's F-lite may use `Nil` for its trees.
    fn mismatch(&self, known: Con, con: Con, span: Span) -> Option<Problem> {
        let name = &self.types[con].name;
        let names = || self.types.siblings(known).map(|sibling| &*self.types[sibling].name);
        let of_library = self.types.declaration(known).is_some_and(|it| it.library);
        let slip = name.len() > 3 && closest(name, names()).is_some();
        (!self.types.is_undeclared(con) || !of_library || slip).then(|| {
            let message =
                format!("`{name}` is not of the same type as `{}`", self.types[known].name);
            Problem::new(span, message).suggest(name, names())
        })
    }

    fn match_numbers(
        &mut self,
        value: Var,
        others: &mut Vec<Var>,
        mut groups: Vec<Group<'a, '_, i64>>,
        fallback: &Expr,
        site: Site,
    ) -> Expr {
        let mut size = MAX_CHAIN;
        if groups.len() > MAX_CHAIN {
            size /= 2;
            groups.sort_by_key(|group| group.key);
        }
        let (mut groups, mut chains) = (groups.into_iter(), Vec::new());
        while groups.len() > 0 {
            let arm = |group: Group<'a, '_, i64>| {
                (group.key, self.match_rows(others, group.rows, fallback))
            };
            let arms: Vec<_> = groups.by_ref().take(size).map(arm).collect();
            chains.push((arms[0].0, self.chain(value, arms, fallback, site)));
        }
        self.search(value, chains, site)
    }

    fn chain(&mut self, value: Var, arms: Vec<(i64, Expr)>, fallback: &Expr, site: Site) -> Expr {
        let otherwise = self.fall(fallback);
        arms.into_iter().rfold(otherwise, |otherwise, (number, body)| {
            let equal = binary(Prim::Eq, var(value, site), int(number, site), site);
            self.branch(equal, body, otherwise, site)
        })
    }
}

/// Cuts `rows` into runs whose next patterns make the same kind of test.
fn blocks<'a, 'r>(rows: Vec<Row<'a, 'r>>) -> Vec<Vec<Row<'a, 'r>>> {
    let mut blocks: Vec<Vec<Row>> = Vec::new();
    let mut last = None;
    for row in rows {
        let next = row.next();
        let kind = Some(discriminant(if next.evaluates() { &next.test } else { &Test::Any }));
        match (replace(&mut last, kind) == kind, blocks.last_mut()) {
            (true, Some(block)) => block.push(row),
            _ => blocks.push(vec![row]),
        }
    }
    blocks
}

/// The rows that test for the same constructor or number, and where the first of them does.
struct Group<'a, 'r, K> {
    key: K,
    span: Span,
    rows: Vec<Row<'a, 'r>>,
}

/// Groups in order of first appearance.
struct Groups<'a, 'r, K> {
    list: Vec<Group<'a, 'r, K>>,
    places: FxHashMap<K, usize>,
}

impl<'a, 'r, K: Copy + Eq + Hash> Groups<'a, 'r, K> {
    fn new() -> Self {
        Groups { list: Vec::new(), places: FxHashMap::default() }
    }

    fn add(&mut self, key: K, span: Span, row: Row<'a, 'r>) {
        let place = *self.places.entry(key).or_insert_with(|| {
            self.list.push(Group { key, span, rows: Vec::new() });
            self.list.len() - 1
        });
        self.list[place].rows.push(row);
    }
}
