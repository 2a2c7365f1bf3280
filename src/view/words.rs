//! What the source calls the values, nodes and frames of a run.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::machine::{Frame, Machine, Node, Value};
use crate::ir::Con;
use crate::lower;
use crate::machine::{
    self, Beginning, Case, Code, Continuation, FIELDS, Header, Image, Kind, Name, Names, Place,
    Tag, Template,
};
use crate::prelude;
use crate::source::Source;

/// The most characters of the source that are quoted.
const LONGEST_QUOTE: usize = 40;

/// A compiled program, with the text of its files.
pub struct Words<'a> {
    pub(super) image: &'a Image,
    pub(super) templates: Vec<Template>,
    pub(super) main: Arc<str>,
    pub(super) sources: BTreeMap<Arc<str>, Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum NodeKind {
    Thunk,
    #[strum(to_string = "thunk")]
    Evaluating,
    /// An evaluated thunk that stands for a number or for another node.
    #[strum(to_string = "thunk")]
    Evaluated,
    Constructor,
    #[strum(to_string = "partial application")]
    Partial,
    /// One that has only captured variables.
    Function,
    /// Holds a mutable reference's contents, or what did not fit elsewhere.
    Link,
}

/// Variables and their values. Some have no name.
pub type Bindings = Vec<(String, Value)>;

/// A frame's continuation.
pub enum Waiting<'a> {
    /// At the bottom of the stack.
    End,
    /// To apply a function to these.
    Apply(Bindings),
    /// With the variables that it has saved.
    Case(&'a Case, Bindings),
}

impl<'a> Words<'a> {
    /// For an image that was compiled from `source`, best by
    /// [`compile_apart`](crate::compile::compile_apart).
    pub fn new(image: &'a Image, source: &Source) -> Words<'a> {
        let sources =
            lower::sources(source).into_iter().map(|it| (it.name().clone(), it)).collect();
        Words { image, templates: image.templates(), main: source.name().clone(), sources }
    }

    pub(super) fn names(&self, code: Code) -> &'a Names {
        &self.image.notes()[code as usize].names
    }

