//! The step-through page: one file, with the recording in it as JSON. `assets/types.d.ts` describes
//! the same data from the other side.
//!
//! Frames and nodes are written once, not at every step, so the size is linear in the steps.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use super::events::{Event, Step};
use super::layout::{Cell, layout};
use super::machine::{Frame, Value};
use super::picture::{Picture, Stay, Version};
use super::words::{Bindings, Waiting, Words};
use crate::machine::Place;
use crate::prelude;

const HTML: &str = include_str!("assets/page.html");
const STYLE: &str = include_str!("assets/page.css");
const SCRIPTS: [&str; 6] = [
    include_str!("assets/dom.js"),
    include_str!("assets/source.js"),
    include_str!("assets/heap.js"),
    include_str!("assets/stack.js"),
    include_str!("assets/timeline.js"),
    include_str!("assets/main.js"),
];

/// A file's number, and the bytes of an expression in it.
type Span = (usize, u32, u32);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    cycle: u64,
    sentence: String,
    function: Option<Arc<str>>,
    span: Option<Span>,
    variables: Json,
    /// The top of the stack.
    frame: Option<usize>,
    depth: usize,
    /// Bytes of output so far.
    printed: usize,
    nodes: usize,
    collecting: bool,
    /// The step is the collector's own.
    collector: bool,
}

/// Collects the steps of a run.
pub struct Page<'a> {
    words: &'a Words<'a>,
    rows: Vec<Row>,
    /// Every frame that a step has had on its stack. Each names the one below it.
    frames: Vec<Json>,
    /// The last step's stack, and where each of its frames is in `frames`.
    stack: Vec<(Frame, usize)>,
    picture: Picture,
    output: Vec<u8>,
    /// The numbers of the files that are pointed into. The program's is 0.
    files: BTreeMap<Arc<str>, usize>,
}

impl<'a> Page<'a> {
    pub fn new(words: &'a Words) -> Page<'a> {
        Page {
            words,
            rows: Vec::new(),
            frames: Vec::new(),
            stack: Vec::new(),
            picture: Picture::default(),
            output: Vec::new(),
            files: BTreeMap::from([(words.main.clone(), 0)]),
        }
    }

    pub fn steps(&self) -> usize {
        self.rows.len()
    }

    pub fn add(&mut self, step: &Step) {
        let machine = step.machine;
        match self.rows.is_empty() {
            true => self.output.extend(&machine.printed),
            false => self.output.extend(step.printed()),
        }
        self.picture.add(self.rows.len(), step);
        self.follow_stack(&machine.stack);
        let is_news =
            |event: &Event| matches!(event, Event::CollectionBegan | Event::CollectionEnded(_));
        let row = Row {
            cycle: step.cycle,
            sentence: step.sentence(),
            function: step.place.map(|place| place.function.clone()),
            span: self.span(step.place),
            variables: self.bindings(&self.words.variables(machine)),
            frame: self.stack.last().map(|top| top.1),
            depth: machine.stack.len(),
            printed: self.output.len(),
            nodes: machine.nodes.len(),
            collecting: machine.is_collecting,
            collector: step.events.iter().any(is_news),
        };
        self.rows.push(row);
    }

    /// A step changes nothing below the frame that it found on top.
    fn follow_stack(&mut self, stack: &[Frame]) {
        self.stack.truncate(stack.len());
        let top = stack[..self.stack.len()].last();
        self.stack.pop_if(|(frame, _)| Some(&*frame) != top);
        for frame in &stack[self.stack.len()..] {
            let mut row = match self.words.waiting(frame) {
                Waiting::End => json!({ "kind": "end", "saved": [] }),
                Waiting::Apply(args) => json!({ "kind": "apply", "saved": self.bindings(&args) }),
                Waiting::Case(case, saved) => json!({
                    "kind": "case",
                    "saved": self.bindings(&saved),
                    "function": case.place.function,
                    "span": self.span(Some(&case.place)),
                    "text": self.words.case(case),
                }),
            };
            row["update"] = json!(frame.update);
            row["below"] = json!(self.stack.last().map(|below| below.1));
            self.stack.push((*frame, self.frames.len()));
            self.frames.push(row);
        }
    }

    fn span(&mut self, place: Option<&Place>) -> Option<Span> {
        let (place, next) = (place?, self.files.len());
        self.words.sources.get(&place.file)?;
        let file = *self.files.entry(place.file.clone()).or_insert(next);
        Some((file, place.bytes.start, place.bytes.end))
    }

    /// A node is its number, and any other value its text.
    fn bindings(&self, bindings: &Bindings) -> Json {
        let binding = |(name, value): &(String, Value)| match *value {
            Value::Node(id) => json!([name, id]),
            other => json!([name, self.words.value(other)]),
        };
        bindings.iter().map(binding).collect()
    }

    fn stay(&mut self, stay: &Stay, cell: Cell) -> Json {
        let (words, first) = (self.words, &stay.versions[0].node);
        let version = |Version { step, node, change, is_garbage }: &Version| {
            json!({
                "step": step,
                "kind": words.kind(node.header),
                "title": words.title(node),
                "fields": self.bindings(&words.fields_of(node)),
                "change": change,
                "garbage": is_garbage,
            })
        };
        let versions: Json = stay.versions.iter().map(version).collect();
        json!({
            "id": first.id,
            "name": words.bound_to(first),
            "span": self.span(words.origin(first)),
            "steps": [stay.steps.start, stay.steps.end],
            "cell": cell,
            "versions": versions,
        })
    }

    /// The page. `cycles` are those that it covers, of a run that may go on after them.
    pub fn html(mut self, level: u8, cycles: Range<u64>, goes_on: bool) -> String {
        let stays = std::mem::take(&mut self.picture.stays);
        let nodes =
            stays.iter().zip(layout(&stays)).map(|(stay, cell)| self.stay(stay, cell).to_string());
        let nodes = nodes.collect::<Vec<_>>().join(",\n");
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|&(_, number)| number);
        let file = |(name, _): (&Arc<str>, _)| {
            let (library, text) =
                (name.starts_with(prelude::FOLDER), self.words.sources[name].text());
            json!({ "name": name, "library": library, "text": text })
        };
        let run = json!({
            "level": level,
            "cycles": [cycles.start, cycles.end],
            "goesOn": goes_on,
            "heap": self.words.image.config().heap,
            "output": self.output,
            "files": files.into_iter().map(file).collect::<Json>(),
        });
        let steps = serde_json::to_string(&self.rows).expect("a row has only plain data");
        let frames = Json::Array(self.frames);
        let data =
            format!(r#"{{"run":{run},"steps":{steps},"frames":{frames},"stays":[{nodes}]}}"#);

        let script = format!("\n'use strict';\n{}", SCRIPTS.join("\n"));
        let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
        // The data goes in last, so that nothing in it is taken for a placeholder. No `<` is left
        // in it to end its element.
        HTML.replace("{{hash}}", &hash)
            .replace("/*style*/", STYLE)
            .replace("/*script*/", &script)
            .replace("\"data\":null", &format!("\"data\":{}", data.replace('<', "\\u003c")))
    }
}
