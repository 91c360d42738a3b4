//! The ways in which the demonstration changed how a text is stored.

use super::context::Context;
use crate::draft::rules::Class;
use crate::files::Files;
use crate::form::{Form, LineEnding, UTF_8};
use crate::reading::{CSV, Formats, TEXT};
use crate::task::kinds::{EncodingName, Separator, StoredAs};

pub struct FormChange {
    /// "line endings"
    pub aspect: &'static str,
    pub before: Option<String>,
    pub after: String,
    pub wanted: StoredAs,
    /// A save with no change does the same.
    pub is_resaved: bool,
}

/// What a new file has unless somebody chose otherwise.
const USUAL: Form = Form {
    encoding: UTF_8,
    byte_order_mark: false,
    line_ending: Some(LineEnding::Lf),
    trailing_spaces: false,
    separator: None,
};

type Aspect = (&'static str, fn(&Form) -> Option<(String, StoredAs)>);

const ASPECTS: [Aspect; 4] = [
    ("line endings", |form| {
        let ending = form.line_ending.filter(|own| *own != LineEnding::Mixed)?;
        Some((ending.name().to_uppercase(), StoredAs { line_ending: Some(ending), ..StoredAs::default() }))
    }),
    ("encoding", |form| {
        Some((
            form.encoding.into(),
            StoredAs { encoding: Some(EncodingName(form.encoding.into())), ..StoredAs::default() },
        ))
    }),
    ("byte-order mark", |form| {
        let words = if form.byte_order_mark { "present" } else { "absent" };
        (form.encoding == UTF_8)
            .then(|| (words.into(), StoredAs { byte_order_mark: Some(form.byte_order_mark), ..StoredAs::default() }))
    }),
    ("separator", |form| {
        let separator = form.separator?;
        Some((
            format!("{separator:?}"),
            StoredAs { separator: Some(Separator(separator.into())), ..StoredAs::default() },
        ))
    }),
];

/// What holds the separator of separated values as it is.
pub fn separator_of(form: &Form) -> Option<StoredAs> {
    ASPECTS[3].1(form).map(|(_, wanted)| wanted)
}

/// Whether some line that is otherwise as it was has lost the spaces at its end.
fn has_lost_spaces(context: Context<'_>) -> bool {
    let evidence = context.evidence;
    let old = evidence.seed.bytes(context.path).ok().flatten().unwrap_or_default();
    let new =
        evidence.end.read(context.path, Formats::Forced(TEXT)).and_then(|reading| reading.view).unwrap_or_default();
    let now: foldhash::HashSet<&str> = new.field("lines").items().iter().filter_map(|line| line.as_str()).collect();
    String::from_utf8_lossy(&old)
        .lines()
        .any(|line| line.ends_with([' ', '\t']) && !line.trim().is_empty() && now.contains(line.trim_end()))
}

/// The form of the document that a new one was most likely made from: that of the same format which is least usual.
fn source_form(context: Context<'_>) -> Option<Form> {
    let seed = &context.evidence.seed;
    let is_alike = |path: &&String| !crate::paths::is_hidden(path) && context.evidence.prompt.names_file(path);
    seed.paths.iter().filter(is_alike).take(8).find_map(|path| seed.read(path, Formats::All)?.form)
}

pub fn changes(context: Context<'_>) -> Vec<FormChange> {
    let versions = context.versions;
    let is_plain =
        versions.latest().is_some_and(|reading| reading.compression.is_none() && !reading.natures().has_records());
    let Some(after) =
        versions.end.as_ref().and_then(|reading| reading.form).filter(|_| context.class == Class::Document && is_plain)
    else {
        return Vec::new();
    };
    let before = versions.seed.as_ref().and_then(|reading| reading.form);
    let source = before.is_none().then(|| source_form(context)).flatten();
    let change = |(aspect, of): &Aspect| {
        let ((now, wanted), words) = (of(&after)?, |form: &Form| of(form).map(|(words, _)| words));
        let differs = |form: &Form| {
            words(form).is_some_and(|own| own != now)
                || *aspect == ASPECTS[0].0 && form.line_ending == Some(LineEnding::Mixed)
        };
        let is_changed = match &before {
            Some(before) => differs(before),
            None => {
                differs(&USUAL)
                    || source.as_ref().is_some_and(differs)
                    || versions.format == CSV && wanted.separator.is_some()
            }
        };
        let is_resaved =
            versions.resaves.iter().any(|reading| reading.form.as_ref().and_then(words).as_ref() == Some(&now));
        is_changed.then(|| FormChange {
            aspect,
            before: before.as_ref().and_then(words),
            after: now,
            wanted,
            is_resaved,
        })
    };
    let mut found: Vec<FormChange> = ASPECTS.iter().filter_map(change).collect();
    if before.is_some_and(|form| form.trailing_spaces) && !after.trailing_spaces && has_lost_spaces(context) {
        found.push(FormChange {
            aspect: "spaces at the ends of lines",
            before: Some("present".into()),
            after: "absent".into(),
            wanted: StoredAs { trailing_spaces: Some(false), ..StoredAs::default() },
            is_resaved: versions.resaves.iter().any(|reading| reading.form.is_some_and(|form| !form.trailing_spaces)),
        });
    }
    found
}
