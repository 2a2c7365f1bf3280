//! Constructors, grouped into the families that one `case` can tell apart.

use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Con(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FamilyId(pub u32);

impl Con {
    pub const FALSE: Con = Con(0);
    pub const TRUE: Con = Con(1);
    pub const NIL: Con = Con(2);
    pub const CONS: Con = Con(3);
    /// Four fields that did not fit elsewhere.
    pub const LINK: Con = Con(4);

    pub fn of_bool(holds: bool) -> Con {
        if holds { Con::TRUE } else { Con::FALSE }
    }
}

#[derive(Clone, Debug)]
pub struct Constructor {
    pub name: String,
    pub arity: usize,
    /// How many of its fields, from the first, a comparison goes by.
    pub compared: usize,
    /// Whether greater fields make a lesser value.
    pub reversed: bool,
    pub family: FamilyId,
    /// Unique in the program. A family's tags ascend from a multiple of a power of two that
    /// covers them, so that their low bits index a table of alternatives.
    pub tag: u32,
}

#[derive(Clone, Debug)]
pub struct Family {
    pub members: Vec<Con>,
    /// Undeclared: gathered from the patterns in which the members appear together.
    pub open: bool,
}

#[derive(Clone, Debug)]
pub struct Constructors {
    constructors: Vec<Constructor>,
    families: Vec<Family>,
}

impl Default for Constructors {
    /// The constructors that the compiler itself relies on.
    fn default() -> Self {
        let mut table = Constructors { constructors: Vec::new(), families: Vec::new() };
        table.add_family([("False", 0), ("True", 0)], false);
        table.add_family([("Nil", 0), ("Cons", 2)], false);
        table.add_family([("Link", 4)], false);
        table
    }
}

impl Constructors {
    /// Adds a family, given each member's name and arity in order.
    pub fn add_family<S: Into<String>>(
        &mut self,
        members: impl IntoIterator<Item = (S, usize)>,
        open: bool,
    ) -> FamilyId {
        let members: Vec<_> = members.into_iter().collect();
        let family = FamilyId(self.families.len() as u32);
        let first_tag = self.tag_limit().next_multiple_of(block(members.len()));
        let first = self.constructors.len() as u32;
        self.constructors.extend(members.into_iter().zip(first_tag..).map(
            |((name, arity), tag)| Constructor {
                name: name.into(),
                arity,
                compared: arity,
                reversed: false,
                family,
                tag,
            },
        ));
        let members = (first..self.constructors.len() as u32).map(Con).collect();
        self.families.push(Family { members, open });
        family
    }

    pub fn compare_by_first_field(&mut self, con: Con) {
        self.constructors[con.0 as usize].compared = 1;
    }

    pub fn reverse_order(&mut self, con: Con) {
        self.constructors[con.0 as usize].reversed = true;
    }

    /// One past the last family's block of tags.
    pub fn tag_limit(&self) -> u32 {
        self.constructors.last().map_or(0, |last| {
            (last.tag + 1).next_multiple_of(block(self[last.family].members.len()))
        })
    }

    pub fn family_of(&self, con: Con) -> &Family {
        &self[self[con].family]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Con, &Constructor)> {
        (0..).map(Con).zip(&self.constructors)
    }
}

/// How many tags a family takes up.
fn block(members: usize) -> u32 {
    members.next_power_of_two() as u32
}

impl Index<Con> for Constructors {
    type Output = Constructor;

    fn index(&self, con: Con) -> &Constructor {
        &self.constructors[con.0 as usize]
    }
}

impl Index<FamilyId> for Constructors {
    type Output = Family;

    fn index(&self, family: FamilyId) -> &Family {
        &self.families[family.0 as usize]
    }
}
