//! Formulas and addresses, as Office Open XML spells them.

use deskcap_core::office::address::Area;

/// `text` cut at each `mark` that is not in quotes.
fn split(text: &str, mark: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    text.split(move |c| {
        is_quoted ^= c == '\'';
        c == mark && !is_quoted
    })
}

/// `$Visits.B2:Visits.B13` as `Visits!B2:B13`.
fn reference(stored: &str) -> String {
    let (mut spelled, mut first_sheet) = (Vec::new(), "");
    for corner in split(stored, ':') {
        let (sheet, cell) = corner.rsplit_once('.').unwrap_or(("", corner));
        let sheet = sheet.trim_start_matches('$');
        spelled.push(if sheet.is_empty() || sheet == first_sheet {
            cell.to_owned()
        } else {
            format!("{sheet}!{cell}")
        });
        first_sheet = sheet;
    }
    spelled.join(":")
}

/// A list of ranges, without their `$`.
pub fn ranges(stored: &str) -> String {
    split(stored, ' ').map(|own| reference(own).replace('$', "")).collect::<Vec<_>>().join(",")
}

/// The areas of a list of ranges, each with the name of its sheet.
pub fn areas(stored: &str) -> impl Iterator<Item = (String, Area)> {
    split(stored, ' ').filter_map(|own| {
        let own = reference(own);
        let (sheet, area) = own.rsplit_once('!').unwrap_or(("", &own));
        Some((sheet.trim_matches('\'').replace("''", "'"), Area::parse(area)?))
    })
}

/// `SUM([.C2:.C11];1)` as `SUM(C2:C11,1)`.
pub fn expression(stored: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(stored.len()), stored);
    while let Some(at) = rest.find(['"', '[', ';']) {
        plain.push_str(&rest[..at]);
        let (mark, after) = rest[at..].split_at(1);
        let (inside, after) = match mark {
            ";" => ("", after),
            _ => after.split_once(if mark == "[" { ']' } else { '"' }).unwrap_or((after, "")),
        };
        plain.push_str(&match mark {
            ";" => ",".to_owned(),
            "[" => reference(inside),
            _ => format!("\"{inside}\""),
        });
        rest = after;
    }
    (plain + rest).replace("COM.MICROSOFT.", "")
}

/// A cell's formula, without the prefix that names its dialect.
pub fn of_cell(stored: &str) -> String {
    expression(stored.find('=').map_or(stored, |at| &stored[at..]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_formula_reads_as_in_a_workbook() {
        let stored = "of:=IF([.$C2]>1;SUM([$'Q1. Sales'.A1:.B2]);\"a;[.b]\")";
        assert_eq!(super::of_cell(stored), "=IF($C2>1,SUM('Q1. Sales'!A1:B2),\"a;[.b]\")");
        assert_eq!(super::ranges("Visits.B2:Visits.B13 'a b'.$A$1"), "Visits!B2:B13,'a b'!A1");
    }
}
