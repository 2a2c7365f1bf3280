//! Comparisons of data whose type is known get code of their own, as a derived instance has, in
//! place of the generic function that asks for tags and slots.
//!
//! ```text
//! before a b c d = (a, b) < (c, d)
//! ```
//! becomes, once the new function is inlined,
//! ```text
//! before a b c d = if a == c then (if b == d then False else b < d) else a < c
//! ```
//!
//! In `if x < y then .. else if x == y then ..`, the second test takes the order from the first.

use std::cmp::Ordering;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clones::Changes;
use super::flow::{Class, Flow, Part};
use crate::ir::build::{branch, call, case, force, int, var, vars};
use crate::ir::{Alt, Con, Expr, Family, FamilyId, Global, Kind, Prim, Program, Site, Var};

/// The most types within one that get code, and the most constructors of each.
const MOST_TYPES: usize = 4;
const MOST_CONSTRUCTORS: usize = 6;

/// Types that may refer to each other. Each has, for every field of every constructor, the index
/// of that field's type if it is known.
type Types = Vec<(FamilyId, Vec<Vec<Option<usize>>>)>;

pub fn specialise_comparisons(program: &mut Program, generic: &FxHashSet<Global>) -> Changes {
    let flow = Flow::of(program);
    let families = known_families(program, &flow);
    let mut derived = FxHashMap::default();
    let mut changes = Changes::default();
    program.for_each_body(|program, owner, body| {
        if generic.contains(&owner) {
            return;
        }
        let (flow, families, derived) = (&flow, &families, &mut derived);
        let (orders, used) = Default::default();
        let mut rewriter = Rewriter { program, flow, families, derived, orders, used };
        rewriter.expr(body);
        let used = rewriter.used;
        changes.extend(used.iter().any(Option::is_some).then_some((owner, used)));
    });
    changes
}

struct Rewriter<'a> {
    program: &'a mut Program,
    flow: &'a Flow,
    families: &'a FxHashMap<Class, FamilyId>,
    derived: &'a mut FxHashMap<Types, Global>,
    /// The order of each pair of variables that an enclosing case has compared.
    orders: FxHashMap<[Var; 2], Var>,
    /// The function that each primitive has become, if any.
    used: Vec<Option<u32>>,
}

impl Rewriter<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        let test = match &mut expr.kind {
            Kind::Case(case) => &mut case.scrutinee,
            _ => &mut *expr,
        };
        let site = test.site;
        let (Some(function), Kind::Prim(_, operands)) = (self.function(test), &mut test.kind)
        else {
            return expr.for_each_child_mut(|child| self.expr(child));
        };
        let pair = operands[0].as_var().zip(operands[1].as_var()).map(<[Var; 2]>::from);
        if let Some(&order) = pair.and_then(|pair| self.orders.get(&pair)) {
            *operands = vec![var(order, site), int(0, site)];
            return expr.for_each_child_mut(|child| self.expr(child));
        }
        let order = self.program.fresh("order");
        let operands = std::mem::replace(operands, vec![var(order, site), int(0, site)]);
        self.orders.extend(pair.map(|pair| (pair, order)));
        expr.for_each_child_mut(|child| self.expr(child));
        pair.and_then(|pair| self.orders.remove(&pair));
        *expr = force(order, call(function, operands, site), expr.take());
    }

    /// The function that does the work of `test`, if that compares data of a known type.
    fn function(&mut self, test: &Expr) -> Option<Global> {
        let Kind::Prim(prim, operands) = &test.kind else { return None };
        let mut classes = operands.iter().filter_map(|it| self.flow.class_of(it.as_var()?));
        let types =
            classes.find_map(|class| types_of(self.program, self.flow, self.families, class));
        let function = types.filter(|_| prim.is_comparison()).map(|types| {
            let define = |types: &Types| derive(self.program, types, test.site);
            *self.derived.entry(types).or_insert_with_key(define)
        });
        self.used.push(function.map(|it| it.0));
        function
    }
}

/// The classes that hold nothing but the constructors of one small, declared family.
fn known_families(program: &Program, flow: &Flow) -> FxHashMap<Class, FamilyId> {
    let mut families = FxHashMap::default();
    for &(node, con) in &flow.built {
        let family = Some(program.constructors[con].family);
        let known = families.entry(flow.class(node)).or_insert(family);
        *known = known.filter(|_| *known == family);
    }
    let is_usable = |&(class, family): &(Class, FamilyId)| {
        let Family { members, open } = &program.constructors[family];
        !open
            && members.len() <= MOST_CONSTRUCTORS
            && !flow.mixed.contains(&class)
            && !flow.holds_cell(class)
    };
    families.into_iter().filter_map(|(class, it)| Some((class, it?))).filter(is_usable).collect()
}

