//! Where values flow in the whole program.
//!
//! Each variable and function result is a node, and an edge says that evaluating one evaluates
//! another. Nodes that may hold the same value are also unified into a class, as in monomorphic
//! type inference. A class has one node for each of its parts: a field, an argument or a result.

use std::collections::BTreeMap;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Con, Expr, Global, Kind, Prim, Program, Var, deep};
use crate::machine::MESSAGE_PORT;

pub type Node = NodeIndex;
pub type Class = usize;

/// What a node stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Any mutable cell, and any device but the port for the message of `error`.
    Device,
    Var(Var),
    /// The scrutinee of the case with this binder.
    Scrutinee(Var),
    /// Comparison and `Slot` can reach any field.
    AnyField,
    Result(Global),
    /// A function that has been given this many arguments.
    Partial(Global, usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Argument,
    Result,
    Field(Con, usize),
}

pub struct Flow {
    pub graph: DiGraph<(), ()>,
    pub nodes: FxHashMap<Subject, Node>,
    /// The node of each constructor expression, in the order of a walk over the reachable code.
    pub built: Vec<(Node, Con)>,
    /// The classes that may hold something that is not in `built`: a number, a function, or
    /// whatever `Slot` gives.
    pub mixed: FxHashSet<Class>,
    /// The classes whose layout generic code may see, through `Tag`, `Slot` or a comparison.
    pub inspected: FxHashSet<Class>,
    /// The classes of mutable cells, and of the links that carry their contents.
    cells: FxHashSet<Class>,
    classes: UnionFind<Class>,
    parts: FxHashMap<Class, BTreeMap<Part, Node>>,
}

impl Flow {
    pub fn of(program: &Program) -> Flow {
        let flow = Flow {
            graph: DiGraph::new(),
            nodes: FxHashMap::default(),
            built: Vec::new(),
            inspected: FxHashSet::default(),
            mixed: FxHashSet::default(),
            cells: FxHashSet::default(),
            classes: UnionFind::new_empty(),
            parts: FxHashMap::default(),
        };
        let mut builder = Builder {
            program,
            flow,
            labels: FxHashMap::default(),
            inspected: Vec::new(),
            mixed: Vec::new(),
            foreign: Vec::new(),
            cells: Vec::new(),
        };
        builder.node(Subject::Device);
        for global in program.reachable() {
            builder.bind(Subject::Result(global), &program[global].body);
        }
        builder.finish()
    }

    pub fn class(&self, node: Node) -> Class {
        self.classes.find(node.index())
    }

    pub fn class_of(&self, var: Var) -> Option<Class> {
        self.nodes.get(&Subject::Var(var)).map(|&node| self.class(node))
    }

    /// The classes of these nodes, and of whatever is within them.
    fn closure(&self, mut nodes: Vec<Node>) -> FxHashSet<Class> {
        let mut classes = FxHashSet::default();
        while let Some(class) = nodes.pop().map(|node| self.class(node)) {
            if classes.insert(class) {
                nodes.extend(self.parts.get(&class).into_iter().flat_map(BTreeMap::values));
            }
        }
        classes
    }

    pub fn holds_cell(&self, class: Class) -> bool {
        let mut parts = self.parts.get(&class).into_iter().flat_map(BTreeMap::values);
        parts.any(|&part| self.cells.contains(&self.class(part)))
    }

    pub fn part_of(&self, class: Class, part: Part) -> Option<Class> {
        Some(self.class(*self.parts.get(&class)?.get(&part)?))
    }
}

struct Builder<'a> {
    program: &'a Program,
    flow: Flow,
    labels: FxHashMap<Var, &'a [Var]>,
    inspected: Vec<Node>,
    mixed: Vec<Node>,
    /// Nodes that get values from outside of this graph.
    foreign: Vec<Node>,
    cells: Vec<Node>,
}

impl<'a> Builder<'a> {
    fn fresh(&mut self) -> Node {
        self.flow.classes.new_set();
        self.flow.graph.add_node(())
    }

    fn node(&mut self, subject: Subject) -> Node {
        if let Some(&node) = self.flow.nodes.get(&subject) {
            return node;
        }
        let node = self.fresh();
        self.flow.nodes.insert(subject, node);
        if let Subject::Partial(function, given) = subject {
            self.mixed.push(node);
            let params = &self.program[function].params;
            let next = match given + 1 {
                all if all == params.len() => Subject::Result(function),
                more => Subject::Partial(function, more),
            };
            let [param, next] =
                [Subject::Var(params[given]), next].map(|it| deep(|| self.node(it)));
            let argument = self.part(node, Part::Argument);
            self.flow(argument, param);
            let result = self.part(node, Part::Result);
            self.flow(next, result);
        }
        node
    }

