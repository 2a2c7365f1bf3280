//! Templates that have no addresses yet.
//!
//! In place of a code address a draft has a label, and in place of a table's address the point
//! whose step it serves. A point's number is also the label of the template that starts there.

use std::collections::BTreeMap;

use super::flow::{At, Var};
use super::odds::Event;
use super::tables::Start;
use crate::ir::Site;
use crate::machine::{
    ALLOCS, ALUS, Alu, Atom, Code, Config, Header, Kind, Mode, Op, Source, Tag, Template, Transfer,
};

/// Set in a tag that stands for the table of a function's entries.
const FUNCTION: Tag = 1 << 31;

pub fn function_tag(entries: At) -> Tag {
    FUNCTION | entries.0
}

pub fn function_of(atom: Atom) -> Option<At> {
    (atom.kind == Kind::Con && atom.hint() & FUNCTION != 0).then_some(At(atom.hint() & !FUNCTION))
}

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub template: Template,
    /// For listings.
    pub name: String,
    pub site: Site,
    pub alus: [Option<Site>; ALUS],
    pub start: Option<Start>,
    /// What each run of it shows.
    pub events: Vec<Event>,
    pub scope: Scope,
}

/// Where a draft finds its variables, and those that it allocates for.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub live: Vec<(Source, Var)>,
    pub saved: Vec<(Source, Var)>,
    pub nodes: [Option<Var>; ALLOCS],
}

/// What a draft can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ref {
    Code(u32),
    Table(u32),
}

/// The labels of templates that must sit side by side, at an aligned address.
#[derive(Clone, Debug)]
pub struct Table {
    pub entries: Vec<u32>,
    pub site: Site,
}

/// A whole program's, by their labels.
#[derive(Default)]
pub struct Drafts {
    pub drafts: BTreeMap<u32, Box<Draft>>,
    pub tables: BTreeMap<u32, Table>,
    /// The label of the template that a run starts with.
    pub boot: u32,
}

impl Draft {
    /// The template with the addresses that `find` gives.
    pub fn resolve(&self, config: &Config, find: impl FnMut(Ref) -> Code) -> Template {
        let mut template = self.template.clone();
        replace_references(&mut template, config, config.function_tag(), find);
        template
    }

    /// Changes the labels that it refers to.
    pub fn rename(&mut self, config: &Config, find: impl FnMut(Ref) -> u32) {
        replace_references(&mut self.template, config, FUNCTION, find);
    }

    pub fn for_each_reference(&self, config: &Config, mut visit: impl FnMut(Ref)) {
        self.resolve(config, |reference| {
            visit(reference);
            0
        });
    }
}

/// Replaces each reference with what `find` gives, and marks functions' tags with `function`.
fn replace_references(
    template: &mut Template,
    config: &Config,
    function: Tag,
    mut find: impl FnMut(Ref) -> Code,
) {
    let tag = |tag: Tag, find: &mut dyn FnMut(Ref) -> Code| match tag & FUNCTION {
        0 => tag,
        _ => function | find(Ref::Table(tag & !FUNCTION)),
    };
    let header = |header: &mut Header, find: &mut dyn FnMut(Ref) -> Code| match header {
        Header::Data(it) => *it = tag(*it, find),
        Header::Thunk(code) | Header::Select(_, code) => *code = find(Ref::Code(*code)),
        Header::Value | Header::Hole(_) => {}
    };
    let may_fail = |alu: &Alu| alu.mode == Mode::Test && alu.op != Op::Evaluated;
    if template.unready.is_some() || template.alus.iter().flatten().any(may_fail) {
        template.otherwise = find(Ref::Code(template.otherwise));
    }
    template.unready = template.unready.map(|code| find(Ref::Code(code)));
    template.allocs.iter_mut().flatten().for_each(|it| header(&mut it.header, &mut find));
    for literal in template.literals.iter_mut().filter(|literal| literal.kind == Kind::Con) {
        *literal = Atom::con(tag(literal.hint(), &mut find));
    }
    match &mut template.transfer {
        Transfer::Jump(to) => *to = find(Ref::Code(*to)),
        Transfer::Call { to, then, .. } => {
            *to = find(Ref::Code(*to));
            then.table = find(Ref::Table(then.table));
        }
        // An application has no table of its own.
        Transfer::Eval(then) if then.family == config.function_tag() => {}
        Transfer::Eval(then) => then.table = find(Ref::Table(then.table)),
        Transfer::Return(it) => *it = tag(*it, &mut find),
        Transfer::Fill { to, header: filled } => {
            *to = find(Ref::Table(*to));
            header(filled, &mut find);
        }
        Transfer::Enter | Transfer::Fail(_) | Transfer::Halt => {}
    }
}