/// The type of `root` and the types within it, if its own is known.
fn types_of(
    program: &Program,
    flow: &Flow,
    families: &FxHashMap<Class, FamilyId>,
    root: Class,
) -> Option<Types> {
    let mut classes = vec![root];
    let mut types = Types::new();
    while let Some(&class) = classes.get(types.len()) {
        let family = *families.get(&class)?;
        let mut field = |con, index| {
            let class = flow
                .part_of(class, Part::Field(con, index))
                .filter(|it| families.contains_key(it))?;
            if !classes.contains(&class) && classes.len() < MOST_TYPES {
                classes.push(class);
            }
            classes.iter().position(|&it| it == class)
        };
        let table = &program.constructors;
        let fields = |&con: &Con| (0..table[con].compared).map(|index| field(con, index)).collect();
        types.push((family, table[family].members.iter().map(fields).collect()));
    }
    Some(types)
}

/// Defines for each type a function that gives -1, 0 or 1, and gives the first.
fn derive(program: &mut Program, types: &Types, site: Site) -> Global {
    let first = program.definitions.len();
    let mut deriver = Deriver { program, first, site };
    for (family, fields) in types {
        deriver.define(*family, fields);
    }
    Global(first as u32)
}

struct Deriver<'a> {
    program: &'a mut Program,
    first: usize,
    site: Site,
}

impl Deriver<'_> {
    fn define(&mut self, family: FamilyId, fields: &[Vec<Option<usize>>]) {
        let members = self.program.constructors[family].members.clone();
        let [a, b] = ["a", "b"].map(|name| self.program.fresh(name));
        let body = self.case(var(a, self.site), &members, |this, left, xs| {
            this.case(var(b, this.site), &members, |this, right, ys| match left.cmp(&right) {
                Ordering::Equal if this.program.constructors[members[left]].reversed => {
                    this.fields(ys, xs, &fields[left])
                }
                Ordering::Equal => this.fields(xs, ys, &fields[left]),
                order => this.int(order),
            })
        });
        let name =
            format!("compare.{}", self.program.constructors[members[members.len() - 1]].name);
        self.program.define(name, vec![a, b], body);
    }

    fn int(&self, order: Ordering) -> Expr {
        Kind::Int(order as i64).at(self.site)
    }

    /// `body` is given the position of a member, and its fields.
    fn case(
        &mut self,
        scrutinee: Expr,
        members: &[Con],
        mut body: impl FnMut(&mut Self, usize, &[Var]) -> Expr,
    ) -> Expr {
        let alt = |(position, &con): (usize, &Con)| {
            let arity = self.program.constructors[con].arity;
            let fields: Vec<_> = (0..arity).map(|_| self.program.fresh("x")).collect();
            Alt { con, body: body(self, position, &fields), fields }
        };
        let alts = members.iter().enumerate().map(alt).collect();
        case(scrutinee, self.program.fresh("value"), alts, None, self.site)
    }

    fn choose(&mut self, prim: Prim, operands: Vec<Expr>, yes: Expr, no: Expr) -> Expr {
        let test = Kind::Prim(prim, operands).at(self.site);
        branch(self.program.fresh("value"), test, yes, no, self.site)
    }

    /// The first pair that differs decides. The last is compared by a tail call.
    fn fields(&mut self, xs: &[Var], ys: &[Var], types: &[Option<usize>]) -> Expr {
        let site = self.site;
        let mut rest = self.int(Ordering::Equal);
        for (index, known) in types.iter().enumerate().rev() {
            let pair = || vars(&[xs[index], ys[index]], site);
            let Some(known) = known else {
                let order = self.choose(
                    Prim::Lt,
                    pair(),
                    self.int(Ordering::Less),
                    self.int(Ordering::Greater),
                );
                rest = self.choose(Prim::Eq, pair(), rest, order);
                continue;
            };
            let compared = call(Global((self.first + known) as u32), pair(), site);
            rest = if index + 1 == types.len() {
                compared
            } else {
                let order = self.program.fresh("order");
                let operands = vec![var(order, site), self.int(Ordering::Equal)];
                force(order, compared, self.choose(Prim::Eq, operands, rest, var(order, site)))
            };
        }
        rest
    }
}
