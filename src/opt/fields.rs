//! Unboxed fields: a constructor that always holds another takes that one's fields as its own.
//!
//! ```text
//! bind k v env = Cons (Pair k v) env
//! find k env = case env of Cons p rest -> case p of Pair j v -> if j == k then v else find k rest
//! ```
//! becomes, with one fetch a step in place of two,
//! ```text
//! bind k v env = Cons@Pair k v env
//! find k env = case env of Cons@Pair j v rest -> if j == k then v else find k rest
//! ```
//!
//! The new constructor is of a new family, for one [class](super::flow) of values. The field must
//! already be a value wherever it is built, and no generic code may see the layout.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::clones::Changes;
use super::flow::{Class, Flow, Node, Part};
use super::terms::bind;
use crate::ir::build::vars;
use crate::ir::{Con, Expr, FamilyId, Kind, Program, Var, deep};
use crate::machine::{Config, FIELDS};

/// One field of a constructor, in one class.
type Field = (Class, Con, usize);

/// What a variable or expression is known to be.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    Con(Con),
    /// Whatever this field holds.
    Same(Field),
    Unknown,
}

/// What the program does with one field.
#[derive(Default)]
struct Evidence {
    stored: Vec<Content>,
    /// Cases on it, which would need no fetch.
    matched: usize,
    /// Other uses, for which it would be built again.
    escapes: usize,
}

pub fn unbox_fields(program: &mut Program, config: &Config) -> Changes {
    let flow = Flow::of(program);
    let mut survey = Survey {
        flow: &flow,
        built: flow.built.iter(),
        contents: FxHashMap::default(),
        origins: FxHashMap::default(),
        fields: BTreeMap::new(),
    };
    program.reachable().into_iter().for_each(|global| survey.expr(&program[global].body));

    let mut layouts = FxHashMap::default();
    let mut taken = FxHashSet::default();
    for (field @ (class, con, index), evidence) in survey.fields {
        let mut others = evidence.stored.iter().filter(|&&it| it != Content::Same(field));
        let Some(&first @ Content::Con(inner)) = others.next() else { continue };
        let inner_class = flow.part_of(class, Part::Field(con, index)).unwrap_or(class);
        let table = &program.constructors;
        let (family, arity) = (table[con].family, table[con].arity - 1 + table[inner].arity);
        let has_tags = table.tag_limit() as usize + 4 * table[family].members.len()
            <= config.function_tag() as usize;
        // A class that has changed, or lost its box, waits for the next round.
        if others.all(|&it| it == first)
            && evidence.matched > evidence.escapes
            && table[inner].arity > 0
            && arity <= FIELDS
            && has_tags
            && inner_class != class
            && !flow.inspected.contains(&class)
            && !taken.contains(&class)
            && !taken.contains(&inner_class)
        {
            taken.extend([class, inner_class]);
            layouts.insert(class, Layout::new(program, con, index, inner));
        }
    }
    let mut change = Change {
        flow: &flow,
        built: flow.built.iter(),
        layouts: &layouts,
        families: Vec::new(),
        fields: FxHashMap::default(),
    };
    let mut changes = Changes::default();
    program.for_each_body(|program, global, body| {
        change.expr(program, body);
        let families = std::mem::take(&mut change.families);
        changes.extend(families.iter().any(Option::is_some).then_some((global, families)));
    });
    changes
}

/// Gathers the evidence on each field.
struct Survey<'a> {
    flow: &'a Flow,
    built: std::slice::Iter<'a, (Node, Con)>,
    contents: FxHashMap<Var, Con>,
    /// The field that each variable was read from.
    origins: FxHashMap<Var, Field>,
    fields: BTreeMap<Field, Evidence>,
}

impl Survey<'_> {
    fn evidence(&mut self, expr: &Expr) -> Option<&mut Evidence> {
        Some(self.fields.entry(*self.origins.get(&expr.as_var()?)?).or_default())
    }

    fn content(&self, expr: &Expr) -> Content {
        match expr.kind {
            Kind::Con(con, _) => Content::Con(con),
            Kind::Var(var) => {
                let same = self.origins.get(&var).map(|&field| Content::Same(field));
                self.contents
                    .get(&var)
                    .map(|&con| Content::Con(con))
                    .or(same)
                    .unwrap_or(Content::Unknown)
            }
            _ => Content::Unknown,
        }
    }

    fn expr(&mut self, expr: &Expr) {
        deep(|| match &expr.kind {
            Kind::Var(_) => self.evidence(expr).into_iter().for_each(|it| it.escapes += 1),
            Kind::Con(con, args) => {
                let class = self.flow.class(self.built.next().expect("the walks agree").0);
                for (index, arg) in args.iter().enumerate() {
                    let (field, content) = ((class, *con, index), self.content(arg));
                    self.fields.entry(field).or_default().stored.push(content);
                    if content != Content::Same(field) {
                        self.expr(arg);
                    }
                }
            }
            Kind::Let(var, bound, body) => {
                self.expr(bound);
                self.contents.extend(con_of_atoms(bound).map(|(con, _)| (*var, con)));
                self.expr(body);
            }
            Kind::Case(case) => {
                match self.evidence(&case.scrutinee) {
                    Some(evidence) => evidence.matched += 1,
                    None => self.expr(&case.scrutinee),
                }
                let class = self.flow.class_of(case.binder).expect("every binder has a class");
                for alt in &case.alts {
                    for (index, &var) in alt.fields.iter().enumerate() {
                        self.origins.insert(var, (class, alt.con, index));
                        // A selector thunk must stay one.
                        if alt.body.as_var() == Some(var) && case.alts.len() == 1 {
                            self.fields
                                .entry(self.origins[&var])
                                .or_default()
                                .stored
                                .push(Content::Unknown);
                        }
                    }
                    self.contents.insert(case.binder, alt.con);
                    self.expr(&alt.body);
                }
                self.contents.remove(&case.binder);
                case.default.iter().for_each(|default| self.expr(default));
            }
            _ => expr.for_each_child(|child| self.expr(child)),
        })
    }
}

