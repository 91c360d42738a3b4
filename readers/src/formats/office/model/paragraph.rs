//! Paragraphs and tables, wherever they stand.

use super::{Format, record, unless_empty};
use crate::limits::{PAIR_COST, text_cost};
use deskcap_core::reader::{Driver, ViewError};
use deskcap_core::value::Value;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Paragraph {
    pub style: Option<String>,
    /// What is set for the paragraph as a whole, which is no part of any run.
    pub format: Format,
    runs: Vec<(String, Format)>,
    /// Pictures, text boxes, notes and comments anchored in it.
    pub objects: Vec<Value>,
    /// For each note and comment, its place in `objects` and how many bytes of text stand before it.
    anchors: Vec<(usize, usize)>,
}

impl Paragraph {
    pub fn new(style: Option<String>, format: Format) -> Self {
        Self { style, format, ..Self::default() }
    }

    /// Text with its effective format. It joins the run before if that looks the same.
    pub fn push(&mut self, text: &str, format: &Format) {
        match self.runs.last_mut() {
            _ if text.is_empty() => {}
            Some((run, last)) if last.on().eq(format.on()) => run.push_str(text),
            _ => self.runs.push((text.to_owned(), format.clone())),
        }
    }

    pub fn text(&self) -> String {
        self.runs.iter().map(|(text, _)| text.as_str()).collect()
    }

    /// A note or a comment, which belongs to the word that it stands at.
    pub fn push_note(&mut self, note: Value) {
        self.anchors.push((self.objects.len(), self.runs.iter().map(|(text, _)| text.len()).sum()));
        self.objects.push(note);
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty() && self.objects.is_empty()
    }

    /// The properties that all the letters have, each with the value that most of them have.
    fn shared(&self) -> Format {
        let mut letters: BTreeMap<&str, Vec<(&Value, usize)>> = BTreeMap::new();
        let visible = || self.runs.iter().map(|(text, format)| (text.trim().len(), format)).filter(|own| own.0 > 0);
        for (length, format) in visible() {
            for (key, value) in format.on() {
                let counts = letters.entry(key).or_default();
                match counts.iter_mut().take(16).find(|own| own.0 == value) {
                    Some(own) => own.1 += length,
                    None => counts.push((value, length)),
                }
            }
        }
        let (mut shared, all) = (Format::default(), visible().map(|own| own.0).sum::<usize>());
        for (key, counts) in letters.iter().filter(|(_, counts)| counts.iter().map(|own| own.1).sum::<usize>() == all) {
            shared.set(key, counts.iter().rev().max_by_key(|own| own.1).map(|own| own.0.clone()));
        }
        shared
    }

    /// What all the text shares is the paragraph's format, wherever the file put it. Runs list the rest.
    pub fn finish(mut self, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let typed = self.text();
        for (object, at) in std::mem::take(&mut self.anchors) {
            let word = word_at(&typed, at);
            self.objects[object] = self.objects[object].with("anchor_word", word);
        }
        // Capitals look the same whether they are typed or an effect.
        for (run, format) in self.runs.iter_mut().filter(|(_, format)| format.text("capitals") == Some("all")) {
            (*run, _) = (run.to_uppercase(), format.take("capitals"));
            format.switch("capitals_effect", Some(true));
        }
        let text = self.text();
        let keys = self.runs.iter().map(|(_, format)| format.on().count()).sum::<usize>() + self.format.on().count();
        driver.charge(2 * text.len() + PAIR_COST * (keys + 8 * (1 + self.runs.len())))?;
        for (run, mut format) in std::mem::take(&mut self.runs) {
            format.fit_to(&run);
            self.push(&run, &format);
        }
        let (shared, mut runs, mut start, mut characters) = (self.shared(), Vec::new(), 0, 0_usize);
        for (run, format) in &self.runs {
            if let Some(differences) = format.beyond(&shared).to_value() {
                // Bounded, so that a paragraph of a million runs is not searched a million times.
                let before = &text[text.floor_char_boundary(start.max(1 << 12) - (1 << 12))..start];
                let occurrence = before.matches(run.as_str()).count() + 1;
                runs.push(record([
                    ("text", Some(run.as_str().into())),
                    ("occurrence", (occurrence > 1).then(|| occurrence.into())),
                    ("start", Some(characters.into())),
                    ("format", Some(differences)),
                ]));
            }
            (start, characters) = (start + run.len(), characters + run.chars().count());
        }
        Ok(record([
            ("type", Some("paragraph".into())),
            ("text", Some(text.into())),
            ("style", self.style.map(Value::from)),
            ("format", self.format.then(&shared).to_value()),
            ("runs", unless_empty(runs)),
            ("objects", unless_empty(self.objects)),
        ]))
    }
}

