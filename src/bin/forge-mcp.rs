//! The same program under the name that client configurations use, since Foundry also ships a `forge`.

fn main() -> std::process::ExitCode {
    forge_cli::main()
}