fn con_of_atoms(expr: &Expr) -> Option<(Con, &[Expr])> {
    match &expr.kind {
        Kind::Con(con, fields) if fields.iter().all(Expr::is_atom) => Some((*con, fields)),
        _ => None,
    }
}

/// A copy of a family, in which the field `index` of `con` is replaced by those of `inner`.
struct Layout {
    con: Con,
    index: usize,
    inner: Con,
    family: FamilyId,
}

impl Layout {
    fn new(program: &mut Program, con: Con, index: usize, inner: Con) -> Layout {
        let table = &mut program.constructors;
        let old = table.family_of(con).clone();
        let member = |&it: &Con| match (&table[it], &table[inner]) {
            (outer, inner) if it == con => {
                (format!("{}@{}", outer.name, inner.name), outer.arity - 1 + inner.arity)
            }
            (other, _) => (other.name.clone(), other.arity),
        };
        let members: Vec<_> = old.members.iter().map(member).collect();
        Layout { con, index, inner, family: table.add_family(members, old.open) }
    }

    fn counterpart(&self, program: &Program, con: Con) -> Con {
        let position =
            program.constructors.family_of(self.con).members.iter().position(|&it| it == con);
        position.map_or(con, |position| program.constructors[self.family].members[position])
    }
}

/// Rewrites the code that builds and matches the classes that have a new layout.
struct Change<'a> {
    flow: &'a Flow,
    built: std::slice::Iter<'a, (Node, Con)>,
    layouts: &'a FxHashMap<Class, Layout>,
    families: Vec<Option<u32>>,
    /// The fields of each variable whose constructor is known.
    fields: FxHashMap<Var, Vec<Expr>>,
}

impl<'a> Change<'a> {
    fn layout(&mut self, class: Option<Class>) -> Option<&'a Layout> {
        let layout = class.and_then(|class| self.layouts.get(&class));
        self.families.push(layout.map(|it| it.family.0));
        layout
    }

    fn expr(&mut self, program: &mut Program, expr: &mut Expr) {
        let site = expr.site;
        deep(|| match &mut expr.kind {
            Kind::Con(con, args) => {
                let class = self.flow.class(self.built.next().expect("the walks agree").0);
                args.iter_mut().for_each(|arg| self.expr(program, arg));
                let Some(layout) = self.layout(Some(class)) else { return };
                if *con == layout.con {
                    let fields = match args.remove(layout.index).kind {
                        Kind::Con(_, fields) => fields,
                        Kind::Var(var) => self.fields[&var].clone(),
                        _ => unreachable!("the field is always a known constructor"),
                    };
                    args.splice(layout.index..layout.index, fields);
                }
                *con = layout.counterpart(program, *con);
            }
            Kind::Let(var, bound, body) => {
                self.expr(program, bound);
                self.fields.extend(con_of_atoms(bound).map(|(_, fields)| (*var, fields.to_vec())));
                self.expr(program, body);
            }
            Kind::Case(case) => {
                self.expr(program, &mut case.scrutinee);
                let layout = self.layout(self.flow.class_of(case.binder));
                for alt in &mut case.alts {
                    self.fields.insert(case.binder, vars(&alt.fields, site));
                    let Some(layout) = layout.filter(|it| it.con == alt.con) else {
                        alt.con = layout.map_or(alt.con, |it| it.counterpart(program, alt.con));
                        self.expr(program, &mut alt.body);
                        continue;
                    };
                    let boxed = alt.fields[layout.index];
                    let arity = program.constructors[layout.inner].arity;
                    let fields: Vec<_> = (0..arity).map(|_| program.namesake(boxed)).collect();
                    self.fields.insert(boxed, vars(&fields, site));
                    self.expr(program, &mut alt.body);
                    alt.body = bind(
                        boxed,
                        Kind::Con(layout.inner, vars(&fields, site)).at(site),
                        alt.body.take(),
                    );
                    alt.fields.splice(layout.index..=layout.index, fields);
                    alt.con = layout.counterpart(program, alt.con);
                }
                case.default.iter_mut().for_each(|default| self.expr(program, default));
            }
            _ => expr.for_each_child_mut(|child| self.expr(program, child)),
        })
    }
}
