//! The pages of a PDF. Each edit is appended as an update, the way an editor would save it.

use super::{Edited, Way, Wish};
use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::Dict;
use regex_lite::Regex;

/// The first group of the last match.
fn last<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    Some(Regex::new(pattern).ok()?.captures_iter(text).last()?.get(1)?.as_str())
}

/// `None` unless one list holds all its pages.
pub fn edits(wish: Wish, bytes: &[u8]) -> Option<Vec<Edited>> {
    match wish.way {
        Way::Recode => {
            return Some(vec![Edited { what: "an empty line after its end".into(), bytes: [bytes, b"\n"].concat() }]);
        }
        Way::Alter | Way::Harm => {}
        _ => return Some(Vec::new()),
    }
    crate::formats::media::pdf::measure(bytes).ok()?;
    let pdf = Pdf::new(bytes.to_vec()).ok()?;
    let (root, whole) = (pdf.xref().root_id(), String::from_utf8_lossy(bytes));
    let catalog = pdf.xref().get::<Dict<'_>>(root)?;
    let (list, dictionary) = (catalog.get_ref("Pages")?, catalog.get::<Dict<'_>>("Pages")?);
    let text = std::str::from_utf8(dictionary.data()).ok()?.trim();
    let text = text.strip_prefix("<<").map_or(text, |inner| inner.strip_suffix(">>").unwrap_or(inner));
    let kids: Vec<&str> = Regex::new(r"\d+\s+\d+\s+R")
        .ok()?
        .find_iter(last(r"/Kids\s*\[([^\]]*)\]", text)?)
        .map(|own| own.as_str())
        .collect();
    if kids.len() != pdf.pages().len() || whole.contains("/Encrypt") {
        return None;
    }
    let others = Regex::new(r"/Kids\s*\[[^\]]*\]|/Count\s+\d+").ok()?.replace_all(text, "");
    let (previous, size) = (last(r"startxref\s+(\d+)", &whole)?, last(r"/Size\s+(\d+)", &whole)?);
    let info = last(r"(/Info\s+\d+\s+\d+\s+R)", &whole).unwrap_or_default();
    let with_pages = |(what, pages, more): (&str, Vec<&str>, &str)| {
        let (number, generation) = (list.obj_number, list.gen_number);
        let object = format!(
            "\n{number} {generation} obj\n<<{others} {more} /Kids [{}] /Count {}>>\nendobj\n",
            pages.join(" "),
            pages.len()
        );
        let table = format!(
            "xref\n{number} 1\n{:010} {generation:05} n \ntrailer\n<</Size {size} /Root {} {} R {info} /Prev {previous}>>\nstartxref\n{}\n%%EOF\n",
            bytes.len() + 1,
            root.obj_number,
            root.gen_number,
            bytes.len() + object.len(),
        );
        Edited { what: what.into(), bytes: [bytes, object.as_bytes(), table.as_bytes()].concat() }
    };
    let (final_page, earlier) = kids.split_last()?;
    let mut edits = vec![("its pages turned", kids.clone(), "/Rotate 90")];
    if !earlier.is_empty() {
        edits = vec![
            ("its last page left out", earlier.to_vec(), ""),
            ("its last page first", [&[*final_page], earlier].concat(), ""),
        ];
    }
    Some(edits.into_iter().map(with_pages).collect())
}
