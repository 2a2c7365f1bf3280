//! Effect analysis: which evaluations may read or write a device.
//!
//! In `say n k = emitInt n k`, evaluating `k` may print, and so may a call of `say`. Evaluating
//! `n` may not, unless some caller passes a thunk that prints. So a program that prints its result
//! has the same pure core as one that returns it.
//!
//! Each variable, constructor field and function result is a node, and effects flow along edges.
//! Function values that may meet are unified, and share nodes for their argument and result.
//! The message of `error` is no effect: a fault follows, and any other fault may take its place.

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use petgraph::visit::{Dfs, VisitMap, Visitable};
use rustc_hash::FxHashMap;

use crate::ir::{Con, Expr, Global, Kind, Prim, Program, Var, deep};
use crate::machine::MESSAGE_PORT;

type Node = NodeIndex;
type Graph = DiGraph<(), ()>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Device,
    Var(Var),
    /// The scrutinee of the case with this binder.
    Scrutinee(Var),
    Field(Con, usize),
    /// Comparison and `Slot` can reach any field.
    AnyField,
    Result(Global),
    /// A function that has been given this many arguments.
    Partial(Global, usize),
}

pub struct Effects {
    nodes: FxHashMap<Subject, Node>,
    acting: <Graph as Visitable>::Map,
}

impl Effects {
    pub fn of(program: &Program) -> Effects {
        let mut flow = Flow {
            program,
            graph: Graph::new(),
            nodes: FxHashMap::default(),
            classes: UnionFind::new_empty(),
            arrows: FxHashMap::default(),
            labels: FxHashMap::default(),
        };
        let device = flow.node(Subject::Device);
        for global in program.reachable() {
            let result = flow.node(Subject::Result(global));
            flow.expr(&program[global].body, result);
        }
        let mut search = Dfs::new(&flow.graph, device);
        while search.next(&flow.graph).is_some() {}
        Effects { nodes: flow.nodes, acting: search.discovered }
    }

    /// Whether evaluating the variable may have an effect.
    pub fn in_variable(&self, var: Var) -> bool {
        self.acts(Subject::Var(var))
    }

    /// Whether evaluating the scrutinee of the case with this binder may have an effect.
    pub fn in_scrutinee(&self, binder: Var) -> bool {
        self.acts(Subject::Scrutinee(binder))
    }

    pub fn in_call(&self, global: Global) -> bool {
        self.acts(Subject::Result(global))
    }

    fn acts(&self, subject: Subject) -> bool {
        self.nodes.get(&subject).is_some_and(|node| self.acting.is_visited(node))
    }
}

struct Flow<'a> {
    program: &'a Program,
    graph: Graph,
    nodes: FxHashMap<Subject, Node>,
    /// Nodes that may hold the same function.
    classes: UnionFind<usize>,
    /// The argument and result of each class of functions.
    arrows: FxHashMap<usize, [Node; 2]>,
    labels: FxHashMap<Var, &'a [Var]>,
}

impl<'a> Flow<'a> {
    fn fresh(&mut self) -> Node {
        self.classes.new_set();
        self.graph.add_node(())
    }

    fn node(&mut self, subject: Subject) -> Node {
        if let Some(&node) = self.nodes.get(&subject) {
            return node;
        }
        let node = self.fresh();
        self.nodes.insert(subject, node);
        match subject {
            Subject::Field(..) => {
                let any = self.node(Subject::AnyField);
                self.wait(node, any);
            }
            Subject::Partial(function, given) => {
                let [argument, result] = self.arrow(node);
                let params = &self.program[function].params;
                let param = self.node(Subject::Var(params[given]));
                let is_last = given + 1 == params.len();
                let next = if is_last {
                    Subject::Result(function)
                } else {
                    Subject::Partial(function, given + 1)
                };
                let next = deep(|| self.node(next));
                self.flow(argument, param);
                self.flow(next, result);
            }
            _ => {}
        }
        node
    }

    /// Evaluating `to` evaluates `from`.
    fn wait(&mut self, from: Node, to: Node) {
        self.graph.add_edge(from, to, ());
    }

    /// Evaluating `to` evaluates `from`, and gives the same value.
    fn flow(&mut self, from: Node, to: Node) {
        self.wait(from, to);
        self.unify(from, to);
    }

