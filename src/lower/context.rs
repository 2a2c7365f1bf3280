//! The state of lowering, and what all of its parts need: names, sites, variables and errors.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::datatypes::Datatypes;
use super::definitions::Declared;
use super::locals::Locals;
use super::modules::Module;
use super::names::{Meaning, Scope};
use crate::diagnostic::{MAX_SHOWN, Problem};
use crate::ir::build::fail;
use crate::ir::{Con, Definition, Expr, Failure, Global, Place, Site, Var};
use crate::machine::Config;
use crate::prelude;
use crate::source::{Source, Span};
use crate::syntax::ast::Name;
use crate::syntax::fixity::Fixity;
use crate::syntax::{MAX_NESTING, too_deep};

pub struct Lowering<'a> {
    pub config: &'a Config,
    sources: &'a [Source],
    pub modules: &'a [Module],
    /// One for each module.
    pub scopes: Vec<Scope<'a>>,
    pub types: Datatypes<'a>,
    /// Indexed by [`Global`], as `lowered` is.
    pub declared: Vec<Declared<'a>>,
    pub lowered: Vec<Option<Definition>>,
    pub variables: Vec<Arc<str>>,
    pub places: Vec<Place>,
    /// See [`Program::wholes`](crate::ir::Program::wholes).
    pub wholes: FxHashMap<Site, Site>,
    pub problems: Vec<Problem>,
    /// The labels that something jumps to.
    pub targets: FxHashSet<Var>,

    // Where lowering has got to.
    pub module: usize,
    pub function: Arc<str>,
    /// Where the top-level definition is named.
    pub span: Span,
    pub locals: Locals<'a>,
    depth: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(sources: &'a [Source], modules: &'a [Module], config: &'a Config) -> Self {
        let mut lowering = Lowering {
            config,
            sources,
            modules,
            scopes: Vec::new(),
            types: Datatypes::default(),
            declared: Vec::new(),
            lowered: Vec::new(),
            variables: Vec::new(),
            places: Vec::new(),
            wholes: FxHashMap::default(),
            problems: Vec::new(),
            targets: FxHashSet::default(),
            module: 0,
            function: Arc::default(),
            span: Span::default(),
            locals: Locals::default(),
            depth: 0,
        };
        modules.iter().for_each(|module| lowering.declare_module(module));
        lowering
    }

    /// Takes the prelude's type that has this constructor out of the program's scope.
    pub fn hiding_type_of(mut self, constructor: &'a str) -> Self {
        let hidden = self.types.siblings(self.library_constructor(constructor));
        let hidden: Vec<_> = hidden.map(Meaning::Constructor).collect();
        let scopes = self.scopes.iter_mut().zip(self.modules);
        scopes.filter(|(_, module)| !module.library).for_each(|(scope, _)| scope.forget(&hidden));
        self
    }

    pub fn site(&mut self, span: Span) -> Site {
        self.places.push(Place {
            function: self.function.clone(),
            file: self.sources[span.file as usize].name().clone(),
            line: span.line,
            column: span.column,
            bytes: span.start..span.end,
        });
        Site(self.places.len() as u32 - 1)
    }

    pub fn fresh(&mut self, name: &str) -> Var {
        self.variables.push(name.into());
        Var(self.variables.len() as u32 - 1)
    }

    pub fn fresh_many(&mut self, count: usize, name: &str) -> Vec<Var> {
        (0..count).map(|_| self.fresh(name)).collect()
    }

    /// Records an error, and gives something to stand for the expression at fault.
    pub fn report(&mut self, problem: Problem) -> Expr {
        self.problems.push(problem);
        fail(Failure::Type, Site::default())
    }

    /// Whether something that nests `levels` further is within the limit. If not, it is reported.
    pub fn fits(&mut self, levels: usize, span: Span) -> bool {
        let fits = self.depth + levels <= MAX_NESTING;
        if !fits && self.problems.last().is_none_or(|last| *last != too_deep(last.span)) {
            self.problems.push(too_deep(span));
        }
        fits
    }

    /// Lowers something whose parts are up to `levels` deeper in Core.
    pub fn deeper(
        &mut self,
        levels: usize,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        if !self.fits(levels, span) {
            return fail(Failure::Type, Site::default());
        }
        self.depth += levels;
        let lowered = lower(self);
        self.depth -= levels;
        lowered
    }

    pub fn check_distinct(&mut self, names: impl IntoIterator<Item = &'a Name>) {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(other) = seen.insert(&name.text, name.span) {
                let (first, second) = (other.min(name.span), other.max(name.span));
                let message = format!("`{name}` is already defined, on line {}", first.line);
                self.problems.push(Problem::new(second, message));
            }
        }
    }

    pub fn fixity(&self, name: &'a Name) -> Fixity {
        if &*name.text == ":" {
            return Fixity::CONS;
        }
        let top_level = || Some(self.scopes[self.module].find(name)?.ok()?.fixity);
        self.locals.fixity(name).or_else(top_level).unwrap_or_default()
    }

    /// What `name` means at the top level. A constructor that nothing declares is made here.
    pub fn meaning(&mut self, name: &'a Name) -> Result<Meaning, Problem> {
        if let Some(found) = self.scopes[self.module].find(name) {
            return found.map(|entity| entity.meaning);
        }
        if !name.is_constructor() || name.qualifier.is_some() {
            return Err(self.undefined(name));
        }
        // The language itself builds these, so no list of imports can leave them out.
        Ok(Meaning::Constructor(match &*name.text {
            "False" => Con::FALSE,
            "True" => Con::TRUE,
            "Nil" => Con::NIL,
            "Cons" | ":" => Con::CONS,
            _ if self.modules[self.module].library => return Err(self.undefined(name)),
            _ => self.types.undeclared(name),
        }))
    }

    fn undefined(&self, name: &Name) -> Problem {
        let problem = Problem::new(name.span, format!("`{name}` is not defined"));
        if self.problems.len() > MAX_SHOWN {
            return problem;
        }
        let visible = || self.scopes[self.module].names(name);
        match (&name.qualifier, prelude::advice(&name.text)) {
            (Some(module), _) if visible().next().is_none() => {
                problem.help(format!("no module is imported as `{module}`"))
            }
            (None, Some(advice)) => problem.help(advice),
            _ => problem.suggest(&name.text, visible().chain(self.locals.names())),
        }
    }

    fn runtime(&self, name: &'a str) -> Meaning {
        let runtime = self.modules.iter().position(|module| module.name == prelude::RUNTIME);
        let found = runtime.and_then(|runtime| self.scopes[runtime].unqualified(name));
        found.unwrap_or_else(|| panic!("the library has no `{name}`")).meaning
    }

    /// A function of the library, whatever the program calls by that name.
    pub fn library_function(&self, name: &'a str) -> Global {
        let Meaning::Global(global) = self.runtime(name) else { panic!("`{name}` is no function") };
        global
    }

    pub fn library_constructor(&self, name: &'a str) -> Con {
        let Meaning::Constructor(con) = self.runtime(name) else {
            panic!("`{name}` is no constructor")
        };
        con
    }
}
