use crate::output::{self, BOLD, DIM, Output, Status};
use crate::{bars, signals};
use clap::builder::{OsStringValueParser, RangedU64ValueParser, TypedValueParser};
use deskcap_actors::capture::{self, Controls, Hosting, Options, Target};
use deskcap_core::capture::{Capture, EndReason, FileType, Package, PathChange};
use deskcap_core::error::Result;
use deskcap_core::paths::to_text;
use deskcap_core::roles::{Ownership, Role};
use deskcap_core::text::{counted, list_some, printable};
use std::collections::BTreeSet;
use std::io::{self, Write};
use std::time::Duration;

#[derive(clap::Args)]
#[command(after_help = "While it runs, each line on stdin takes a checkpoint of that name, and `stop` or the end of \
    stdin finishes.\nThe application runs as you, on your real files, and the output folder keeps copies of some.")]
pub struct Arguments {
    /// The application's desktop entry: an id such as org.xfce.mousepad, or an absolute path
    #[arg(long, value_name = "ID", value_parser = not_empty(), required_unless_present = "executable")]
    desktop_entry: Option<String>,
    /// The application's program: a name on the PATH, or a path
    #[arg(long, value_name = "PROGRAM", value_parser = not_empty(), conflicts_with = "desktop_entry")]
    executable: Option<String>,
    /// An argument for the application; if it names a file, its starting content is kept (repeatable)
    #[arg(long, value_name = "WORD", value_parser = OsStringValueParser::new().map(to_text), allow_hyphen_values = true)]
    argument: Vec<String>,
    #[command(flatten)]
    also: super::flags::AlsoFlag,
    /// What a private computer tells its capture
    #[arg(long, hide = true, value_parser = |text: &str| serde_json::from_str::<Hosting>(text))]
    hosting: Option<Hosting>,
    /// The folder to write: a new one, or an empty one of yours
    #[arg(long, value_name = "DIR", value_parser = not_empty())]
    output: String,
    /// A file or folder whose starting content is kept too (repeatable)
    #[arg(long, value_name = "PATH", value_parser = not_empty())]
    state_path: Vec<String>,
    /// A path that no walk enters (repeatable)
    #[arg(long, value_name = "PATH", value_parser = not_empty())]
    exclude: Vec<String>,
    /// The .deb file that the application was installed from; its name, hash and dependencies are recorded
    #[arg(long, value_name = "FILE", value_parser = not_empty())]
    package_file: Option<String>,
    /// Finish this long after the launch
    #[arg(long, value_name = "N", default_value_t = 3600, value_parser = clap::value_parser!(u64).range(1..))]
    max_duration_seconds: u64,
    /// The most paths that one walk records
    #[arg(long, value_name = "N", default_value_t = 10_000_000, value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_entries: usize,
    /// The largest file whose content is kept
    #[arg(long, value_name = "N", default_value_t = 64 << 20)]
    max_file_bytes: u64,
    /// The most content that is kept in all
    #[arg(long, value_name = "N", default_value_t = 1 << 30)]
    max_content_bytes: u64,
    /// Whether a checkpoint looks only at what inotify reports, or walks the whole home
    #[arg(long, value_enum, default_value_t = Watch::On)]
    watch: Watch,
    /// Keep a picture of the application's window at each checkpoint, for `deskcap report`; no export holds them
    #[arg(long)]
    screenshots: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Watch {
    On,
    Off,
}

/// An empty path, as from an unset shell variable, would name the current folder.
fn not_empty() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().try_map(|word| if word.is_empty() { Err("it is empty") } else { Ok(to_text(word)) })
}

pub fn run(arguments: Arguments, output: &Output) -> Result<Status> {
    let executable = || Target::Executable(arguments.executable.unwrap_or_default());
    let options = Options {
        target: arguments.desktop_entry.map_or_else(executable, Target::DesktopEntry),
        arguments: arguments.argument,
        also: arguments
            .hosting
            .as_ref()
            .map_or_else(|| arguments.also.also.iter().map(Into::into).collect(), |own| own.also.clone()),
        hosting: arguments.hosting,
        output: arguments.output.clone(),
        state_paths: arguments.state_path,
        excluded: arguments.exclude,
        package_file: arguments.package_file,
        max_duration: Duration::from_secs(arguments.max_duration_seconds),
        max_entries: arguments.max_entries,
        max_file_bytes: arguments.max_file_bytes,
        max_content_bytes: arguments.max_content_bytes,
        watch: arguments.watch == Watch::On,
        screenshots: arguments.screenshots,
    };
    let captured = super::runtime()?.block_on(async {
        let (interrupt, lines) = (signals::interrupt()?, capture::lines_of(io::stdin()));
        capture::run(options, Controls { lines, interrupt, progress: &output::progress, meter: bars::meter }).await
    })?;
    output.result(&captured, |out| summarise(out, &captured, &arguments.output))?;
    Ok(if captured.session.end_reason == EndReason::Cancelled { Status::Interrupted } else { Status::Done })
}

pub fn summarise(out: &mut dyn Write, captured: &Capture, folder: &str) -> io::Result<()> {
    let Capture { application, session, state, .. } = captured;
    let ending = match session.end_reason {
        EndReason::Stop => "it was stopped",
        EndReason::EndOfInput => "the input ended",
        EndReason::TimeLimit => "the time limit",
        EndReason::ApplicationExited => "it quit",
        EndReason::Cancelled if session.recovered => "its last checkpoint",
        EndReason::Cancelled => "it was interrupted",
    };
    let (name, seconds) = (printable(application.display_name()), session.duration_ms as f64 / 1000.0);
    writeln!(out, "Captured {BOLD}{name}{BOLD:#} for {seconds:.1} s, until {ending}.")?;
    let package = match &application.package {
        Package::Deb(package) => format!("{} {}", package.name, package.version),
        Package::Snap { name } => format!("the snap {name}"),
        Package::Flatpak { id } => format!("the flatpak {id}"),
        Package::Appimage { path } => format!("the AppImage {path}"),
        Package::Unknown => "unknown".to_owned(),
    };
    let windows = session.windows.iter().filter(|window| window.belongs_to_application).count();
    let changes = state.checkpoints.iter().flat_map(|checkpoint| &checkpoint.changes);
    let is_folder = |change: &PathChange| change.after.as_ref().is_some_and(|now| now.file_type == FileType::Directory);
    let paths = changes.filter(|change| !is_folder(change)).map(|change| captured.home_spelling(&change.path));
    // Documents first, since only the first few are shown.
    let ownership = Ownership::of_capture(captured);
    let changed: BTreeSet<(Role, String)> = paths.map(|path| (ownership.role(&path, false), path)).collect();
    for (label, value) in [
        ("package", package),
        ("seen", counted(windows, "window")),
        ("checkpoints", list_some(state.checkpoints.iter().map(|checkpoint| &checkpoint.name))),
        (
            "changed",
            if changed.is_empty() { "nothing".to_owned() } else { list_some(changed.iter().map(|(_, path)| path)) },
        ),
    ] {
        writeln!(out, "  {DIM}{label:<13}{DIM:#}{}", printable(&value))?;
    }
    output::write_limitations(out, &captured.limitations)?;
    let folder = printable(&output::shell_word(folder));
    writeln!(out, "\nThe folder holds copies of your files, so keep it private. Next:")?;
    writeln!(out, "  deskcap state {folder}")?;
    if session.window_match.is_some() {
        writeln!(out, "  deskcap draft {folder} --prompt 'WHAT TO DO' --task-out task.json")?;
        writeln!(out, "  deskcap export {folder} bundle --task task.json")?;
    }
    Ok(())
}