    fn part(&mut self, whole: Node, part: Part) -> Node {
        let class = self.flow.class(whole);
        if let Some(&node) = self.flow.parts.get(&class).and_then(|parts| parts.get(&part)) {
            return node;
        }
        let node = self.fresh();
        self.flow.parts.entry(class).or_default().insert(part, node);
        if let Part::Field(..) = part {
            let any = self.node(Subject::AnyField);
            self.add_edge(node, any);
        }
        node
    }

    fn finish(mut self) -> Flow {
        let any = self.node(Subject::AnyField);
        for &param in &self.program[self.program.compare].params {
            let node = self.node(Subject::Var(param));
            self.foreign.push(node);
        }
        let Builder { mut flow, mut inspected, mixed, foreign, cells, .. } = self;
        flow.cells = cells.iter().map(|&cell| flow.class(cell)).collect();
        inspected.extend(foreign.iter().chain(&cells));
        flow.inspected = flow.closure(inspected);
        flow.mixed = flow.closure(foreign);
        for parts in flow.mixed.iter().filter_map(|class| flow.parts.get(class)) {
            flow.graph.extend_with_edges(parts.values().map(|&part| (any, part)));
        }
        let classes = &flow.classes;
        flow.mixed.extend(mixed.into_iter().chain(cells).map(|node| classes.find(node.index())));
        flow
    }

    /// Evaluating `to` evaluates `from`.
    fn add_edge(&mut self, from: Node, to: Node) {
        self.flow.graph.add_edge(from, to, ());
    }

    /// Evaluating `to` evaluates `from`, and gives the same value.
    fn flow(&mut self, from: Node, to: Node) {
        self.add_edge(from, to);
        self.unify(from, to);
    }

    fn unify(&mut self, a: Node, b: Node) {
        let mut work = vec![(a, b)];
        while let Some((a, b)) = work.pop() {
            let classes = [a, b].map(|node| self.flow.class(node));
            if !self.flow.classes.union(classes[0], classes[1]) {
                continue;
            }
            let mut both = classes.map(|class| self.flow.parts.remove(&class).unwrap_or_default());
            both.sort_by_key(BTreeMap::len);
            let [fewer, mut parts] = both;
            for (part, node) in fewer {
                if let Some(other) = parts.insert(part, node) {
                    self.add_edge(node, other);
                    self.add_edge(other, node);
                    work.push((node, other));
                }
            }
            if !parts.is_empty() {
                self.flow.parts.insert(self.flow.class(a), parts);
            }
        }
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
            self.add_edge(function, into);
            let [argument, result] =
                [Part::Argument, Part::Result].map(|it| self.part(function, it));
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
                self.flow.built.push((into, *con));
                for (index, field) in fields.iter().enumerate() {
                    let node = self.part(into, Part::Field(*con, index));
                    self.expr(field, node);
                }
            }
            Kind::Prim(prim @ (Prim::NewCell | Prim::ReadCell | Prim::WriteCell), operands) => {
                self.access(*prim, operands, into)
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
                self.add_edge(scrutinee, into);
                self.unify(scrutinee, binder);
                for alt in &case.alts {
                    for (index, &var) in alt.fields.iter().enumerate() {
                        let field = self.part(binder, Part::Field(alt.con, index));
                        let var = self.node(Subject::Var(var));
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
            Kind::Int(_) | Kind::Char(_) => self.mixed.push(into),
            Kind::Global(_) | Kind::Lam(..) | Kind::Fail(_) => {}
        })
    }

    /// A cell is of one class with its links, so what is written flows to wherever it is read.
    fn access(&mut self, prim: Prim, operands: &'a [Expr], into: Node) {
        let [cell, device] = [self.fresh(), self.node(Subject::Device)];
        self.cells.push(cell);
        operands.iter().for_each(|operand| self.expr(operand, cell));
        self.add_edge(device, into);
        if prim.gives_number() { self.mixed.push(into) } else { self.unify(cell, into) }
    }

    fn primitive(&mut self, prim: Prim, operands: &'a [Expr], into: Node) {
        let on_numbers = operands.iter().any(|it| matches!(it.kind, Kind::Int(_) | Kind::Char(_)));
        let is_slot = matches!(prim, Prim::Slot(_));
        let reads_fields = is_slot || prim.is_comparison() && !on_numbers;
        for operand in operands {
            let node = self.fresh();
            self.expr(operand, node);
            self.add_edge(node, into);
            self.inspected.extend((reads_fields || prim == Prim::Tag).then_some(node));
        }
        self.foreign.extend(is_slot.then_some(into));
        self.mixed.push(into);
        let source = match prim {
            Prim::Store if operands[0].kind == Kind::Int(MESSAGE_PORT) => return,
            Prim::Load | Prim::Store => Subject::Device,
            _ if reads_fields => Subject::AnyField,
            _ => return,
        };
        let source = self.node(source);
        self.add_edge(source, into);
    }
}
