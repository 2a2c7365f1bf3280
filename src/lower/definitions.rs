//! Top-level definitions: declaring them all, and lowering each.

use rustc_hash::FxHashMap;

use super::context::Lowering;
use super::intrinsics::INTRINSICS;
use super::modules::Module;
use super::names::{Entity, Meaning, Scope};
use super::tables::{TABLES, Table};
use crate::diagnostic::Problem;
use crate::ir::build::{fail, var};
use crate::ir::{Con, Definition, Expr, Failure, Global, Kind};
use crate::source::Span;
use crate::syntax::ast::{Binding, Body, Clause, Name, Pattern};
use crate::syntax::fixity::Fixity;

/// A top-level definition that may not have been lowered yet.
#[derive(Clone, Copy)]
pub struct Declared<'a> {
    pub name: &'a str,
    pub span: Span,
    pub module: usize,
    pub form: Form<'a>,
}

#[derive(Clone, Copy)]
pub enum Form<'a> {
    Function(&'a [Clause]),
    /// The right side of a pattern binding.
    Whole(&'a Pattern, &'a Body),
    /// One of the variables of a pattern binding.
    Part(Global, &'a Pattern),
    /// The selector of a field, in the type of this constructor.
    Field(Con),
    Table(Table),
    /// Runs this `main` and prints its value.
    Start(Global),
}

impl<'a> Lowering<'a> {
    /// Gives a meaning to each name that the next module defines, and makes its scope.
    pub fn declare_module(&mut self, module: &'a Module) {
        self.module = self.scopes.len();
        let syntax = &module.syntax;
        let mut written: Vec<(&Name, Meaning, Option<&str>)> = Vec::new();
        let fixities: FxHashMap<&str, Fixity> =
            syntax.bindings.fixities.iter().map(|(name, fixity)| (&*name.text, *fixity)).collect();
        let fixity = |name: &str| fixities.get(name).copied().unwrap_or_default();
        for data in &syntax.types {
            if data.derives("Ix") && !data.is_enumeration() {
                let problem = Problem::new(data.name.span, "only an enumeration can derive `Ix`");
                self.problems.push(problem.help("index by an integer, a pair or a triple"));
            }
            let cons = self.types.declare(data, module.library, |name| fixity(name).precedence);
            let owner = Some(&*data.name.text);
            // Constructors may share a field, but one constructor may not have it twice.
            let mut last_seen_in = FxHashMap::default();
            for (constructor, con) in data.constructors.iter().zip(cons) {
                written.push((&constructor.name, Meaning::Constructor(con), owner));
                for label in constructor.fields.iter().filter_map(|field| field.label.as_ref()) {
                    if last_seen_in.insert(&label.text, con).is_none_or(|last| last == con) {
                        let selector = self.declare(&label.text, label.span, Form::Field(con));
                        written.push((label, Meaning::Global(selector), owner));
                    }
                }
            }
        }
        for binding in &syntax.bindings.list {
            let form = match binding {
                Binding::Function(_, clauses) => Form::Function(clauses),
                Binding::Pattern(pattern, body) => {
                    let name = pattern.variables().first().map_or("_", |first| &first.text);
                    Form::Part(
                        self.declare(name, pattern.span, Form::Whole(pattern, body)),
                        pattern,
                    )
                }
            };
            for name in binding.names() {
                written.push((
                    name,
                    Meaning::Global(self.declare(&name.text, name.span, form)),
                    None,
                ));
            }
        }
        self.check_distinct(written.iter().map(|entry| entry.0));
        let entity = |name, meaning, owner| Entity { name, meaning, fixity: fixity(name), owner };
        let mut own: Vec<_> = written
            .into_iter()
            .map(|(name, meaning, owner)| entity(&name.text, meaning, owner))
            .collect();
        if module.library && module.name == crate::prelude::PRIMITIVE {
            own.extend(
                INTRINSICS.iter().map(|&(name, it)| entity(name, Meaning::Intrinsic(it), None)),
            );
            for (name, table) in TABLES {
                let global = self.declare(name, Span::start_of(module.file), Form::Table(table));
                own.push(entity(name, Meaning::Global(global), None));
            }
        }
        let scope = Scope::new(self.modules, &self.scopes, own, &mut self.problems);
        self.scopes.push(scope);
    }

    pub fn declare(&mut self, name: &'a str, span: Span, form: Form<'a>) -> Global {
        self.declared.push(Declared { name, span, module: self.module, form });
        self.lowered.push(None);
        Global(self.declared.len() as u32 - 1)
    }

    /// Makes `global` the definition that names are resolved in, and that faults will name.
    pub fn enter(&mut self, global: Global) -> Declared<'a> {
        let declared = self.declared[global.0 as usize];
        (self.module, self.span) = (declared.module, declared.span);
        self.function = declared.name.into();
        declared
    }

    /// Lowers `global` unless that has been done.
    pub fn lower(&mut self, global: Global) -> &Definition {
        if self.lowered[global.0 as usize].is_none() {
            let Declared { name, span, form, .. } = self.enter(global);
            let site = self.site(span);
            let body = match form {
                Form::Function(clauses) => self.function(clauses, site),
                Form::Whole(pattern, body) => {
                    self.pattern(pattern);
                    self.body(body, &fail(Failure::Match, site))
                }
                Form::Part(whole, pattern) => {
                    let (whole, pattern) = (Kind::Global(whole).at(site), self.pattern(pattern));
                    let part = |this: &mut Self, _: &Expr| var(this.locals.variable(name), site);
                    self.match_one(whole, pattern.matched_now(), &fail(Failure::Match, site), part)
                }
                Form::Field(con) => self.selector(con, name, site),
                Form::Start(main) => self.start(main, site),
                // Filled in when the constructors have their tags.
                Form::Table(_) => fail(Failure::Type, site),
            };
            self.define(global, body);
        }
        self.lowered[global.0 as usize].as_ref().expect("it has just been lowered")
    }

    pub fn define(&mut self, global: Global, value: Expr) {
        let (params, body) = match value.kind {
            Kind::Lam(params, body) => (params, *body),
            _ => (Vec::new(), value),
        };
        let name = self.declared[global.0 as usize].name.to_owned();
        self.lowered[global.0 as usize] = Some(Definition { name, params, body });
    }
}
