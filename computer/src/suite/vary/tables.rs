//! A seed as tables: whatever has rows that a prompt could name, such as a sheet, a list of slides or a folder.

use crate::authoring::Saved;
use deskcap_core::files::Files;
use deskcap_core::office::address::place;
use deskcap_core::paths::{extension, file_name, parent};
use deskcap_core::reading::{Formats, Reading};
use deskcap_core::value::Value;
use std::collections::BTreeMap;

/// Cells beyond these are not varied.
const MOST: (usize, usize) = (10_000, 100);

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Its first row is its header, and a row's index is that of its address.
    Sheet,
    Records,
    Lines,
    Slides,
    /// Of the files of one kind in a folder or an archive.
    Names,
}

pub struct Table {
    pub file: String,
    pub form: Form,
    pub rows: Vec<Vec<String>>,
    /// Whether the file stores results of formulas, which go stale.
    pub has_results: bool,
}

/// With no trace of binary fractions, so that what is shown and what is stored compare equal.
pub fn number(text: &str) -> Option<f64> {
    let parsed: f64 = text.parse().ok().filter(|_| text.ends_with(|own: char| own.is_ascii_digit()))?;
    Some((parsed * 1e9).round() / 1e9).filter(|own| own.is_finite())
}

pub fn is_same(one: &str, other: &str) -> bool {
    one == other || number(one).is_some_and(|own| Some(own) == number(other))
}

fn cell(value: &Value) -> String {
    match value {
        Value::Number(own) => number(own.as_str()).map_or_else(|| own.as_str().into(), |own| own.to_string()),
        _ => value.spelling().unwrap_or_default().trim().into(),
    }
}

fn grid(cells: impl Iterator<Item = ((usize, usize), String)>) -> Vec<Vec<String>> {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for ((row, column), text) in
        cells.filter(|((row, column), text)| *row < MOST.0 && *column < MOST.1 && !text.is_empty())
    {
        rows.resize(rows.len().max(row + 1), Vec::new());
        let width = rows[row].len().max(column + 1);
        rows[row].resize(width, String::new());
        rows[row][column] = text;
    }
    rows
}

fn by_kind<'a>(paths: impl Iterator<Item = &'a str>) -> impl Iterator<Item = (String, Vec<Vec<String>>)> {
    let mut groups: BTreeMap<_, Vec<Vec<String>>> = BTreeMap::new();
    paths
        .for_each(|path| groups.entry((parent(path), extension(path))).or_default().push(vec![file_name(path).into()]));
    groups.into_iter().map(|((folder, _), rows)| (folder.to_owned(), rows))
}

fn of_reading(file: &str, reading: &Reading) -> Vec<Table> {
    let Some(view) = &reading.view else { return Vec::new() };
    let table = |form, rows| Table { file: file.into(), form, rows, has_results: false };
    let rows =
        |rows: &Value| rows.items().iter().take(MOST.0).map(|row| row.items().iter().map(cell).collect()).collect();
    if let Some(document) = reading.document() {
        let sheet = |sheet: &Value| {
            let cells = sheet.field("cells").members();
            let rows =
                grid(cells.clone().filter_map(|(address, own)| Some((place(address)?, cell(own.field("value"))))));
            // Gnumeric works them out whenever it opens a file.
            let stores_results = reading.document_format != Some("gnumeric");
            let has_results = stores_results && cells.clone().any(|(_, own)| own.get("formula").is_some());
            Table { has_results, ..table(Form::Sheet, rows) }
        };
        let titles = document.field("slides").items().iter().map(|own| vec![cell(own.field("title"))]).collect();
        return document.field("sheets").items().iter().map(sheet).chain([table(Form::Slides, titles)]).collect();
    }
    let lines = view.field("lines").items().iter().take(MOST.0).map(|own| vec![cell(own)]).collect();
    let members = by_kind(view.field("entries").items().iter().filter_map(|own| own.field("name").as_str()));
    (view.get("rows").into_iter().map(|own| table(Form::Sheet, rows(own))))
        .chain(view.field("tables").members().map(|(_, own)| table(Form::Records, rows(own.field("rows")))))
        .chain(members.map(|(_, own)| table(Form::Names, own)))
        .chain([table(Form::Lines, lines)])
        .collect()
}

/// The tables of some files, and all the text of each.
pub struct Contents {
    pub tables: Vec<Table>,
    pub texts: BTreeMap<String, String>,
}

/// Adds each of its texts and numbers on a line of its own.
pub fn gather(value: &Value, text: &mut String) {
    text.extend(value.spelling().into_iter().flat_map(|own| [own, "\n"]));
    value.items().iter().chain(value.members().map(|own| own.1)).for_each(|own| gather(own, text));
}

pub fn text_of(reading: &Reading) -> String {
    let mut text = String::new();
    reading.document().or(reading.view.as_ref()).into_iter().for_each(|own| gather(own, &mut text));
    text
}

impl Contents {
    pub fn of(files: &Saved, is_content: impl Fn(&str) -> bool) -> Self {
        let paths: Vec<String> = files.paths().into_iter().filter(|path| is_content(path)).collect();
        let folders = by_kind(paths.iter().map(String::as_str));
        let mut tables: Vec<Table> =
            folders.map(|(file, rows)| Table { file, form: Form::Names, rows, has_results: false }).collect();
        let mut texts = BTreeMap::new();
        for (path, reading) in paths.iter().filter_map(|path| Some((path, files.read(path, Formats::All)?))) {
            tables.extend(of_reading(path, &reading).into_iter().filter(|own| !own.rows.is_empty()));
            texts.insert(path.clone(), text_of(&reading));
        }
        Self { tables, texts }
    }

    /// The table, the row and the column of each cell that is `text`.
    pub fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, usize, usize)> + 'a {
        let rows = self.tables.iter().enumerate().flat_map(|(table, own)| own.body().map(move |row| (table, row)));
        rows.flat_map(move |(table, (row, cells))| {
            cells
                .iter()
                .enumerate()
                .filter(move |(_, own)| is_same(own, text))
                .map(move |(column, _)| (table, row, column))
        })
    }
}

impl Table {
    /// Its rows below any header, each with its index.
    pub fn body(&self) -> impl Iterator<Item = (usize, &Vec<String>)> + Clone {
        self.rows.iter().enumerate().skip(usize::from(self.form == Form::Sheet))
    }

    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.rows.get(row).and_then(|own| own.get(column)).map_or("", String::as_str)
    }
}
