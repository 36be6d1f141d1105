//! The `widemargin` command.

fn main() -> std::process::ExitCode {
    widemargin_cli::main()
}
