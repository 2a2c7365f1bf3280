//! Templates that have no addresses yet.
//!
//! In place of a code address a draft has a label, and in place of a table's address the point
//! whose step it serves. A point's number is also the label of the template that starts there.

use super::flow::{At, Var};
use super::odds::Event;
use super::tables::Start;
use crate::ir::Site;
use crate::machine::{
    ALLOCS, ALUS, Alu, Atom, Code, Config, Continuation, Header, Kind, Mode, Op, Source, Tag,
    Template, Transfer,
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
    pub label: String,
    pub site: Site,
    pub alus: [Option<Site>; ALUS],
    pub start: Option<Start>,
    pub events: Vec<Event>,
    pub scope: Scope,
}

/// The variables of one draft.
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

impl Draft {
    /// The template with each reference replaced, and with `function` set in functions' tags.
    pub fn resolve(
        &self,
        config: &Config,
        function: Tag,
        mut find: impl FnMut(Ref) -> Code,
    ) -> Template {
        let mut template = self.template.clone();
        let mut tags: Vec<&mut Tag> = Vec::new();
        let mut codes: Vec<&mut Code> = template.unready.iter_mut().collect();
        let mut tables: Vec<&mut Code> = Vec::new();
        let mut headers: Vec<_> =
            template.allocs.iter_mut().flatten().map(|it| &mut it.header).collect();
        let may_fail = |alu: &Alu| alu.mode == Mode::Test && alu.op != Op::Evaluated;
        if self.template.unready.is_some() || template.alus.iter().flatten().any(may_fail) {
            codes.push(&mut template.otherwise);
        }
        match &mut template.transfer {
            Transfer::Jump(to) => codes.push(to),
            Transfer::Call { to, then, .. } => {
                codes.push(to);
                tables.push(&mut then.table);
            }
            Transfer::Eval(Continuation { table, family, .. })
                if *family != config.function_tag() =>
            {
                tables.push(table)
            }
            Transfer::Return(tag) => tags.push(tag),
            Transfer::Fill { to, header } => {
                tables.push(to);
                headers.push(header);
            }
            Transfer::Eval(_) | Transfer::Enter | Transfer::Fail(_) | Transfer::Halt => {}
        }
        for header in headers {
            match header {
                Header::Data(tag) => tags.push(tag),
                Header::Thunk(code) | Header::Select(_, code) => codes.push(code),
                Header::Value | Header::Hole(_) => {}
            }
        }
        codes.into_iter().for_each(|code| *code = find(Ref::Code(*code)));
        tables.into_iter().for_each(|table| *table = find(Ref::Table(*table)));
        let mut resolve_tag = |tag: Tag| match tag & FUNCTION {
            0 => tag,
            _ => function | find(Ref::Table(tag & !FUNCTION)),
        };
        tags.into_iter().for_each(|tag| *tag = resolve_tag(*tag));
        for literal in template.literals.iter_mut().filter(|literal| literal.kind == Kind::Con) {
            *literal = Atom::con(resolve_tag(literal.hint()));
        }
        template
    }

    pub fn rename(&mut self, config: &Config, find: impl FnMut(Ref) -> Code) {
        self.template = self.resolve(config, FUNCTION, find);
    }

    pub fn references(&self, config: &Config) -> Vec<Ref> {
        let mut references = Vec::new();
        self.resolve(config, FUNCTION, |reference| {
            references.push(reference);
            0
        });
        references
    }
}
