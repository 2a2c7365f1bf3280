//! The top-level names that each module can see.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::intrinsics::Intrinsic;
use super::modules::Module;
use crate::diagnostic::Problem;
use crate::ir::{Con, Global};
use crate::syntax::ast::{Item, Name};
use crate::syntax::fixity::Fixity;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Global(Global),
    Intrinsic(Intrinsic),
    Constructor(Con),
}

#[derive(Clone, Copy)]
pub struct Entity<'a> {
    pub name: &'a str,
    pub meaning: Meaning,
    pub fixity: Fixity,
    /// The type of which it is a constructor or a field.
    pub owner: Option<&'a str>,
}

/// A name from a later source hides one from an earlier. Two from the same are ambiguous.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Prelude,
    Library,
    Program,
    Own,
}

struct Visible<'a> {
    entity: Entity<'a>,
    rank: Rank,
    from: &'a str,
    also_from: Option<&'a str>,
}

#[derive(Default)]
pub struct Scope<'a> {
    visible: FxHashMap<(Option<&'a str>, &'a str), Visible<'a>>,
    exports: Vec<Entity<'a>>,
}

impl<'a> Scope<'a> {
    /// The scope of the next module, given those of the modules before it.
    pub fn new(
        modules: &'a [Module],
        earlier: &[Scope<'a>],
        own: Vec<Entity<'a>>,
        problems: &mut Vec<Problem>,
    ) -> Scope<'a> {
        let module = &modules[earlier.len()];
        let mut scope = Scope::default();
        if let Some(prelude) = module.prelude {
            scope.admit(&earlier[prelude].exports, &modules[prelude].name, false, Rank::Prelude);
        }
        for (import, &from) in module.syntax.imports.iter().zip(&module.imported) {
            let (offered, from) = (&earlier[from].exports, &modules[from]);
            let chosen = match &import.items {
                None => offered.clone(),
                Some(items) if import.hiding => hide(offered, items),
                Some(items) => {
                    problems.extend(items.iter().flat_map(|item| missing(item, offered, from)));
                    select(offered, items)
                }
            };
            let rank = match from.library {
                true if from.name == crate::prelude::PRELUDE => Rank::Prelude,
                true => Rank::Library,
                false => Rank::Program,
            };
            let alias = import.alias.as_ref().unwrap_or(&import.module);
            scope.admit(&chosen, &alias.text, import.qualified, rank);
        }
        scope.admit(&own, &module.name, false, Rank::Own);
        scope.exports = match &module.syntax.exports {
            None => own,
            Some(items) => items.iter().flat_map(|item| scope.export(item, problems)).collect(),
        };
        scope
    }

    fn admit(&mut self, entities: &[Entity<'a>], from: &'a str, only_qualified: bool, rank: Rank) {
        let qualifiers = [Some(from), None];
        for &entity in entities {
            for &qualifier in &qualifiers[..if only_qualified { 1 } else { 2 }] {
                let new = Visible { entity, rank, from, also_from: None };
                match self.visible.entry((qualifier, entity.name)) {
                    Entry::Vacant(place) => drop(place.insert(new)),
                    Entry::Occupied(place) => {
                        let old = place.into_mut();
                        if old.rank < rank {
                            *old = new;
                        } else if rank != Rank::Own
                            && old.rank == rank
                            && old.entity.meaning != entity.meaning
                        {
                            old.also_from = Some(from);
                        }
                    }
                }
            }
        }
    }

    fn export(&self, item: &'a Item, problems: &mut Vec<Problem>) -> Vec<Entity<'a>> {
        let under = |qualifier: Option<&'a str>| {
            let visible = self.visible.iter().filter(move |(key, _)| key.0 == qualifier);
            visible.map(|(_, visible)| visible.entity)
        };
        match item {
            Item::Module(name) => under(Some(&name.text)).collect(),
            Item::Type(name, _) => {
                under(name.qualifier.as_deref()).filter(|entity| lists(item, entity)).collect()
            }
            Item::Value(name) => {
                let found = self.find(name).unwrap_or_else(|| {
                    let problem = Problem::new(name.span, format!("`{name}` is not defined"));
                    Err(problem.suggest(&name.text, self.names(name)))
                });
                found.map_err(|problem| problems.push(problem)).into_iter().collect()
            }
        }
    }

    pub fn find(&self, name: &'a Name) -> Option<Result<Entity<'a>, Problem>> {
        let Visible { entity, from, also_from, .. } =
            self.visible.get(&(name.qualifier.as_deref(), &*name.text))?;
        Some(match also_from {
            None => Ok(*entity),
            Some(other) => {
                let message = format!("`{name}` could be from `{from}` or from `{other}`");
                Err(Problem::new(name.span, message).help("qualify it, or hide one of them"))
            }
        })
    }

    /// Drops the names that have these meanings only because the prelude gave them.
    pub fn forget(&mut self, meanings: &[Meaning]) {
        self.visible
            .retain(|_, it| it.rank != Rank::Prelude || !meanings.contains(&it.entity.meaning));
    }

    pub fn unqualified(&self, name: &'a str) -> Option<Entity<'a>> {
        self.visible.get(&(None, name)).map(|visible| visible.entity)
    }

    /// The names that can be written with the same qualifier as `like`.
    pub fn names(&self, like: &Name) -> impl Iterator<Item = &'a str> {
        self.visible.keys().filter(|key| key.0 == like.qualifier.as_deref()).map(|key| key.1)
    }
}

/// Whether a type in a list of imports or exports brings `entity` with it.
fn lists(item: &Item, entity: &Entity) -> bool {
    let Item::Type(name, members) = item else { return false };
    let listed = |members: &Vec<Name>| members.iter().any(|member| &*member.text == entity.name);
    entity.owner == Some(&name.text) && members.as_ref().is_none_or(listed)
}

/// Tests for being in `items`. Types have no entities, so a lone capitalised name can only be a
/// constructor, which only `hiding` allows.
fn chooser(items: &[Item], hiding: bool) -> impl Fn(&Entity) -> bool {
    let mut names = FxHashSet::default();
    for item in items {
        match item {
            Item::Value(name) => names.insert(&*name.text),
            Item::Type(name, _) => hiding && names.insert(&*name.text),
            Item::Module(_) => false,
        };
    }
    move |entity| {
        names.contains(entity.name)
            || entity.owner.is_some() && items.iter().any(|item| lists(item, entity))
    }
}

fn select<'a>(offered: &[Entity<'a>], items: &[Item]) -> Vec<Entity<'a>> {
    offered.iter().copied().filter(chooser(items, false)).collect()
}

fn hide<'a>(offered: &[Entity<'a>], items: &[Item]) -> Vec<Entity<'a>> {
    let hidden = chooser(items, true);
    offered.iter().copied().filter(|entity| !hidden(entity)).collect()
}

fn missing(item: &Item, offered: &[Entity], from: &Module) -> Vec<Problem> {
    let wanted = match item {
        Item::Value(name) | Item::Module(name) => std::slice::from_ref(name),
        Item::Type(_, members) => members.as_deref().unwrap_or_default(),
    };
    let names = || offered.iter().map(|entity| entity.name);
    let problem = |name: &Name| {
        let message = format!("`{}` does not export `{name}`", from.name);
        Problem::new(name.span, message).suggest(&name.text, names())
    };
    wanted.iter().filter(|name| names().all(|other| other != &*name.text)).map(problem).collect()
}