    /// The expression that a template is shown as running.
    pub(super) fn place_run(&self, code: Code) -> &'a Place {
        self.names(code).last.as_ref().unwrap_or(&self.image.notes()[code as usize].place)
    }

    /// The start of an expression, on one line.
    pub(super) fn quote(&self, place: &Place) -> String {
        let bytes = place.bytes.start as usize..place.bytes.end as usize;
        let text = self.sources.get(&place.file).and_then(|it| it.text().get(bytes));
        let words = text.unwrap_or_default().split_whitespace();
        let spaced = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
        let mut shown =
            spaced.map(|it| if it.is_control() { char::REPLACEMENT_CHARACTER } else { it });
        let start: String = shown.by_ref().take(LONGEST_QUOTE).collect();
        if shown.next().is_some() { start + "…" } else { start }
    }

    /// Empty if the compiler made it up.
    pub(super) fn name(&self, name: &Name) -> String {
        match name {
            Name { written: Some(written), .. } => prefix(unqualified(written)),
            Name { place, .. } => place.as_ref().map(|it| self.quote(it)).unwrap_or_default(),
        }
    }

    /// The function or thunk that begins at a template.
    pub(super) fn begun(&self, code: Code) -> Option<&'a (Beginning, Name)> {
        self.image.notes().get(code as usize)?.names.begins.as_ref()
    }

    /// The address of a function's entries, if `tag` is a function's.
    fn entries(&self, tag: Tag) -> Option<Code> {
        tag.checked_sub(self.image.config().function_tag())
    }

    /// How many arguments a function has been given, and its name. Where a program applies no unknown
    /// function, there are no entries to tell that.
    fn closure(&self, tag: Tag) -> Option<(usize, &'a Name)> {
        match self.begun(self.entries(tag)?)? {
            (Beginning::Closure(given), name) => Some((*given, name)),
            _ => None,
        }
    }

    /// A constructor or a function.
    pub(super) fn tag(&self, tag: Tag) -> String {
        if self.entries(tag).is_some() {
            return self.closure(tag).map_or("a function".into(), |(_, name)| self.name(name));
        }
        match (Con(tag), self.image.constructors().get(&tag)) {
            (Con::NIL, _) => "[]".into(),
            (Con::CONS, _) => "(:)".into(),
            (_, name) => name.map_or_else(|| format!("tag {tag}"), |name| prefix(name)),
        }
    }

    pub(super) fn value(&self, value: Value) -> String {
        let atom = match value {
            Value::Node(id) => return format!("#{id}"),
            Value::Atom(atom) => atom,
        };
        match (atom.kind, atom.fault(), char::from_u32(atom.hint())) {
            (_, Some(fault), _) => format!("⊥ ({})", fault.kind),
            (Kind::Con, ..) => self.tag(atom.hint()),
            (Kind::Char, _, Some(char)) => format!("{char:?}"),
            _ => atom.value.to_string(),
        }
    }

    pub(super) fn kind(&self, header: Header) -> NodeKind {
        match header {
            Header::Thunk(_) | Header::Select(..) => NodeKind::Thunk,
            Header::Hole(_) => NodeKind::Evaluating,
            Header::Value => NodeKind::Evaluated,
            Header::Data(tag) => match self.closure(tag) {
                Some((1.., _)) => NodeKind::Partial,
                _ if self.entries(tag).is_some() => NodeKind::Function,
                _ if Con(tag) == Con::LINK => NodeKind::Link,
                _ => NodeKind::Constructor,
            },
        }
    }

    /// The variable that a node was allocated for.
    pub(super) fn bound_to(&self, node: &Node) -> Option<String> {
        self.names(node.birth.0).nodes[node.birth.1].written.as_deref().map(unqualified).map(prefix)
    }

    /// Whether a node is a constant of the library's that has not been used.
    pub(super) fn is_scenery(&self, node: &Node) -> bool {
        self.kind(node.header) == NodeKind::Thunk
            && is_library_constant(&self.names(node.birth.0).nodes[node.birth.1])
    }

    /// The expression that a node was allocated for.
    pub(super) fn origin(&self, node: &Node) -> Option<&'a Place> {
        let of_code = node.code.and_then(|code| self.begun(code)?.1.place.as_ref());
        self.names(node.birth.0).nodes[node.birth.1].place.as_ref().or(of_code)
    }

    /// What a thunk computes, or what a value is made with.
    pub(super) fn title(&self, node: &Node) -> String {
        match (node.header, node.code) {
            (Header::Data(tag), _) => self.tag(tag),
            (_, None) => "a call's result".into(),
            _ => self.origin(node).map(|place| self.quote(place)).unwrap_or_default(),
        }
    }

    /// The fields that are in use.
    pub(super) fn fields_of(&self, node: &Node) -> Bindings {
        if node.is_reserved { Vec::new() } else { self.fields(node.header, &node.fields) }
    }

    fn fields(&self, header: Header, fields: &[Value; FIELDS]) -> Bindings {
        let unnamed = |count| fields.iter().take(count).map(|&it| (String::new(), it)).collect();
        let code = match header {
            Header::Hole(_) => return Vec::new(),
            Header::Value => return unnamed(1),
            Header::Thunk(code) | Header::Select(_, code) => code,
            Header::Data(tag) if Con(tag) == Con::LINK => {
                return unnamed(
                    fields.iter().rposition(|it| *it != Value::default()).unwrap_or(0) + 1,
                );
            }
            Header::Data(tag) => match self.entries(tag) {
                Some(code) if self.closure(tag).is_some() => code,
                Some(_) => return Vec::new(),
                None => return unnamed(self.image.arities.get(&tag).copied().unwrap_or(FIELDS)),
            },
        };
        self.bindings(&self.names(code).variables, |source| match source {
            machine::Source::Field(n) => Some(fields[n as usize]),
            _ => None,
        })
    }

    /// A constructor or a function with its fields, as it would be written.
    pub(super) fn data(&self, tag: Tag, fields: &[Value; FIELDS]) -> String {
        let (head, header) = (self.tag(tag), Header::Data(tag));
        let fields = self.fields(header, fields);
        let values: Vec<_> = fields.iter().map(|&(_, value)| self.value(value)).collect();
        let operator = head.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        match (self.kind(header), operator, &values[..]) {
            (NodeKind::Function | NodeKind::Partial, ..) => {
                let closing = if fields.is_empty() { "" } else { ")" };
                format!("‘{head}’{}{closing}", self.listed(" (with ", &fields))
            }
            (_, Some(commas), _) if commas.starts_with(',') => format!("({})", values.join(", ")),
            (_, Some(operator), [left, right]) => format!("{left} {operator} {right}"),
            _ => format!("{head} {}", values.join(" ")),
        }
    }

    /// Each name and value after `lead`, unless there are none.
    pub(super) fn listed(&self, lead: &str, bindings: &Bindings) -> String {
        let binding = |(name, value): &(String, Value)| match self.value(*value) {
            value if name.is_empty() => value,
            value if name.contains(' ') => format!("‘{name}’ = {value}"),
            value => format!("{name} = {value}"),
        };
        let all: Vec<_> = bindings.iter().map(binding).collect();
        if all.is_empty() { String::new() } else { format!("{lead}{}", all.join(", ")) }
    }

    fn bindings(
        &self,
        names: &[(machine::Source, Name)],
        find: impl Fn(machine::Source) -> Option<Value>,
    ) -> Bindings {
        let shown = names.iter().filter(|(_, name)| !is_library_constant(name));
        shown.filter_map(|(source, name)| Some((self.name(name), find(*source)?))).collect()
    }

    /// Those that the next template has a use for.
    pub(super) fn variables(&self, machine: &Machine) -> Bindings {
        self.bindings(&self.names(machine.template).variables, |it| Some(machine.input(it)))
    }

    /// How many arguments a continuation gives to its value, if it is an application.
    pub(super) fn applied(&self, then: Continuation) -> Option<usize> {
        self.entries(then.family).map(|_| then.table as usize + 1)
    }

    pub(super) fn waiting(&self, frame: &Frame) -> Waiting<'a> {
        if let Some(count) = self.applied(frame.then) {
            let args = frame.saved[..count].iter().map(|&arg| (String::new(), arg));
            return Waiting::Apply(args.collect());
        }
        // An alternative that is missing has no names.
        let table = self.image.notes()[frame.then.table as usize..].iter();
        let case = table.take(1 << frame.then.bits).find_map(|note| note.names.case.as_ref());
        let saved = |source| match source {
            machine::Source::Register(n) => frame.saved.get(n as usize).copied(),
            _ => None,
        };
        case.map_or(Waiting::End, |case| Waiting::Case(case, self.bindings(&case.saved, saved)))
    }

    /// A `case` without its right sides.
    pub(super) fn case(&self, case: &Case) -> String {
        let subject = Some(self.name(&case.subject)).filter(|name| !name.is_empty());
        let pattern = |tag: &Option<Tag>| tag.map_or("_".into(), |tag| self.tag(tag));
        let patterns: Vec<_> = case.alternatives.iter().map(pattern).collect();
        format!("case {} of {}", subject.as_deref().unwrap_or("…"), patterns.join(" | "))
    }
}

/// These are handed to every function that might come to need them, which would tell nothing.
fn is_library_constant(name: &Name) -> bool {
    name.written.as_ref().zip(name.place.as_ref()).is_some_and(|(written, place)| {
        place.file.starts_with(prelude::FOLDER) && *unqualified(written) == *place.function
    })
}

/// Without the module that tells it from another of the same name.
fn unqualified(mut name: &str) -> &str {
    while let Some((_, rest)) =
        name.split_once('.').filter(|_| name.starts_with(char::is_uppercase))
    {
        name = rest;
    }
    name
}

/// A name, in brackets if it is an operator's.
fn prefix(name: &str) -> String {
    match name.starts_with(|it: char| it.is_alphanumeric() || "_([".contains(it)) {
        true => name.into(),
        false => format!("({name})"),
    }
}
