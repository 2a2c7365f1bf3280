//! Verilog: the core, and the designs that are built around it.

mod render;

pub use render::{RenderError, render};
