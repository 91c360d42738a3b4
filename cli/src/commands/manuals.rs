use crate::output::{Output, Status};
use clap::CommandFactory;
use clap_complete::Shell;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::text::printable;
use std::path::PathBuf;
use std::{fs, io};

const COMPLETIONS: [(Shell, &str); 3] = [
    (Shell::Bash, "bash-completion/completions"),
    (Shell::Fish, "fish/vendor_completions.d"),
    (Shell::Zsh, "zsh/vendor-completions"),
];

#[derive(clap::Args)]
pub struct Arguments {
    /// The data folder to write them in, such as ~/.local/share
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(Arguments { folder }: Arguments, output: &Output) -> Result<Status> {
    let place = |relative| {
        let path = folder.join(relative);
        fs::create_dir_all(&path).map(|()| path)
    };
    let write = || -> io::Result<()> {
        clap_mangen::generate_to(crate::Arguments::command(), place("man/man1")?)?;
        for (shell, relative) in COMPLETIONS {
            clap_complete::generate_to(shell, &mut crate::Arguments::command(), "deskcap", place(relative)?)?;
        }
        Ok(())
    };
    let shown = to_text(&folder);
    write().map_err(|error| Error::io(format_args!("write in {shown}"), error))?;
    output.result(&serde_json::json!({ "folder": shown }), |out| {
        writeln!(out, "Wrote the man pages, and completions for bash, fish and zsh, in {}.", printable(&shown))
    })?;
    Ok(Status::Done)
}
