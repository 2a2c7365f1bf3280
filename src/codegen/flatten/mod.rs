//! From Core to the flow graph: makes every evaluation and every allocation a step of its own.

mod constants;
mod functions;
mod lazy;
mod primitives;
mod strict;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::flow::{Arg, At, Block, BlockId, Cases, Flow, Role, Step, Var};
use super::glossary::{Glossary, Term};
use super::tree::Tree;
use crate::ir::{self, Con, Program, Site};
use crate::machine::Atom;

pub fn flatten(program: &Program, speculate: bool) -> (Flow, Glossary) {
    let mut builder = Builder {
        program,
        speculate,
        flow: Flow::default(),
        glossary: Glossary::default(),
        cursor: At(0),
        name: "main".into(),
        scope: vec![Binding::Arg(Arg::ZERO); program.variables.len()],
        globals: vec![constants::Meaning::default(); program.definitions.len()],
        environment: None,
        closures: FxHashMap::default(),
        unfinished: Vec::new(),
        most_applied: 0,
    };
    builder.whole_program();
    builder.finish_closures();
    builder.glossary.complete(&builder.flow);
    (builder.flow, builder.glossary)
}

/// What a name of Core has become.
#[derive(Clone, Copy, Debug)]
enum Binding {
    Arg(Arg),
    /// A known function or a join point.
    Block(BlockId),
}

struct Builder<'a> {
    program: &'a Program,
    speculate: bool,
    flow: Flow,
    glossary: Glossary,
    /// The point whose step comes next.
    cursor: At,
    /// That of the definition at hand.
    name: Arc<str>,
    scope: Vec<Binding>,
    globals: Vec<constants::Meaning<'a>>,
    /// Where the function at hand finds its constants, if they are not passed one by one.
    environment: Option<Tree>,
    /// The block for a function that has been given this many arguments.
    closures: FxHashMap<(BlockId, usize), BlockId>,
    /// The closures that have no entries yet.
    unfinished: Vec<(BlockId, usize)>,
    /// The most arguments in any one call of an unknown function.
    most_applied: usize,
}

impl Builder<'_> {
    fn block(&mut self, role: Role, params: Vec<Var>, site: Site) -> BlockId {
        let block = BlockId(self.flow.blocks.len() as u32);
        let entry = self.flow.hole(block, site);
        self.flow.blocks.push(Block { name: self.name.clone(), role, params, entry });
        self.glossary.locate(Term::Block(block), site);
        block
    }

    /// Gives `block` the steps that `body` emits.
    fn define(&mut self, block: BlockId, body: impl FnOnce(&mut Self)) {
        let cursor = std::mem::replace(&mut self.cursor, self.flow[block].entry);
        ir::deep(|| body(self));
        self.cursor = cursor;
    }

    /// A block without parameters.
    fn anonymous(&mut self, role: Role, site: Site, body: impl FnOnce(&mut Self)) -> BlockId {
        let block = self.block(role, Vec::new(), site);
        self.define(block, body);
        block
    }

    fn hole(&mut self) -> At {
        let here = &self.flow[self.cursor];
        self.flow.hole(here.block, here.site)
    }

    /// Emits a step that has one way out.
    fn emit(&mut self, site: Site, step: impl FnOnce(At) -> Step) {
        let next = self.hole();
        self.end(site, step(next));
        self.cursor = next;
    }

    fn end(&mut self, site: Site, step: Step) {
        let point = &mut self.flow[self.cursor];
        (point.step, point.site) = (step, site);
    }

    fn fresh(&mut self, count: usize) -> Vec<Var> {
        (0..count).map(|_| self.flow.fresh()).collect()
    }

    fn bind(&mut self, name: ir::Var, binding: Binding) {
        self.scope[name.0 as usize] = binding;
        self.gloss(binding, &self.program.variables[name.0 as usize]);
    }

    fn gloss(&mut self, binding: Binding, name: &Arc<str>) {
        match binding {
            Binding::Arg(Arg::Var(var)) => self.glossary.call(Term::Var(var), name),
            Binding::Block(block) => self.glossary.call(Term::Block(block), name),
            Binding::Arg(Arg::Literal(_)) => {}
        }
    }

    fn bind_all(&mut self, names: &[ir::Var], vars: &[Var]) {
        names
            .iter()
            .zip(vars)
            .for_each(|(&name, &var)| self.bind(name, Binding::Arg(Arg::Var(var))));
        self.glossary.tell_apart(vars);
    }

    fn bare(&self, con: Con) -> Arg {
        Arg::Literal(Atom::con(self.program.constructors[con].tag))
    }

    fn in_variable(&mut self, arg: Arg, site: Site) -> Var {
        match arg {
            Arg::Var(var) => var,
            Arg::Literal(literal) => {
                let var = self.flow.fresh();
                self.emit(site, |next| Step::Load { var, literal, next });
                var
            }
        }
    }

    fn evaluate(&mut self, arg: Arg, site: Site) -> Arg {
        if let Arg::Var(var) = arg {
            self.emit(site, |next| Step::Eval(Cases::any(var, next)));
        }
        arg
    }

    /// Calls a block, and gives the variable that has its result.
    fn call(&mut self, block: BlockId, args: Vec<Arg>, site: Site) -> Var {
        let result = self.flow.fresh();
        self.emit(site, |next| Step::Call { block, args, cases: Cases::any(result, next) });
        result
    }
}
