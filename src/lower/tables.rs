//! The functions through which the library's `compare`, `show` and `succ` learn about a program's
//! constructors. They cover only those that the program can build.

use super::context::Lowering;
use super::datatypes::Origin;
use super::tags::{Tags, Usage};
use crate::ir::build::{binary, case, constant, fail, force, int, lambda, var, vars};
use crate::ir::{Alt, Con, Expr, Failure, Kind, Prim, Site, Var};
use crate::machine::FIELDS;
use crate::syntax::ast::{Type, is_operator};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    /// From a value to all the constructors of its type, if that derives `Enum` or `Ix`. It
    /// builds them, so it is made first.
    Enumeration,
    /// From a value to its `Shape`.
    Shape,
    /// From a tag to the number of slots in use.
    Slots,
    /// From a tag to a number that only constructors of one type share.
    Type,
    /// From a tag to a number that orders the constructors of a type.
    Rank,
}

pub const TABLES: [(&str, Table); 5] = [
    ("enumerationOf", Table::Enumeration),
    ("shapeOf", Table::Shape),
    ("slotsOf", Table::Slots),
    ("typeOf", Table::Type),
    ("rankOf", Table::Rank),
];

impl Table {
    /// The function that a fault in this table is put down to.
    pub fn user(self) -> &'static str {
        match self {
            Table::Enumeration => "fromEnum",
            Table::Shape => "show",
            Table::Slots | Table::Type | Table::Rank => "compareData",
        }
    }
}

