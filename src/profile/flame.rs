//! A profile as a flame graph.

use std::io;

use inferno::flamegraph::{Options, from_lines};

use super::{Function, Profile};

impl Profile {
    /// An SVG image whose levels are function, line and kind of cycle.
    pub fn flame_graph(&self, title: &str) -> io::Result<String> {
        let stacks: Vec<_> = self
            .cycles
            .iter()
            .map(|((line, activity), cycles)| match line {
                Some((Function { name, file }, line)) => {
                    // A semicolon would begin another level.
                    let file = file.replace(|it: char| it == ';' || it.is_control(), " ");
                    format!("{name};{file}:{line};{activity} {cycles}")
                }
                None => format!("{activity} {cycles}"),
            })
            .collect();
        let mut options = Options::default();
        options.title = title.replace(char::is_control, " ");
        options.count_name = "cycles".into();
        options.deterministic = true;
        let mut svg = Vec::new();
        from_lines(&mut options, stacks.iter().map(String::as_str), &mut svg)?;
        String::from_utf8(svg).map_err(io::Error::other)
    }
}
