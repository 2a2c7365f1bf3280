//! Verilog: the core, and the designs that are built around it.

pub mod core;
mod render;

pub use render::{RenderError, render};
