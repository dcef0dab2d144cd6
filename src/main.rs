//! The `caseloom` command.

fn main() -> std::process::ExitCode {
    caseloom::run(std::env::args_os()).into()
}
