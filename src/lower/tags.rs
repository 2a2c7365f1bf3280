//! Gives the constructors that a program uses their families and tags.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;

use super::context::Lowering;
use super::datatypes::Datatypes;
use crate::ir::build::{binary, case, fail, force, int, var};
use crate::ir::{Alt, Case, Con, Constructor, Constructors, Expr, Failure, Kind, Prim, Site};

/// The constructors that some code names, and those of them that it builds.
#[derive(Default)]
pub struct Usage {
    named: BTreeSet<Con>,
    pub built: BTreeSet<Con>,
}

impl Usage {
    pub fn add(&mut self, body: &Expr) {
        body.walk(&mut |expr| match &expr.kind {
            Kind::Con(con, _) => {
                self.named.insert(*con);
                self.built.insert(*con);
            }
            Kind::Case(case) => self.named.extend(case.alts.iter().map(|alt| alt.con)),
            _ => {}
        });
    }
}

pub struct Tags {
    pub constructors: Constructors,
    /// Core's name for each constructor that is used.
    settled: Vec<Option<Con>>,
    /// The first constructors of the prelude's types that undeclared ones are matched beside.
    extended: BTreeSet<Con>,
}

impl Tags {
    pub fn new(types: &Datatypes, usage: &Usage) -> Tags {
        let constructors = Constructors::default();
        let mut settled: Vec<_> = constructors.iter().map(|(con, _)| Some(con)).collect();
        settled.resize(types.len(), None);
        let declared = types
            .matched_together
            .iter()
            .map(|pair| pair.0)
            .filter(|&con| !types.is_undeclared(con));
        let extended = declared.map(|con| types.first_of(con)).collect();
        let mut tags = Tags { constructors, settled, extended };
        for &con in &usage.named {
            if !types.is_undeclared(con) && tags.settled[con.0 as usize].is_none() {
                tags.add_family(types, types.siblings(con).collect(), false);
            }
        }
        for members in open_families(types, usage) {
            tags.add_family(types, members, true);
        }
        tags
    }

    fn add_family(&mut self, types: &Datatypes, members: Vec<Con>, open: bool) {
        let described = members.iter().map(|&it| (&types[it].name, types.arity(it)));
        let family = self.constructors.add_family(described, open);
        for (old, new) in members.into_iter().zip(self.constructors[family].members.clone()) {
            self.settled[old.0 as usize] = Some(new);
            if types.is_collection(old) {
                self.constructors.compare_by_first_field(new);
            }
            if types.is_reversed(old) {
                self.constructors.reverse_order(new);
            }
        }
    }

    fn settled(&self, con: Con) -> Con {
        self.settled[con.0 as usize].expect("every constructor in use has a tag")
    }

    pub fn of(&self, con: Con) -> &Constructor {
        &self.constructors[self.settled(con)]
    }
}

/// The undeclared constructors, grouped as they are matched together, all by first appearance.
fn open_families(types: &Datatypes, usage: &Usage) -> Vec<Vec<Con>> {
    let mut sets = UnionFind::new(types.len());
    types.matched_together.iter().for_each(|(one, other)| _ = sets.union(one.0, other.0));
    let ordered: BTreeSet<_> =
        usage.named.iter().filter_map(|&con| Some((types.first_seen(con)?, con))).collect();
    let mut families = BTreeMap::<u32, Vec<Con>>::new();
    for (_, con) in ordered {
        families.entry(sets.find_mut(con.0)).or_default().push(con);
    }
    let mut families: Vec<_> = families.into_values().collect();
    families.sort_by_key(|members| types.first_seen(members[0]));
    families
}

impl Lowering<'_> {
    /// Turns the constructors of this very node into Core's.
    pub fn settle(&mut self, expr: &mut Expr, tags: &Tags) {
        let site = expr.site;
        match &mut expr.kind {
            Kind::Con(con, args) => {
                let (arity, con) = (tags.of(*con).arity, tags.settled(*con));
                let build = |_: &mut Self, fields| Kind::Con(con, fields).at(site);
                *expr = self.saturate(arity, std::mem::take(args), site, build);
            }
            Kind::Case(case) if !case.alts.is_empty() => {
                let extended = |alt: &Alt| tags.extended.contains(&self.types.first_of(alt.con));
                let mixed = case.default.is_some() && case.alts.iter().any(extended);
                case.alts.iter_mut().for_each(|alt| alt.con = tags.settled(alt.con));
                case.alts.sort_by_key(|alt| alt.con);
                if mixed {
                    *expr = self.match_by_tag(case, &tags.constructors, site);
                } else {
                    trim(case, &tags.constructors);
                }
            }
            _ => {}
        }
    }

    /// A `case` that may meet both a declared type and undeclared constructors, which no one
    /// table can hold. Its default is a fallback, so it can be copied.
    fn match_by_tag(&mut self, mixed: &mut Case, constructors: &Constructors, site: Site) -> Expr {
        let is_open = |alt: &Alt| constructors.family_of(alt.con).open;
        let (open, declared): (Vec<_>, Vec<_>) = mixed.alts.drain(..).partition(is_open);
        let (value, default) = (var(mixed.binder, site), mixed.default.take());
        let tag = Kind::Prim(Prim::Tag, vec![value.clone()]).at(site);
        let among = |this: &mut Self, alts| {
            case(value.clone(), this.fresh("_"), alts, default.clone(), site)
        };
        let others = among(self, open);
        let no_constructor = binary(Prim::Lt, tag.clone(), int(0, site), site);
        let mut body = self.branch(no_constructor, fail(Failure::Type, site), others, site);
        for alt in declared {
            let found =
                binary(Prim::Eq, tag.clone(), int(constructors[alt.con].tag.into(), site), site);
            let taken = among(self, vec![alt]);
            body = self.branch(found, taken, body, site);
        }
        force(mixed.binder, mixed.scrutinee.take(), body)
    }
}

/// Drops a default that only fails, if the alternatives list their whole family.
fn trim(case: &mut Case, constructors: &Constructors) {
    if case.alts.len() == constructors.family_of(case.alts[0].con).members.len() {
        case.default.take_if(|default| matches!(default.kind, Kind::Fail(_)));
    }
}
