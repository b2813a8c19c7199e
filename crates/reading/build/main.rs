//! Compiles the word files into tables, because every hook is a new process with no time to parse them.

mod clash;
mod classifier;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    classifier::main()?;
    Ok(clash::main()?)
}
