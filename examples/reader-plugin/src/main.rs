fn main() -> std::process::ExitCode {
    deskcap::main()
}
