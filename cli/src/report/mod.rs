//! One self-contained HTML page about a capture, a suite or some episodes. It holds no script, and its policy would let none run.

mod changes;
mod episodes;
pub mod proof;
mod suite;
mod timeline;

use crate::plain_words;
use base64::prelude::{BASE64_STANDARD, Engine};
use deskcap_computer::suite::{is_bundle, is_suite};
use deskcap_core::capture::RECORD_FILE;
use deskcap_core::error::{Error, Result};
use deskcap_core::paths::to_text;
use deskcap_core::task::{Check, Illustration, Task};
use deskcap_core::text::printable;
use deskcap_exporters::Options;
use deskcap_readers::capture_folder::CaptureFolder;
use minijinja::value::{Serde, Value};
use minijinja::{AutoEscape, Environment};
use serde_json::json;
use sha2::{Digest, Sha256};
use std::path::Path;

/// The colours and parts that the studio shares.
pub const THEME: &str = include_str!("theme.css");
const STYLE: &str = include_str!("report.css");
const TEMPLATE: &str = include_str!("report.html.jinja");

pub struct Report<'a> {
    pub capture: &'a Path,
    /// The seed, the end, and what is withheld.
    pub options: &'a Options,
    pub task: Option<&'a Task>,
    pub proof: Option<&'a Path>,
}

/// A page about many tasks: the text of its template, and what that is filled with.
pub struct Overview(&'static str, serde_json::Value);

impl Overview {
    /// `None` for a folder that holds neither bundles nor trajectories, and for a capture.
    pub fn of(folder: &Path) -> Result<Option<Self>> {
        if !folder.is_dir() || folder.join(RECORD_FILE).exists() {
            return Ok(None);
        }
        if is_bundle(folder) || is_suite(folder) {
            return Ok(Some(Self(include_str!("suite.html.jinja"), suite::of(folder)?)));
        }
        Ok(episodes::of(folder)?.map(|own| Self(include_str!("episodes.html.jinja"), own)))
    }

    pub fn write(self, file: &Path) -> Result<()> {
        write(self.0, self.1, file)
    }
}

/// Only its owner may read the page, as is so for a capture.
fn write(template: &str, mut context: serde_json::Value, file: &Path) -> Result<()> {
    let style = [THEME, STYLE].concat();
    (context["style_digest"], context["style"]) = (BASE64_STANDARD.encode(Sha256::digest(&style)).into(), style.into());
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    let page = environment
        .add_template("page", include_str!("page.html.jinja"))
        .and_then(|()| environment.render_str(template, Value::from(Serde(&context))))
        .map_err(|error| Error::internal(format!("the report's template failed: {error}")))?;
    deskcap_readers::output::replace_as(file, page.as_bytes(), 0o600)
        .map_err(|error| Error::io(format!("write {}", to_text(file)), error))
}

impl Report<'_> {
    pub fn write(&self, file: &Path) -> Result<()> {
        let capture = CaptureFolder::open(self.capture)?;
        let folder = self.capture.parent().filter(|_| self.capture.ends_with(RECORD_FILE)).unwrap_or(self.capture);
        let record = &capture.record;
        let release = record.host.release.as_ref().map(|own| format!("{} {}", own.distribution, own.codename));
        let context = json!({
            "application": printable(record.application.display_name()),
            "started": humantime::format_rfc3339_seconds(timeline::start(record)).to_string().replace('T', " ").replace('Z', " UTC"),
            "duration": timeline::clock(record.session.duration_ms),
            "release": release.map(|release| deskcap_core::text::capitalised(&printable(&release))),
            "digest": capture.digest,
            "version": env!("CARGO_PKG_VERSION"),
            "timeline": timeline::of(&capture, folder, self.options)?,
            "files": changes::of(&capture, self.options)?,
            "limitations": record.limitations.iter().map(|note| printable(&note.message)).collect::<Vec<_>>(),
            "task": self.task.map(task),
            "proofs": self.proof.map(|file| proof::read(file, self.task, &capture.digest)).transpose()?.unwrap_or_default(),
        });
        write(TEMPLATE, context, file)
    }
}

fn task(task: &Task) -> serde_json::Value {
    let shown = |check: &Check| {
        let (file, words) = (printable(check.target.spelling()), plain_words::check(check));
        json!({"file": file, "words": words, "pictures": Illustration::of(task, check)})
    };
    let (guards, checks): (Vec<_>, Vec<_>) = task.checks.iter().partition(|check| check.is_guard());
    let [guards, checks] = [guards, checks].map(|some| some.into_iter().map(shown).collect::<Vec<_>>());
    json!({"name": task.name, "prompt": task.prompt, "checks": checks, "guards": guards})
}