/// The word that the byte `at` is in or beside, or else the one before it.
fn word_at(text: &str, at: usize) -> &str {
    let is_gap = |c: char| !c.is_alphanumeric();
    let end = at + text[at..].find(is_gap).unwrap_or(text.len() - at);
    text[..end].trim_end_matches(is_gap).rsplit(is_gap).next().unwrap_or_default()
}

/// The text of paragraphs and tables, a line for each paragraph.
pub fn text_of(blocks: &[Value]) -> String {
    let cells = |table: &Value| -> Vec<String> {
        let rows = table.field("rows").items().iter();
        rows.flat_map(Value::items).map(|cell| cell.field("text").as_str().unwrap_or_default().to_owned()).collect()
    };
    let lines = blocks
        .iter()
        .flat_map(|block| block.field("text").as_str().map_or_else(|| cells(block), |t| vec![t.to_owned()]));
    lines.collect::<Vec<_>>().join("\n")
}

/// A footnote, an endnote, a comment or a tracked deletion. Only the first two are printed, and so have a look.
pub fn note(kind: &str, blocks: Vec<Value>) -> Value {
    let own = super::labelled(kind, text_of(&blocks).trim().to_owned());
    if kind.ends_with("note") { own.with("body", Value::array(blocks)) } else { own }
}

/// A table of contents. Its page numbers are left out, as they are those of the moment when it was last updated.
pub fn contents(entries: &[Value], mut format: Format) -> Value {
    let text = text_of(entries);
    let of_runs = |entry: &Value| {
        entry
            .field("runs")
            .items()
            .iter()
            .map(|run| run.field("format").with("link", Value::Null).to_string())
            .collect::<Vec<_>>()
    };
    let looks: std::collections::BTreeSet<String> = entries
        .iter()
        .flat_map(|own| of_runs(own).into_iter().chain([own.field("format").with("link", Value::Null).to_string()]))
        .collect();
    format.set("entry_look", Some(super::residue::brief(looks.into_iter().collect())));
    let unnumbered = |line: &'_ str| match line.rsplit_once('\t') {
        Some((entry, page)) if page.chars().all(|c| c.is_ascii_digit() || "ivxlc".contains(c)) => {
            entry.trim().to_owned()
        }
        _ => line.trim().to_owned(),
    };
    let lines: Vec<String> = text.lines().map(unnumbered).filter(|line| !line.is_empty()).collect();
    record([
        ("type", Some("table of contents".into())),
        ("text", Some(lines.join("\n").into())),
        ("format", format.to_value()),
    ])
}

/// About the memory that `value` would take if none of it were shared, as it is not once printed.
pub fn weight(value: &Value) -> usize {
    let members = value.items().iter().chain(value.members().map(|(_, member)| member));
    PAIR_COST + value.as_str().map_or(0, text_cost) + members.map(weight).sum::<usize>()
}

pub fn table_cell(blocks: Vec<Value>, format: &Format, driver: &mut dyn Driver) -> Result<Value, ViewError> {
    let text = text_of(&blocks);
    driver.charge((6 + format.on().count()) * PAIR_COST + text.len())?;
    Ok(record([("text", Some(text.into())), ("format", format.to_value()), ("body", unless_empty(blocks))]))
}

/// The `widths` of its columns may be in any unit.
pub fn table(rows: Vec<Vec<Value>>, widths: &[f64], mut format: Format) -> Value {
    let whole: f64 = widths.iter().sum();
    let shares: Vec<String> = widths.iter().map(|own| format!("{:.0}%", 100.0 * own / whole)).collect();
    format.set("column_widths", Some(shares.join(" ")).filter(|_| whole > 0.0));
    let rows = Value::array(rows.into_iter().map(Value::array));
    record([("type", Some("table".into())), ("format", format.to_value()), ("rows", Some(rows))])
}
