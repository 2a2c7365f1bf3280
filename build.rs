//! The binary embeds these folders, and Cargo does not notice a new file in them by itself.

fn main() {
    for folder in ["boards", "src/prelude", "templates", "testbenches"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
