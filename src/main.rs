fn main() -> std::process::ExitCode {
    firegate::cli::main()
}
