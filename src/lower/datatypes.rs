//! What is known of constructors before they have tags.
//!
//! The families of undeclared constructors are known only when every pattern has been compiled.
//! Until then a [`Con`] is an index into this table, whose first entries agree with Core's.

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Problem, closest};
use crate::ir::Con;
use crate::source::Span;
use crate::syntax::ast::{self, Type};

/// A program with more undeclared constructors than this plainly means to leave them so.
const MAX_SUSPECTS: usize = 20;

pub struct Constructor<'a> {
    pub name: String,
    /// An undeclared constructor has none until a pattern shows it.
    pub arity: Option<usize>,
    pub origin: Origin<'a>,
}

#[derive(Clone, Copy)]
pub enum Origin<'a> {
    Declared(Declaration<'a>),
    Tuple,
    Undeclared { first_seen: Span, seen_again: bool },
}

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub data: &'a ast::Data,
    pub syntax: &'a ast::Constructor,
    pub library: bool,
    /// For `show`, if it is written infix.
    pub precedence: i8,
    /// The first constructor of its type.
    first: Con,
}

#[derive(Default)]
pub struct Datatypes<'a> {
    constructors: Vec<Constructor<'a>>,
    /// The library's types that a program may declare again, by the first constructor of each.
    standard: Vec<(&'a ast::Data, Con)>,
    tuples: FxHashMap<usize, Con>,
    undeclared: FxHashMap<&'a str, Con>,
    /// Pairs of constructors that one `case` tells apart, the second being undeclared.
    pub matched_together: Vec<(Con, Con)>,
    /// Each use of an undeclared constructor in an expression, with its number of arguments.
    pub calls: Vec<(Con, usize, Span)>,
    /// Whether some type derives `Bounded`.
    pub any_bounded: bool,
}

impl<'a> Datatypes<'a> {
    fn add(&mut self, name: &str, arity: Option<usize>, origin: Origin<'a>) -> Con {
        self.constructors.push(Constructor { name: name.into(), arity, origin });
        Con(self.constructors.len() as u32 - 1)
    }

