//! Top-level definitions.
//!
//! The machine has no static heap, so the constants are a `letrec` around `main`, and are passed
//! to the functions that need them. That makes each collectable once no such function can run.
//! A binding group that needs many takes them as one tree, which its callers treat as a constant.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use super::{Binding, Builder};
use crate::codegen::flow::{Arg, BlockId, Cases, Head, Node, Role, Step, Var};
use crate::codegen::tree::Tree;
use crate::ir::{self, Con, Expr, Global, Kind, Program, Site};

/// The most constants that are passed one by one to a recursive group, and to any other function.
const LOOSE: [usize; 2] = [3, 8];
/// The largest constant data, in nodes of Core, that is built afresh wherever it is used.
const REBUILT: usize = 5;

#[derive(Clone, Debug, Default)]
pub struct Meaning<'a> {
    form: Option<Form<'a>>,
    /// The constants and trees that a use of this definition needs.
    needs: Vec<Var>,
}

#[derive(Clone, Copy, Debug)]
enum Form<'a> {
    Bound(Binding),
    Rebuilt(&'a Expr),
}

impl<'a> Builder<'a> {
    pub(super) fn whole_program(&mut self) {
        let program = self.program;
        let mut uses = DiGraphMap::<Global, (), FxBuildHasher>::default();
        for global in program.reachable() {
            uses.add_node(global);
            program[global].body.walk(&mut |expr| {
                program.global_used_by(expr).map(|used| uses.add_edge(global, used, ()));
            });
        }
        let main = &program[program.main].body;
        self.anonymous(Role::Function, main.site, |this| {
            for group in kosaraju_scc(&uses) {
                let cyclic = group.len() > 1 || uses.contains_edge(group[0], group[0]);
                if group == [program.main] && !cyclic {
                    this.name = program[program.main].name.as_str().into();
                    return this.tail(main);
                }
                let used = group.iter().flat_map(|&global| uses.neighbors(global));
                let needs = used.flat_map(|used| &this.globals[used.0 as usize].needs);
                this.group(&group, cyclic, needs.copied().collect());
            }
            let main = this.global(program.main, main.site);
            let main = this.value(main, program[program.main].body.site);
            this.end(program[program.main].body.site, Step::Enter(main));
        });
    }

    /// Compiles a binding group, all of whose other `needs` have been bound.
    fn group(&mut self, group: &[Global], cyclic: bool, mut needs: Vec<Var>) {
        let (mut functions, mut constants) = (Vec::new(), Vec::new());
        for &global in group {
            let definition = &self.program[global];
            self.name = definition.name.as_str().into();
            let body = &definition.body;
            let (form, needs) = if let Some((params, body)) = as_function(self.program, global) {
                let block = self.declare(params, body.site);
                functions.push((global, block, params, body));
                (Form::Bound(Binding::Block(block)), Vec::new())
            } else if cyclic {
                let (var, head) = self.reserve(body);
                constants.push((global, var, head));
                needs.push(var);
                (Form::Bound(Binding::Arg(Arg::Var(var))), vec![var])
            } else if is_literal(body) && body.size() <= REBUILT {
                (Form::Rebuilt(body), Vec::new())
            } else {
                match self.binding(body) {
                    bound @ Binding::Arg(arg) => (Form::Bound(bound), Vec::from_iter(arg.var())),
                    alias => (Form::Bound(alias), needs.clone()),
                }
            };
            if let Form::Bound(binding) = form {
                self.gloss(binding, &self.name.clone());
            }
            self.globals[global.0 as usize] = Meaning { form: Some(form), needs };
        }
        needs.sort();
        needs.dedup();
        let is_packed = !functions.is_empty() && needs.len() > LOOSE[usize::from(!cyclic)];
        let environment = is_packed.then(|| {
            let leaves = needs.drain(..).map(Tree::leaf).collect();
            let tree = Tree::balanced(leaves, || self.flow.fresh());
            self.build(&tree, self.program[group[0]].body.site);
            needs.push(tree.var);
            tree
        });
        for &(global, ..) in &functions {
            self.globals[global.0 as usize].needs = needs.clone();
        }
        for (global, var, head) in constants {
            self.name = self.program[global].name.as_str().into();
            self.fill(var, head, &self.program[global].body);
        }
        self.environment = environment;
        for (_, block, params, body) in functions {
            self.function(block, params, body);
        }
        self.environment = None;
    }

    fn build(&mut self, tree: &Tree, site: Site) {
        if !tree.is_leaf() {
            tree.members().iter().for_each(|member| self.build(member, site));
            let args = tree.member_vars().into_iter().map(Arg::Var).collect();
            let node = Node { head: Head::Con(Con::LINK), args };
            self.emit(site, |next| Step::Alloc { var: tree.var, node, next });
        }
    }

    /// Fetches what `global` needs, and gives its meaning.
    pub(super) fn global(&mut self, global: Global, site: Site) -> Binding {
        let Meaning { form, needs } = self.globals[global.0 as usize].clone();
        if let Some(mut tree) = self.environment.clone() {
            tree.prune(&|var| needs.contains(&var));
            tree.for_each(&mut |link| {
                if !link.is_leaf() {
                    let fields = link.member_vars();
                    self.emit(site, |next| Step::Eval(Cases::open(link.var, fields, next)));
                }
            });
        }
        match form.expect("groups come in order of dependency") {
            Form::Bound(binding) => binding,
            Form::Rebuilt(data) => self.binding(data),
        }
    }

    /// The block of `global`, if it is a function.
    pub(super) fn global_block(&self, global: Global) -> Option<BlockId> {
        match self.globals[global.0 as usize].form {
            Some(Form::Bound(Binding::Block(block))) => Some(block),
            _ => None,
        }
    }
}

fn as_function(program: &Program, global: Global) -> Option<(&[ir::Var], &Expr)> {
    let definition = &program[global];
    match (&definition.params[..], &definition.body.kind) {
        ([], Kind::Lam(params, body)) => Some((params, body)),
        ([], _) => None,
        (params, _) => Some((params, &definition.body)),
    }
}

fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Int(_) | Kind::Char(_) => true,
        Kind::Con(_, fields) => ir::deep(|| fields.iter().all(is_literal)),
        _ => false,
    }
}
