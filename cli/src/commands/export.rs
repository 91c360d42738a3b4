use crate::output::{BOLD, DIM, Output, Status, YELLOW, shell_word, write_limitations};
use deskcap_actors::Export;
use deskcap_computer::suite::{Exporting, Suite, is_bundle, is_suite};
use deskcap_core::capture::RECORD_FILE;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::{counted, list_some, printable};
use deskcap_exporters::{DownloadInstall, Options, Report, Reward, Target, Withholding};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that `deskcap capture` wrote. A bundle or a folder of them becomes one Harbor dataset
    capture: PathBuf,
    /// Where to write the bundle; it must be new or empty
    directory: PathBuf,
    /// The runner that the bundle is for [default: agentenv]
    #[arg(long, value_parser = ["agentenv", "harbor"])]
    target: Option<String>,
    /// For a dataset, put this share of the tasks into test/, such as 0.2, and the others into train/
    #[arg(long, value_name = "SHARE", value_parser = share)]
    split: Option<f64>,
    /// Another number gives another split
    #[arg(long, value_name = "S", requires = "split")]
    random_seed: Option<u64>,
    /// For Harbor, the image to build on [default: the official one of the capture's release]
    #[arg(long, value_name = "IMAGE")]
    base_image: Option<String>,
    #[command(flatten)]
    keys: RewardFlag,
    #[command(flatten)]
    of_capture: OfCapture,
}

#[derive(clap::Args, Default, PartialEq)]
struct OfCapture {
    /// For Harbor, install the captured version of the package, or fail the build
    #[arg(long)]
    pin: bool,
    /// The environment's name [default: from the desktop entry or the program]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    span: Span,
    /// Add this task, once it is shown to be valid on the capture (repeatable)
    #[arg(long, value_name = "FILE")]
    task: Vec<PathBuf>,
    /// The checkpoint at which one task is done (repeatable)
    #[arg(long, value_name = "NAME=CHECKPOINT", value_parser = pair::<String>)]
    task_end: Vec<(String, String)>,
    /// Say that the seed was made for the task, and is nobody's real data
    #[arg(long)]
    synthetic_seed: bool,
    /// Install this archive package too (repeatable)
    #[arg(long, value_name = "NAME")]
    extra_package: Vec<String>,
    /// Where a computer downloads the .deb file that the capture recorded
    #[arg(long, value_name = "URL")]
    package_url: Option<String>,
    /// A JSON file that describes the AppImage or tarball that the application came from
    #[arg(long, value_name = "FILE")]
    download_install: Option<PathBuf>,
    /// Ship this deskcap binary for an architecture, amd64 or arm64 (repeatable)
    #[arg(long, value_name = "ARCH=PATH", value_parser = pair::<PathBuf>)]
    runtime: Vec<(String, PathBuf)>,
    /// Copy the withheld files into this new folder, outside the bundle
    #[arg(long, value_name = "FOLDER")]
    withheld_copy: Option<PathBuf>,
    /// Ship this record of the person's consents
    #[arg(long, value_name = "FILE")]
    consent: Option<PathBuf>,
    /// Seed the withheld files after all; needs a seed_sign_in consent
    #[arg(long)]
    seed_withheld: bool,
    /// Ship this seed file even if it holds a key or a token (repeatable)
    #[arg(long, value_name = "FILE")]
    allow_secret: Vec<String>,
}

#[derive(clap::Args)]
pub struct RewardFlag {
    /// For Harbor, what reward.json holds: all three figures, or one key with the binary reward or the score
    #[arg(long, default_value = "all", value_name = "all|binary|score", value_parser = reward)]
    pub reward: Reward,
}

fn reward(name: &str) -> Result<Reward, &'static str> {
    serde_json::from_value(name.into()).map_err(|_| "write all, binary or score")
}

/// Which part of a capture is used.
#[derive(clap::Args, Default, PartialEq)]
pub struct Span {
    /// The checkpoint whose state is the seed [default: baseline]
    #[arg(long, value_name = "NAME")]
    pub seed_checkpoint: Option<String>,
    /// The checkpoint at which a task is done [default: the last]
    #[arg(long, value_name = "NAME")]
    pub end_checkpoint: Option<String>,
    /// Withhold the files that changed after this checkpoint, as in a sign-in
    #[arg(long, value_name = "NAME", requires = "withhold_to")]
    withhold_from: Option<String>,
    /// The checkpoint up to which changed files are withheld
    #[arg(long, value_name = "NAME", requires = "withhold_from")]
    withhold_to: Option<String>,
    /// Withhold this file too, spelled from the home (repeatable)
    #[arg(long, value_name = "FILE")]
    withhold_path: Vec<String>,
}

impl Span {
    pub fn options(self) -> Options {
        let withholding = Withholding { window: self.withhold_from.zip(self.withhold_to), paths: self.withhold_path };
        Options {
            seed_checkpoint: self.seed_checkpoint,
            end_checkpoint: self.end_checkpoint,
            withholding,
            ..Options::default()
        }
    }
}