    /// The constructors of `data`, in order. They are the library's if it repeats a type of the
    /// library, so that the program and the prelude can still pass values to each other.
    pub fn declare(
        &mut self,
        data: &'a ast::Data,
        library: bool,
        precedence: impl Fn(&str) -> i8,
    ) -> Vec<Con> {
        self.any_bounded |= data.derives("Bounded");
        if let Some(same) =
            self.standard.iter().find_map(|&(known, first)| repeats(data, known, first))
        {
            return same;
        }
        let first = Con(self.constructors.len() as u32);
        if library && !data.newtype && !data.deriving.is_empty() {
            self.standard.push((data, first));
        }
        let add = |syntax: &'a ast::Constructor| {
            let precedence = precedence(&syntax.name.text);
            let declaration = Declaration { data, syntax, library, precedence, first };
            self.add(&syntax.name.text, Some(syntax.fields.len()), Origin::Declared(declaration))
        };
        data.constructors.iter().map(add).collect()
    }

    /// Whether `con` is one of the library's maps, sets and arrays. Its first field lists the contents.
    /// The last, of type `Index`, holds them again, in a shape that must not show.
    pub fn is_collection(&self, con: Con) -> bool {
        let last = self.fields(con).last().map(|field| &field.ty);
        self.declaration(con).is_some_and(|it| it.library)
            && matches!(last, Some(Type::Named(name)) if &**name == "Index")
    }

    /// Whether `con` is the library's `Down`.
    pub fn is_reversed(&self, con: Con) -> bool {
        self.declaration(con).is_some_and(|it| it.library) && self[con].name == "Down"
    }

    pub fn tuple(&mut self, size: usize) -> Con {
        if let Some(&con) = self.tuples.get(&size) {
            return con;
        }
        let name = format!("({})", ",".repeat(size.saturating_sub(1)));
        let con = self.add(&name, Some(size), Origin::Tuple);
        *self.tuples.entry(size).or_insert(con)
    }

    pub fn undeclared(&mut self, name: &'a ast::Name) -> Con {
        let Some(&con) = self.undeclared.get(&*name.text) else {
            let origin = Origin::Undeclared { first_seen: name.span, seen_again: false };
            let con = self.add(&name.text, None, origin);
            return *self.undeclared.entry(&name.text).or_insert(con);
        };
        if let Origin::Undeclared { first_seen, seen_again } =
            &mut self.constructors[con.0 as usize].origin
        {
            *seen_again |= name.span != *first_seen;
            *first_seen = name.span.min(*first_seen);
        }
        con
    }

    /// An undeclared constructor that is written just once, and is a slip away from one of the
    /// program's own with as many fields, is taken for that slip.
    pub fn misspellings(&self) -> Vec<Problem> {
        if self.undeclared.len() > MAX_SUSPECTS {
            return Vec::new();
        }
        let misspelling = |&con: &Con| {
            let Constructor { name, arity, origin } = &self[con];
            let Origin::Undeclared { first_seen, seen_again: false } = *origin else { return None };
            let alike = self.constructors.iter().filter(|other| {
                other.arity == *arity && matches!(other.origin, Origin::Declared(it) if !it.library)
            });
            let meant = closest(name, alike.map(|other| &*other.name))?;
            let problem = Problem::new(first_seen, format!("`{name}` is not declared"));
            Some(problem.help(format!("did you mean `{meant}`?")))
        };
        self.undeclared.values().filter_map(misspelling).collect()
    }

    /// Where an undeclared constructor is first written.
    pub fn first_seen(&self, con: Con) -> Option<Span> {
        match self[con].origin {
            Origin::Undeclared { first_seen, .. } => Some(first_seen),
            _ => None,
        }
    }

    /// The number of fields, as far as it is known.
    pub fn arity(&self, con: Con) -> usize {
        self[con].arity.unwrap_or_default()
    }

    /// The arity of `con`, which becomes `seen` if it had none.
    pub fn settle_arity(&mut self, con: Con, seen: usize) -> usize {
        *self.constructors[con.0 as usize].arity.get_or_insert(seen)
    }

    pub fn declaration(&self, con: Con) -> Option<Declaration<'a>> {
        match self[con].origin {
            Origin::Declared(declaration) => Some(declaration),
            _ => None,
        }
    }

    pub fn is_undeclared(&self, con: Con) -> bool {
        self.first_seen(con).is_some()
    }

    /// The declared fields of `con`, if any.
    pub fn fields(&self, con: Con) -> &'a [ast::Field] {
        self.declaration(con).map_or(&[], |declaration| &declaration.syntax.fields)
    }

    /// The first constructor of the type of `con`, which stands for that type.
    pub fn first_of(&self, con: Con) -> Con {
        self.declaration(con).map_or(con, |declaration| declaration.first)
    }

    /// The constructors that were declared with `con`, or else `con` alone.
    pub fn siblings(&self, con: Con) -> impl ExactSizeIterator<Item = Con> + use<> {
        let size = self.declaration(con).map_or(1, |it| it.data.constructors.len() as u32);
        let first = self.first_of(con).0;
        (first..first + size).map(Con)
    }

    pub fn is_newtype(&self, con: Con) -> bool {
        self.declaration(con).is_some_and(|declaration| declaration.data.newtype)
    }

    /// Whether `con` is a newtype that leaves no trace. Only that of a function can be, since `show`
    /// has to see the others. They are strict constructors matched lazily, which means the same.
    pub fn is_erased(&self, con: Con) -> bool {
        self.is_newtype(con) && self.fields(con)[0].ty == Type::Function
    }

    pub fn len(&self) -> usize {
        self.constructors.len()
    }
}

/// The constructors of `known` that those of `data` stand for, if it is the same type again.
fn repeats(data: &ast::Data, known: &ast::Data, first: Con) -> Option<Vec<Con>> {
    if data.newtype || data.constructors.len() != known.constructors.len() {
        return None;
    }
    let recursive = |data: &ast::Data, constructor: &ast::Constructor| {
        constructor.fields.last().map(|last| last.ty == Type::Named(data.name.text.clone()))
    };
    let find = |new: &ast::Constructor| {
        let plain = new.fields.iter().all(|field| !field.strict && field.label.is_none());
        let index = known.constructors.iter().position(|old| {
            old.name.text == new.name.text
                && old.fields.len() == new.fields.len()
                && recursive(known, old) == recursive(data, new)
        })?;
        plain.then_some(Con(first.0 + index as u32))
    };
    let same = data.constructors.iter().map(find).collect::<Option<Vec<_>>>()?;
    // The language itself builds booleans and lists, so those are the same in any order.
    (same.is_sorted() || first == Con::FALSE || first == Con::NIL).then_some(same)
}

impl<'a> Index<Con> for Datatypes<'a> {
    type Output = Constructor<'a>;

    fn index(&self, con: Con) -> &Constructor<'a> {
        &self.constructors[con.0 as usize]
    }
}
