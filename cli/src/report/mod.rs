//! One self-contained HTML page about a capture. It holds no script, and its policy would let none run.

mod changes;
pub mod proof;
mod timeline;

use crate::plain_words;
use base64::prelude::{BASE64_STANDARD, Engine};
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

impl Report<'_> {
    /// Only its owner may read the page, as is so for the capture.
    pub fn write(&self, file: &Path) -> Result<()> {
        deskcap_readers::output::replace_as(file, self.render()?.as_bytes(), 0o600)
            .map_err(|error| Error::io(format!("write {}", to_text(file)), error))
    }

    fn render(&self) -> Result<String> {
        let capture = CaptureFolder::open(self.capture)?;
        let folder = self.capture.parent().filter(|_| self.capture.ends_with(RECORD_FILE)).unwrap_or(self.capture);
        let record = &capture.record;
        let style = [THEME, STYLE].concat();
        let release = record.host.release.as_ref().map(|own| format!("{} {}", own.distribution, own.codename));
        let context = json!({
            "style": style,
            "style_digest": BASE64_STANDARD.encode(Sha256::digest(&style)),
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
        let mut environment = Environment::new();
        environment.set_auto_escape_callback(|_| AutoEscape::Html);
        let page = environment.render_str(TEMPLATE, Value::from(Serde(&context)));
        page.map_err(|error| Error::internal(format!("the report's template failed: {error}")))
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
