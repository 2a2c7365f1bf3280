//! Puts together the program that `main` reaches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Lowering;
use super::definitions::{Declared, Form};
use super::names::Meaning;
use super::outcome::{self, Outcome};
use super::tags::{Tags, Usage};
use crate::diagnostic::Problem;
use crate::ir::build::{lambda, vars};
use crate::ir::{Definition, Expr, Global, Kind, Program, Site};
use crate::source::Span;

impl Lowering<'_> {
    pub fn link(mut self) -> Result<Program, Vec<Problem>> {
        self.check_written();
        let Some(main) = self.main().filter(|_| self.problems.is_empty()) else {
            return Err(self.problems);
        };
        let span = self.enter(main).span;
        let start = self.declare("main", span, Form::Start(main));
        let compare = self.library_function("compareData");
        let reached = self.reach(&[start, compare]);
        if reached.contains(&self.library_function("newSTRef")) {
            self.compare_apart(compare, "isReference", "compareReferences");
        }
        if self.usage(&reached).built.contains(&self.library_constructor("Down")) {
            self.compare_apart(compare, "isDown", "compareDown");
        }
        let reached = self.reach(&reached);
        let tags = self.make_tables(&reached);
        // A table with a long list in it calls the library.
        let reached = self.reach(&reached);
        if !self.problems.is_empty() {
            return Err(self.problems);
        }
        let numbers: FxHashMap<_, _> = reached.iter().copied().zip((0..).map(Global)).collect();
        let mut definitions = Vec::new();
        for (&global, name) in reached.iter().zip(self.distinct_names(&reached)) {
            let mut definition = self.lowered[global.0 as usize].take().expect("it was reached");
            definition.name = name;
            definition.body.rewrite(&mut |expr| match &mut expr.kind {
                Kind::Global(used) => *used = numbers[used],
                _ => self.settle(expr, &tags),
            });
            definitions.push(definition);
        }
        Ok(Program {
            definitions,
            main: numbers[&start],
            compare: numbers[&compare],
            constructors: tags.constructors,
            variables: self.variables,
            places: self.places,
            wholes: self.wholes,
        })
    }

    /// Lowers all that the user wrote, reached or not, and settles the arities that it implies.
    fn check_written(&mut self) {
        for index in 0..self.declared.len() {
            let declared = self.declared[index];
            let written = matches!(declared.form, Form::Function(_) | Form::Whole(..));
            if written && !self.modules[declared.module].library {
                self.lower(Global(index as u32));
            }
        }
        // A constructor that is never matched has as many fields as it is ever given.
        let mut calls = std::mem::take(&mut self.types.calls);
        calls.sort_by_key(|&(_, given, _)| std::cmp::Reverse(given));
        for (con, given, span) in calls {
            if given > self.types.settle_arity(con, given) {
                self.problems.push(self.wrong_arity(con, given, span));
            }
        }
        if self.problems.is_empty() {
            self.problems = self.types.misspellings();
        }
    }

    fn main(&mut self) -> Option<Global> {
        let found = self.scopes.last()?.unqualified("main").map(|entity| entity.meaning);
        let Some(Meaning::Global(main)) = found else {
            let start = Span::start_of(self.modules.last()?.file);
            self.problems.push(Problem::new(start, "the program has no `main`"));
            return None;
        };
        let declared = self.declared[main.0 as usize];
        if matches!(declared.form, Form::Function(clauses) if !clauses[0].patterns.is_empty()) {
            self.problems.push(Problem::new(declared.span, "`main` cannot take arguments"));
        }
        Some(main)
    }

    /// Lowers what `roots` can reach, and lists it in order of discovery.
    fn reach(&mut self, roots: &[Global]) -> Vec<Global> {
        let mut found = roots.to_vec();
        let mut seen: FxHashSet<_> = roots.iter().copied().collect();
        let mut next = 0;
        while let Some(&global) = found.get(next) {
            next += 1;
            self.lower(global).body.walk(&mut |expr| match expr.kind {
                Kind::Global(used) if seen.insert(used) => found.push(used),
                _ => {}
            });
        }
        found
    }

    fn usage(&mut self, globals: &[Global]) -> Usage {
        let mut usage = Usage::default();
        globals.iter().for_each(|&global| usage.add(&self.lower(global).body));
        usage
    }

    /// Makes `compare` hand the values that pass `test` to a function of their own. A program
    /// that has no such values is spared the test.
    fn compare_apart(&mut self, compare: Global, test: &'static str, function: &'static str) {
        let Definition { params, body, .. } = self.lower(compare).clone();
        let site = body.site;
        let args = vars(&params, site);
        let test = self.call_library(test, args[..1].to_vec(), site);
        let apart = self.call_library(function, args, site);
        let body = self.branch(test, apart, body, site);
        self.define(compare, lambda(params, body, site));
    }

    /// The expression that runs `main` and prints its value.
    pub fn start(&mut self, main: Global, site: Site) -> Expr {
        let reached = self.reach(&[main]);
        let emits = ["emit", "emitInt", "st32"].map(|name| self.library_function(name));
        let runner = match outcome::of_main(&self.lowered, main, self.library_constructor("IO")) {
            Outcome::Never | Outcome::Number => "printNumber",
            Outcome::Action => "perform",
            Outcome::Anything if reached.iter().any(|it| emits.contains(it)) => "finishAfterOutput",
            Outcome::Anything => "finish",
        };
        self.call_library(runner, vec![Kind::Global(main).at(site)], site)
    }

    /// Tags the constructors that `reached` uses, and fills in the tables among it.
    fn make_tables(&mut self, reached: &[Global]) -> Tags {
        let mut usage = self.usage(reached);
        let mut tables = Vec::new();
        for &global in reached {
            if let Form::Table(table) = self.declared[global.0 as usize].form {
                tables.push((table, global));
            }
        }
        let tags = Tags::new(&self.types, &usage);
        tables.sort();
        for (table, global) in tables {
            let span = self.enter(self.library_function(table.user())).span;
            let site = self.site(span);
            let value = self.table(table, &tags, &usage, site);
            usage.add(&value);
            self.define(global, value);
        }
        tags
    }

    /// The main module keeps its names. Another's is qualified if it would be the same.
    fn distinct_names(&self, reached: &[Global]) -> Vec<String> {
        let declared = || reached.iter().map(|global| self.declared[global.0 as usize]);
        let mut uses = FxHashMap::<_, usize>::default();
        declared().for_each(|it| *uses.entry(it.name).or_default() += 1);
        let name = |it: Declared| match it.form {
            Form::Start(_) => "<start>".to_owned(),
            Form::Whole(..) => format!("<{}>", it.name),
            _ if uses[it.name] == 1 || it.module + 1 == self.modules.len() => it.name.to_owned(),
            _ => format!("{}.{}", self.modules[it.module].name, it.name),
        };
        declared().map(name).collect()
    }
}
