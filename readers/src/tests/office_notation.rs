//! Small OpenDocument files from a short text.
//!
//! In a spreadsheet, `# Name` starts a sheet, and a line is a row of cells with `|` between them. A formula is followed by
//! `→` and any result. In a text, a line is a paragraph. `{name}` after a cell or a paragraph gives it one of the
//! `STYLES`, and a line that starts with `<` is XML.

use std::io::{Cursor, Write};

const STYLES: [(&str, &str); 11] = [
    ("bold", "><text-properties font-weight='bold'/>"),
    ("also-bold", "><text-properties font-weight='700'/>"),
    ("embossed", "><text-properties font-relief='embossed'/>"),
    ("hidden", "><text-properties display='none' color='#ffffff'/>"),
    ("red", "><table-cell-properties background-color='#ff0000'/>"),
    ("dark-red", "><table-cell-properties background-color='#c00000'/>"),
    ("blue", "><table-cell-properties background-color='#0000ff'/>"),
    ("percent", " data-style-name='percent'>"),
    ("fine-percent", " data-style-name='fine-percent'>"),
    ("wide", "><table-column-properties column-width='6cm'/>"),
    ("narrow", "><table-column-properties column-width='2cm'/>"),
];

fn styled(text: &str) -> (&str, String) {
    let split = text.strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
    split.map_or((text, String::new()), |(own, style)| (own, format!(" style-name='{style}'")))
}

fn cell(text: &str) -> String {
    let (text, style) = styled(text.trim());
    let (formula, value) =
        text.split_once('→').map_or((String::new(), text), |(own, value)| (format!(" formula=\"of:{own}\""), value));
    match value.parse::<f64>() {
        Ok(_) => format!("<table-cell{style}{formula} value-type='float' value='{value}'/>"),
        Err(_) if value.starts_with('=') => format!("<table-cell{style} formula=\"of:{value}\"/>"),
        Err(_) => format!("<table-cell{style}{formula}><p>{value}</p></table-cell>"),
    }
}

/// `extension` is `ods` or `odt`.
pub fn made(extension: &str, text: &str) -> Vec<u8> {
    let (kind, mut body, mut is_in_sheet) =
        (if extension == "ods" { "spreadsheet" } else { "text" }, String::new(), false);
    for line in text.lines() {
        let (own, style) = styled(line);
        if is_in_sheet && (line.starts_with('#') || line.starts_with("<database")) {
            body.push_str("</table>");
        }
        is_in_sheet = line.starts_with('#') || is_in_sheet && !line.starts_with("<database");
        body.push_str(&match line.strip_prefix("# ") {
            _ if line.starts_with('<') => line.to_owned(),
            _ if kind == "text" => format!("<p{style}>{own}</p>"),
            Some(name) => format!("<table name='{name}'>"),
            None => format!("<table-row>{}</table-row>", line.split('|').map(cell).collect::<String>()),
        });
    }
    let of_family =
        |family| STYLES.map(|(name, rest)| format!("<style name='{name}' family='{family}'{rest}</style>")).concat();
    let percent = |(name, places)| {
        format!(
            "<percentage-style name='{name}'><number decimal-places='{places}' min-integer-digits='1'/><text>%</text></percentage-style>"
        )
    };
    let styles = ["table-cell", "table-column", "paragraph", "text"].map(of_family).concat()
        + &[("percent", 0), ("fine-percent", 2)].map(percent).concat();
    let end = if is_in_sheet { "</table>" } else { "" };
    let content = format!(
        "<document-content><automatic-styles>{styles}</automatic-styles><body><{kind}>{body}{end}</{kind}></body></document-content>"
    );
    let named = "<document-styles><styles><style name='Quotation' family='paragraph'><text-properties font-weight='bold'/></style></styles></document-styles>";
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("mimetype", &*format!("application/vnd.oasis.opendocument.{kind}")),
        ("content.xml", &content),
        ("styles.xml", named),
    ] {
        writer.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        writer.write_all(text.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