fn pair<T: for<'a> From<&'a str>>(text: &str) -> Result<(String, T), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.into())).ok_or("it has no =")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|own| 0.0 < *own && *own < 1.0).ok_or("write a number between 0 and 1")
}

fn export_dataset(arguments: Arguments, output: &Output) -> Result<Status> {
    if arguments.target.as_deref() == Some("agentenv") || arguments.of_capture != OfCapture::default() {
        let next_step = "Give only --split, --random-seed, --reward and --base-image, or export the capture instead.";
        return Err(Error::new(Code::Usage, "bundles are exported as they are, and for Harbor alone", next_step));
    }
    let (suite, out) = (Suite::open(&[arguments.capture])?, shell_word(&arguments.directory));
    let dataset = super::interruptibly(move |call| {
        let (base_image, random_seed) = (arguments.base_image.as_deref(), arguments.random_seed.unwrap_or_default());
        let how = Exporting { base_image, reward: arguments.keys.reward, split: arguments.split, random_seed };
        suite.export(&arguments.directory, &how, call)
    })?;
    output.result(&dataset, |text| {
        writeln!(text, "Exported {BOLD}{}{BOLD:#} to {}.", counted(dataset.tasks.len(), "task"), printable(&out))?;
        let tested = dataset.tasks.iter().filter(|own| own.starts_with("test/")).count();
        (tested > 0).then(|| writeln!(text, "test/ has {tested}, and train/ has the others.")).transpose()?;
        let lists = [
            ("These have no proof", &dataset.unproven),
            ("These were left out, as their proofs failed", &dataset.left_out),
        ];
        let mut lists = lists.into_iter().filter(|own| !own.1.is_empty());
        lists.try_for_each(|(lead, names)| {
            writeln!(text, "{YELLOW}check:{YELLOW:#} {lead}: {}", printable(&list_some(names)))
        })
    })?;
    Ok(Status::Done)
}

pub fn run(whole: Arguments, output: &Output) -> Result<Status> {
    if !whole.capture.join(RECORD_FILE).exists() && (is_bundle(&whole.capture) || is_suite(&whole.capture)) {
        return export_dataset(whole, output);
    }
    if whole.split.is_some() {
        return Err(Error::new(
            Code::Usage,
            "only a suite can be split",
            "Leave out --split, or name a folder of bundles.",
        ));
    }
    let arguments = whole.of_capture;
    let options = Options {
        target: if whole.target.as_deref() == Some("harbor") { Target::Harbor } else { Target::Agentenv },
        base_image: whole.base_image,
        reward: whole.keys.reward,
        pin: arguments.pin,
        name: arguments.name,
        tasks: arguments.task.iter().map(|path| deskcap_readers::files::read_task(path)).collect::<Result<_>>()?,
        task_ends: arguments.task_end,
        synthetic_seed: arguments.synthetic_seed,
        extra_packages: arguments.extra_package,
        package_url: arguments.package_url,
        download_install: arguments.download_install.map(DownloadInstall::File),
        runtimes: arguments.runtime,
        consent: arguments.consent,
        seed_withheld: arguments.seed_withheld,
        allowed_secrets: arguments.allow_secret,
        ..arguments.span.options()
    };
    let (capture, destination, withheld_copy) = (whole.capture, whole.directory.clone(), arguments.withheld_copy);
    let report = super::runtime()?.block_on(async {
        let export = Export { capture, destination, withheld_copy, options, interrupt: crate::signals::interrupt()? };
        deskcap_actors::supervisor::blocking(move || export.run_metered(crate::bars::meter)).await
    })?;
    output.result(&report, |out| write_text(out, &report, &whole.directory))?;
    Ok(Status::Done)
}

fn write_text(out: &mut dyn Write, report: &Report, directory: &Path) -> io::Result<()> {
    writeln!(out, "Exported {BOLD}{}{BOLD:#} to {}.", report.name, printable(&directory.to_string_lossy()))?;
    let facts = [
        ("owned paths", list_some(&report.owned_paths)),
        ("seed", format!("{} at {}", counted(report.seed_files.len(), "file"), report.checkpoints.seed)),
        ("tasks", list_some(report.tasks.iter().map(|task| &task.name))),
        ("scrubbed", list_some(&report.scrubbed_files)),
        ("withheld", list_some(report.withheld_files.iter().map(|file| &file.path))),
        ("runs on", list_some(&report.architectures)),
    ];
    for (label, value) in facts.iter().filter(|(_, value)| !value.is_empty()) {
        writeln!(out, "  {DIM}{label:<13}{DIM:#}{}", printable(value))?;
    }
    if !report.unscrubbed_files.is_empty() {
        let files = printable(&list_some(&report.unscrubbed_files));
        writeln!(out, "{YELLOW}check:{YELLOW:#} These still name this host or home: {files}")?;
    }
    write_limitations(out, &report.limitations)?;
    if report.tasks.is_empty() {
        writeln!(out, "\nIt has no task to grade. `deskcap draft` writes one, and --task adds it.")?;
    }
    writeln!(out, "\nTo run it here: deskcap serve {}", printable(&shell_word(directory)))
}