impl Lowering<'_> {
    pub fn table(&mut self, table: Table, tags: &Tags, usage: &Usage, site: Site) -> Expr {
        let mut built: Vec<_> = usage.built.iter().copied().collect();
        // Comparisons and the code generator build these.
        built.extend([Con::FALSE, Con::TRUE]);
        built.extend(built.iter().any(|&con| tags.of(con).arity > FIELDS).then_some(Con::LINK));
        built.sort_by_key(|&con| tags.of(con).tag);
        built.dedup();
        let param = self.fresh("x");
        let tag = |con: Con| i64::from(tags.of(con).tag);
        let body = match table {
            Table::Enumeration => self.by_family(param, &built, tags, site, Self::enumeration),
            Table::Shape => {
                built.retain(|&con| self.is_shown_by_shape(con));
                let text = self.library_constructor("Text");
                if built.iter().flat_map(|&con| self.types.fields(con)).any(|it| is_text(&it.ty)) {
                    built.push(text);
                    built.sort_by_key(|&con| tag(con));
                }
                self.by_family(param, &built, tags, site, Self::shapes)
            }
            Table::Slots => {
                let slots =
                    built.iter().map(|&con| (tag(con), tags.of(con).compared.min(FIELDS) as i64));
                self.by_tag(param, slots.collect(), site)
            }
            Table::Type => {
                let type_number = |con| {
                    if self.types.is_undeclared(con) { -1 } else { tags.of(con).family.0.into() }
                };
                let types = built.iter().map(|&con| (tag(con), type_number(con))).collect();
                self.by_tag(param, types, site)
            }
            Table::Rank => {
                built.retain(|&con| self.types.is_undeclared(con));
                let offsets = self.rank_offsets(&built, tag);
                let offset = self.by_tag(param, offsets, site);
                binary(Prim::Add, var(param, site), offset, site)
            }
        };
        lambda(vec![param], body, site)
    }

    /// What to add to the tags of `undeclared` to put them in order of first appearance.
    fn rank_offsets(&self, undeclared: &[Con], tag: impl Fn(Con) -> i64) -> Vec<(i64, i64)> {
        let mut ordered = undeclared.to_vec();
        ordered.sort_by_key(|&con| self.types.first_seen(con));
        let ranks = ordered.into_iter().zip(undeclared.iter().map(|&con| tag(con)));
        let mut offsets: Vec<_> = ranks.map(|(con, rank)| (tag(con), rank - tag(con))).collect();
        offsets.push((0, 0));
        offsets.sort();
        offsets
    }

    /// Looks `tag` up in entries that are sorted by tag.
    fn by_tag(&mut self, tag: Var, mut entries: Vec<(i64, i64)>, site: Site) -> Expr {
        entries.dedup_by_key(|entry| entry.1);
        self.search(
            tag,
            entries.into_iter().map(|(tag, value)| (tag, int(value, site))).collect(),
            site,
        )
    }

    /// Finds the family of `value`, and goes on as `choice` says for its built members.
    fn by_family(
        &mut self,
        value: Var,
        built: &[Con],
        tags: &Tags,
        site: Site,
        choice: fn(&mut Self, Var, &[Con], Site) -> Option<Expr>,
    ) -> Expr {
        let mut choices = Vec::new();
        for members in built.chunk_by(|&one, &other| tags.of(one).family == tags.of(other).family) {
            let chosen = choice(self, value, members, site).unwrap_or(fail(Failure::Type, site));
            choices.push((tags.of(members[0]).tag.into(), chosen));
        }
        choices.dedup_by(|one, other| one.1 == other.1);
        let tag = self.fresh("tag");
        force(
            tag,
            Kind::Prim(Prim::Tag, vec![var(value, site)]).at(site),
            self.search(tag, choices, site),
        )
    }

    fn enumeration(&mut self, _: Var, members: &[Con], site: Site) -> Option<Expr> {
        let data = self.types.declaration(members[0])?.data;
        let all = self.types.siblings(members[0]).map(|con| constant(con, site));
        let counts = data.derives("Enum") || data.derives("Ix");
        (data.is_enumeration() && counts).then(|| self.list(all.collect(), site))
    }

    /// Lists have their own printer, and the library's private types have none.
    fn is_shown_by_shape(&self, con: Con) -> bool {
        let private =
            self.types.declaration(con).is_some_and(|it| it.library && !it.data.derives("Show"));
        (!private || self.types.is_collection(con)) && self.types.first_of(con) != Con::NIL
    }

    /// A value that cannot be shown is searched into another family's `case`, and fails there.
    fn shapes(&mut self, value: Var, members: &[Con], site: Site) -> Option<Expr> {
        let mut alts = Vec::new();
        for &con in members {
            let fields = self.fresh_fields(con);
            alts.push(Alt { con, body: self.shape(con, &fields, site), fields });
        }
        Some(case(var(value, site), self.fresh("_"), alts, Some(fail(Failure::Type, site)), site))
    }

    fn shape(&mut self, con: Con, fields: &[Var], site: Site) -> Expr {
        let text = self.library_constructor("Text");
        let mut values = vars(fields, site);
        if con == text {
            return Kind::Con(text, values).at(site);
        }
        let declared = self.types.fields(con);
        for (value, _) in values.iter_mut().zip(declared).filter(|(_, field)| is_text(&field.ty)) {
            *value = Kind::Con(text, vec![value.take()]).at(site);
        }
        let name = self.types[con].name.clone();
        let labels: Vec<_> = declared.iter().filter_map(|field| field.label.as_ref()).collect();
        let (form, mut parts) = match self.types[con].origin {
            Origin::Tuple => ("Tuple", Vec::new()),
            // As a call of the function that builds it, such as `fromList`, with the contents last.
            _ if self.types.is_collection(con) => {
                values.pop();
                values.rotate_left(1);
                let function = name[..1].to_lowercase() + &name[1..];
                ("Prefix", vec![self.text(&function, site)])
            }
            Origin::Declared(it) if it.syntax.infix => {
                let operator = if is_operator(&name) { name } else { format!("`{name}`") };
                ("Infix", vec![int(it.precedence.into(), site), self.text(&operator, site)])
            }
            _ if labels.is_empty() => ("Prefix", vec![self.text(&prefix(&name), site)]),
            _ => {
                let labels = labels.iter().map(|it| self.text(&prefix(&it.text), site)).collect();
                ("Record", vec![self.text(&prefix(&name), site), self.list(labels, site)])
            }
        };
        parts.push(self.list(values, site));
        Kind::Con(self.library_constructor(form), parts).at(site)
    }
}

/// A field that is declared a string is shown as one even when it is empty.
fn is_text(ty: &Type) -> bool {
    matches!(ty, Type::Named(name) if &**name == "String")
}

fn prefix(name: &str) -> String {
    if is_operator(name) { format!("({name})") } else { name.to_owned() }
}