    fn unify(&mut self, a: Node, b: Node) {
        let mut work = vec![(a, b)];
        while let Some((a, b)) = work.pop() {
            let roots = [a, b].map(|node| self.classes.find_mut(node.index()));
            if !self.classes.union(roots[0], roots[1]) {
                continue;
            }
            let [first, second] = roots.map(|root| self.arrows.remove(&root));
            for (a, b) in first.into_iter().flatten().zip(second.into_iter().flatten()) {
                self.wait(a, b);
                self.wait(b, a);
                work.push((a, b));
            }
            self.arrows.extend(first.or(second).map(|arrow| (self.classes.find(roots[0]), arrow)));
        }
    }

    fn arrow(&mut self, function: Node) -> [Node; 2] {
        let class = self.classes.find_mut(function.index());
        let arrow =
            self.arrows.get(&class).copied().unwrap_or_else(|| [self.fresh(), self.fresh()]);
        self.arrows.insert(class, arrow);
        arrow
    }

    fn bind(&mut self, subject: Subject, bound: &'a Expr) -> Node {
        let node = self.node(subject);
        self.expr(bound, node);
        node
    }

    fn pass(&mut self, params: &[Var], args: &'a [Expr]) {
        for (&param, arg) in params.iter().zip(args) {
            self.bind(Subject::Var(param), arg);
        }
    }

    fn apply(&mut self, mut function: Node, args: &'a [Expr], into: Node) {
        for arg in args {
            self.wait(function, into);
            let [argument, result] = self.arrow(function);
            self.expr(arg, argument);
            function = result;
        }
        self.flow(function, into);
    }

    fn call(&mut self, function: Global, args: &'a [Expr], into: Node) {
        let params = &self.program[function].params;
        self.pass(params, args);
        let head = match args.len() < params.len() {
            true => self.node(Subject::Partial(function, args.len())),
            false => self.node(Subject::Result(function)),
        };
        self.apply(head, args.get(params.len()..).unwrap_or_default(), into);
    }

    /// Makes `expr` one of the things that `into` may stand for.
    fn expr(&mut self, expr: &'a Expr, into: Node) {
        if let Some((function, args)) = expr.as_call() {
            return deep(|| self.call(function, args, into));
        }
        deep(|| match &expr.kind {
            Kind::Var(var) => {
                let var = self.node(Subject::Var(*var));
                self.flow(var, into);
            }
            Kind::App(head, args) => {
                let function = self.fresh();
                self.expr(head, function);
                self.apply(function, args, into);
            }
            Kind::Con(con, fields) => {
                for (index, field) in fields.iter().enumerate() {
                    self.bind(Subject::Field(*con, index), field);
                }
            }
            Kind::Prim(prim, operands) => self.primitive(*prim, operands, into),
            Kind::Let(var, bound, body) => {
                self.bind(Subject::Var(*var), bound);
                self.expr(body, into);
            }
            Kind::LetRec(bindings, body) => {
                bindings.iter().for_each(|(var, bound)| _ = self.bind(Subject::Var(*var), bound));
                self.expr(body, into);
            }
            Kind::Case(case) => {
                let scrutinee = self.bind(Subject::Scrutinee(case.binder), &case.scrutinee);
                let binder = self.node(Subject::Var(case.binder));
                self.wait(scrutinee, into);
                self.unify(scrutinee, binder);
                for alt in &case.alts {
                    for (index, &var) in alt.fields.iter().enumerate() {
                        let nodes = [Subject::Field(alt.con, index), Subject::Var(var)];
                        let [field, var] = nodes.map(|it| self.node(it));
                        self.flow(field, var);
                    }
                }
                case.branches().for_each(|branch| self.expr(branch, into));
            }
            Kind::Join(join) => {
                self.labels.insert(join.label, &join.params);
                self.expr(&join.body, into);
                self.expr(&join.scope, into);
            }
            Kind::Jump(label, args) => self.pass(self.labels[label], args),
            Kind::Global(_) | Kind::Int(_) | Kind::Char(_) | Kind::Lam(..) | Kind::Fail(_) => {}
        })
    }

    fn primitive(&mut self, prim: Prim, operands: &'a [Expr], into: Node) {
        for operand in operands {
            let node = self.fresh();
            self.expr(operand, node);
            self.wait(node, into);
        }
        let on_numbers = operands.iter().any(|it| matches!(it.kind, Kind::Int(_) | Kind::Char(_)));
        let source = match prim {
            Prim::Store if operands[0].kind == Kind::Int(MESSAGE_PORT) => return,
            Prim::Load | Prim::Store => Subject::Device,
            Prim::Slot(_) => Subject::AnyField,
            _ if prim.is_comparison() && !on_numbers => Subject::AnyField,
            _ => return,
        };
        let source = self.node(source);
        self.wait(source, into);
    }
}
