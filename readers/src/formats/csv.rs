//! Separated values as `{"rows": [[cell]]}`. No row is taken for a header, and no cell for a number.

use crate::limits::{BLOCK_COST, ITEM_COST, text_cost};
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::value::Value;

const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];
const SAMPLE_ROWS: usize = 200;
const SAMPLE_BYTES: usize = 1 << 20;

struct Csv;
deskcap_core::register_reader!(Csv);

fn parser(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text)
}

/// How well a separator explains the first rows.
struct Fit {
    separator: u8,
    /// The commonest width above one, and how many rows have it.
    width: usize,
    regular: usize,
    rows: usize,
}

fn best_fit(text: &str) -> Option<Fit> {
    let fit = |separator| {
        let mut sample = parser(&text.as_bytes()[..text.len().min(SAMPLE_BYTES)], separator);
        let filled = sample.byte_records().map_while(Result::ok).filter(|row| !row.as_slice().trim_ascii().is_empty());
        let widths: Vec<usize> = filled.take(SAMPLE_ROWS).map(|row| row.len()).collect();
        let count = |width: usize| widths.iter().filter(|&&other| other == width).count();
        let width = widths.iter().copied().filter(|&width| width > 1).max_by_key(|&width| (count(width), width))?;
        Some(Fit { separator, width, regular: count(width), rows: widths.len() })
    };
    // On a tie a comma loses, since it is also the decimal mark of the files that use the others.
    SEPARATORS.into_iter().rev().filter_map(fit).max_by_key(|fit| (fit.regular, fit.separator != b',', fit.width))
}

fn guessed(text: &str) -> Option<u8> {
    best_fit(text).filter(|fit| 2 * fit.regular >= fit.rows).map(|fit| fit.separator)
}

/// The separator that a spreadsheet's `sep=` line names, and the text after that line.
fn declared(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.strip_prefix("sep=")?.split_once('\n')?;
    match line.trim_end_matches('\r').as_bytes() {
        &[separator] => Some((separator, rest)),
        _ => None,
    }
}

/// Whether the text ends inside a quoted cell, which the parser would let swallow every later row.
fn ends_in_quotes(text: &str, separator: u8) -> bool {
    let (mut quoted, mut may_open) = (false, true);
    for byte in text.bytes() {
        (quoted, may_open) = match byte {
            b'"' if quoted => (false, true),
            b'"' if may_open => (true, false),
            _ => (quoted, !quoted && (byte == separator || byte == b'\n' || byte == b'\r')),
        };
    }
    quoted
}

/// The text without the space after each separator, if it has one after every separator. Left in, a space would
/// hide the quote that follows it.
fn without_padding(text: &str, separator: u8) -> Option<String> {
    let (mut kept, mut quoted, mut rest) = (String::new(), false, text);
    while let Some(at) = memchr::memchr2(b'"', separator, rest.as_bytes()) {
        let is_quote = rest.as_bytes()[at] == b'"';
        kept.push_str(&rest[..=at]);
        (quoted, rest) = (quoted ^ is_quote, &rest[at + 1..]);
        if !quoted && !is_quote && !rest.is_empty() && !rest.starts_with(['\r', '\n']) {
            rest = rest.strip_prefix(' ')?;
        }
    }
    (!kept.is_empty()).then(|| kept + rest)
}

impl Reader for Csv {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("csv", "Rows separated by commas, tabs, semicolons or bars").rank(80)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        super::claim_ambiguous(source, &["csv", "tsv"], |text| {
            // In prose a space follows the comma.
            let is_prose = |fit: &Fit| {
                super::lines(text).next().is_some_and(|l| l.contains(&format!("{} ", fit.separator as char)))
            };
            best_fit(text).is_some_and(|fit| {
                fit.rows >= 2 && fit.rows + fit.width >= 5 && fit.regular == fit.rows && !is_prose(&fit)
            })
        })
    }

    fn natures(&self) -> Natures {
        Natures::CONTENT
    }

    fn separator(&self, source: &Source<'_>) -> Option<char> {
        let text = source.text?;
        declared(text).map(|(separator, _)| separator).or_else(|| guessed(text)).map(char::from)
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let text = source.require_text()?;
        let (separator, text) = declared(text).unwrap_or_else(|| (guessed(text).unwrap_or(b','), text));
        // For the copy below, and for the parser's own of the longest row.
        driver.charge(3 * text.len())?;
        let unpadded = without_padding(text, separator);
        let text = unpadded.as_deref().unwrap_or(text);
        if ends_in_quotes(text, separator) {
            return Err(ViewError::damaged("not valid CSV: a quoted cell is never closed"));
        }
        // Before parsing, since the parser holds a whole row however wide it is.
        driver.charge(memchr::memchr_iter(separator, text.as_bytes()).count().saturating_mul(2 * ITEM_COST))?;
        let (mut rows, mut row, mut parser) =
            (Vec::new(), csv::StringRecord::new(), parser(text.as_bytes(), separator));
        while parser.read_record(&mut row).map_err(ViewError::damaged)? {
            let Some(last) = (0..row.len()).rfind(|&at| !row[at].trim().is_empty()) else { continue };
            driver.charge(BLOCK_COST + 4 * ITEM_COST + row.iter().map(text_cost).sum::<usize>())?;
            rows.push(Value::array((0..=last).map(|at| row[at].replace("\r\n", "\n"))));
        }
        // Programs differ on whether empty cells at the end of a row are written, so every row gets the same width.
        let width = rows.iter().map(|row| row.items().len()).max().unwrap_or(0);
        for row in rows.iter_mut().filter(|row| row.items().len() < width) {
            driver.charge((width - row.items().len()) * ITEM_COST)?;
            *row = Value::array((0..width).map(|at| row.items().get(at).cloned().unwrap_or_else(|| "".into())));
        }
        Ok(Value::object([("rows", Value::array(rows))]))
    }
}
