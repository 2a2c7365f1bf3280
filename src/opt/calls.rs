//! The call graph of the definitions that can still run.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsEvent, depth_first_search};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::ir::{Global, Kind, Prim, Program, deep};

pub struct CallGraph {
    /// Sets of mutually recursive definitions, callees first. Within one, a definition that is
    /// no breaker comes before those that name it.
    pub groups: Vec<Vec<Global>>,
    /// Loop breakers, which are never inlined. Every cycle has one, so inlining comes to an end.
    pub breakers: FxHashSet<Global>,
    /// For a definition that is named in just one place, the definition that names it.
    pub sole_user: FxHashMap<Global, Global>,
    group_of: FxHashMap<Global, usize>,
}

type Graph = DiGraphMap<Global, (), FxBuildHasher>;

impl CallGraph {
    pub fn new(program: &Program) -> CallGraph {
        let size = program.definitions.len();
        let mut graph = Graph::with_capacity(size, 2 * size);
        let mut users = FxHashMap::with_capacity_and_hasher(size, FxBuildHasher);
        graph.add_node(program.main);
        program.trace_uses(|user, used, expr| {
            graph.add_edge(user, used, ());
            let named = matches!(expr.kind, Kind::Global(_)) && used != program.main;
            users.entry(used).and_modify(|sole| *sole = None).or_insert(named.then_some(user));
        });
        let mut groups = kosaraju_scc(&graph);
        let group_of = groups
            .iter()
            .enumerate()
            .flat_map(|(index, group)| group.iter().map(move |&global| (global, index)))
            .collect();
        let mut breakers: FxHashSet<_> =
            graph.nodes().filter(|&global| graph.contains_edge(global, global)).collect();
        for group in groups.iter_mut().filter(|group| group.len() > 1) {
            group.sort();
            *group = break_cycles(&graph, group, &mut breakers);
        }
        let sole_user = users.into_iter().filter_map(|(used, user)| Some((used, user?))).collect();
        CallGraph { groups, breakers, sole_user, group_of }
    }

    /// Callees first.
    pub fn order(&self) -> impl Iterator<Item = Global> {
        self.groups.iter().flatten().copied()
    }

    pub fn group_of(&self, global: Global) -> Option<usize> {
        self.group_of.get(&global).copied()
    }

    pub fn is_recursive(&self, group: &[Global]) -> bool {
        group.iter().any(|global| self.breakers.contains(global))
    }
}

/// The recursive functions that take values apart by their tags, such as `show`, and whatever only
/// they use. They have a branch for every type, so most of their code never runs.
pub fn generic_functions(program: &Program) -> FxHashSet<Global> {
    let graph = CallGraph::new(program);
    let mut ordinary = FxHashSet::from_iter([program.main]);
    let mut generic = FxHashSet::default();
    for group in graph.groups.iter().rev() {
        let (mut inspects, mut used) = (false, Vec::new());
        for &global in group {
            program[global].body.walk(&mut |expr| {
                inspects |= matches!(expr.kind, Kind::Prim(Prim::Tag, _));
                used.extend(program.global_used_by(expr));
            });
        }
        if inspects && graph.is_recursive(group) || !group.iter().any(|it| ordinary.contains(it)) {
            generic.extend(group);
        } else {
            ordinary.extend(used);
        }
    }
    generic
}

/// Adds breakers until `group` has no cycle without one, and gives the group in inlining order.
fn break_cycles(graph: &Graph, group: &[Global], breakers: &mut FxHashSet<Global>) -> Vec<Global> {
    let mut rest = Graph::default();
    for &user in group {
        rest.add_node(user);
        for used in graph.neighbors(user) {
            if group.binary_search(&used).is_ok() && !breakers.contains(&used) {
                rest.add_edge(user, used, ());
            }
        }
    }
    let mut order = Vec::new();
    let search = || {
        depth_first_search(&rest, group.iter().copied(), |event| match event {
            DfsEvent::BackEdge(_, used) => _ = breakers.insert(used),
            DfsEvent::Finish(global, _) => order.push(global),
            _ => {}
        })
    };
    // The search recurses once for each member.
    let stack = group.len() << 10;
    deep(|| stacker::maybe_grow(stack, 2 * stack + (1 << 20), search));
    order
}
