//! Office documents by meaning: LibreOffice's own files, and the other ways of saving the same thing.

use super::archives::zip;
use super::{Scratch, assert_error, view};
use crate::support::{deskcap, project};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[track_caller]
fn document(path: &Path) -> Value {
    let mut reading = view(path);
    assert_eq!(reading["view_error"], Value::Null);
    reading["view"]["document"].take()
}

fn fixture(name: &str) -> Value {
    document(&project("fixtures/office").join(name))
}

fn each(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}

pub fn opendocument(scratch: &Scratch, kind: &str, styles: &str, body: &str) -> PathBuf {
    let content = format!(
        "<document-content><automatic-styles>{styles}</automatic-styles><body><{kind}>{body}</{kind}></body>\
         </document-content>"
    );
    zip(scratch, &[("mimetype", &format!("application/vnd.oasis.opendocument.{kind}")), ("content.xml", &content)])
}

/// A package of a main part, and parts that it refers to, each with its id and its kind.
pub fn ooxml(scratch: &Scratch, main: &str, parts: &[(&str, &str, &str)]) -> PathBuf {
    let link = |id: &str, kind: &str| format!("<Relationship Id='{id}' Type='types/{kind}' Target='/in/{id}.xml'/>");
    let top = format!("<Relationships>{}</Relationships>", link("main", "officeDocument"));
    let own = format!("<Relationships>{}</Relationships>", parts.iter().map(|p| link(p.0, p.1)).collect::<String>());
    let names: Vec<_> = parts.iter().map(|part| format!("in/{}.xml", part.0)).collect();
    let mut entries = vec![("_rels/.rels", top.as_str()), ("in/main.xml", main), ("in/_rels/main.xml.rels", &own)];
    entries.extend(names.iter().zip(parts).map(|(name, part)| (name.as_str(), part.2)));
    zip(scratch, &entries)
}

pub fn word(scratch: &Scratch, body: &str, parts: &[(&str, &str, &str)]) -> PathBuf {
    ooxml(scratch, &format!("<document><body>{body}</body></document>"), parts)
}

#[test]
fn spreadsheets_give_cells_by_address() {
    for name in ["costs.ods", "costs.xlsx"] {
        let sheets = &fixture(name)["sheets"];
        assert_eq!(each(sheets, "name"), json!(["Costs", "Notes"]));
        let (costs, notes) = (&sheets[0]["cells"], &sheets[1]["cells"]);
        let values: Value = costs.as_object().unwrap().iter().map(|(at, cell)| (at, cell["value"].clone())).collect();
        let expected = json!({
            "A1": "Item", "B1": "Count", "C1": "Price", "A2": "Tea &  café", "B2": 2, "C2": 0.1,
            "A3": "Rope", "B3": 7, "C3": 7, "A4": "Rope", "B4": 7, "C4": 7, "A6": "Total", "C6": 14.1,
        });
        assert_eq!(values, expected, "{name}");
        assert_eq!([&costs["C6"]["formula"], &notes["B1"]["formula"]], ["=SUM(C2:C4)", "=Costs!C6*2"]);
        assert_eq!([&costs["A1"]["format"]["bold"], &costs["A2"]["format"]["bold"]], [&json!(true), &Value::Null]);
        assert_eq!(sheets[0]["merged"], json!(["A6:B6"]));
        assert_eq!([&notes["A1"]["value"], &notes["A1"]["comment"]], ["/home/alice/costs\nsecond line", "Check this"]);
    }
}

#[test]
fn text_documents_give_paragraphs_with_resolved_formatting() {
    for name in ["letter.odt", "letter.docx"] {
        let body = &fixture(name)["body"];
        let texts = json!([
            "Harbour report",
            "The tide is very high today.",
            "Moor\tthe  boat",
            null,
            "Filed in /home/alice/reports"
        ]);
        assert_eq!(each(body, "text"), texts, "{name}");
        let heading = json!([body[0]["style"], body[0]["format"]["heading_level"], body[0]["format"]["size"]]);
        assert_eq!(heading, json!(["Heading 1", 1, 20.0]));
        let runs = json!([{"text": "very high", "start": 12, "format": {"bold": true}}, {"text": "today", "start": 22, "format": {"italic": true}}]);
        assert_eq!((&body[1]["runs"], &body[1]["format"]["align"]), (&runs, &json!("center")));
        assert_eq!(body[2]["format"]["list"], "number");
        assert_eq!(each(&body[3]["rows"][1], "text"), json!(["High", "12:25"]));
        assert_eq!(
            [each(&body[4]["objects"], "type"), each(&body[4]["objects"], "text")],
            [json!(["note"]), json!(["Since May"])]
        );
    }
}

#[test]
fn presentations_give_slides_with_their_shapes() {
    for name in ["talk.odp", "talk.pptx"] {
        let slides = &fixture(name)["slides"];
        assert_eq!(each(slides, "title"), json!(["Welcome", "Route", "Questions"]), "{name}");
        assert_eq!(each(slides, "notes"), json!(["Speak slowly", null, null]));
        let shape = &slides[1]["shapes"][1];
        assert_eq!(
            json!([shape["type"], shape["text"], shape["x"], shape["y"]]),
            json!(["ellipse", "North pier", 72.0, 144.0])
        );
    }
}

#[test]
fn slides_follow_the_show_and_not_their_file_numbers() {
    let scratch = Scratch::new();
    let slide = |text| {
        format!("<sld><cSld><spTree><sp><txBody><p><r><t>{text}</t></r></p></txBody></sp></spTree></cSld></sld>")
    };
    let show =
        "<presentation><sldIdLst><sldId id='1' r:id='slide2'/><sldId id='2' r:id='slide1'/></sldIdLst></presentation>";
    let package = ooxml(&scratch, show, &[("slide1", "slide", &slide("last")), ("slide2", "slide", &slide("first"))]);
    let slides = &document(&package)["slides"];
    assert_eq!([&slides[0]["shapes"][0]["text"], &slides[1]["shapes"][0]["text"]], ["first", "last"]);
}

#[test]
fn split_runs_and_automatic_style_names_make_no_difference() {
    let scratch = Scratch::new();
    let bold = |name| format!("<style name='{name}' family='text'><text-properties font-weight='bold'/></style>");
    let whole = opendocument(&scratch, "text", &bold("T1"), "<p>a <span style-name='T1'>bold word</span></p>");
    let pieces = "<p>a<s/><span style-name='T7'>bo</span><span style-name='T9'>ld<s/>word</span></p>";
    let split = opendocument(&scratch, "text", &(bold("T9") + &bold("T7")), pieces);
    let runs = "<p><r><t>a</t></r><r><t> </t></r><r><rPr><b/></rPr><t>bo</t></r><proofErr/>\
                <r><rPr><b val='1'/></rPr><t>ld word</t></r></p>";
    let expected = json!([{"type": "paragraph", "text": "a bold word", "runs": [{"text": "bold word", "start": 2, "format": {"bold": true}}]}]);
    for path in [&whole, &split, &word(&scratch, runs, &[])] {
        assert_eq!(document(path)["body"], expected);
    }
    let note = &deskcap(&[&"diff", &whole, &split]).ok()["files"][0]["note"];
    assert!(note.as_str().unwrap().starts_with("the document's content is the same"));
}

#[test]
fn shared_and_inline_strings_and_formulas_make_no_difference() {
    let scratch = Scratch::new();
    let cells = |first: &str, formulas: [&str; 2]| {
        let [one, two] = formulas;
        let sheet = format!(
            "<worksheet><sheetData><row>{first}<c>{one}</c></row><row><c r='B2'>{two}</c></row></sheetData></worksheet>"
        );
        let strings = "<sst><si><t>unused</t></si><si><r><t>a_x000D_</t></r><r><t>_x005F_x0041_</t></r></si></sst>";
        let workbook = "<workbook><sheets><sheet name='S' r:id='sheet'/></sheets></workbook>";
        let package = ooxml(&scratch, workbook, &[("sheet", "worksheet", &sheet), ("text", "sharedStrings", strings)]);
        document(&package)["sheets"][0]["cells"].take()
    };
    // No result is stored, so it is worked out, and a text cannot be added.
    let sum = |formula: &str| json!({"value": "#VALUE!", "formula": formula});
    let expected = json!({"A1": {"value": "a\r_x0041_"}, "B1": sum("=A1+$A$1"), "B2": sum("=A2+$A$1")});
    assert_eq!(
        cells("<c t='s'><v>1</v></c>", ["<f t='shared' si='0'>A1+$A$1</f>", "<f t='shared' si='0'/>"]),
        expected
    );
    let inline = "<c t='inlineStr'><is><t>a&#13;_x005F_x0041_</t></is></c>";
    assert_eq!(cells(inline, ["<f>A1+$A$1</f>", "<f>A2+$A$1</f>"]), expected);
}

#[test]
fn a_broken_part_is_named_and_the_raw_entries_stay() {
    let scratch = Scratch::new();
    let reading = view(&opendocument(&scratch, "text", "", "<p>"));
    assert_error(&reading, "its part content.xml is damaged: not well-formed XML at line 1");
    assert_eq!(reading["view"]["entry_count"], 2);
}

#[test]
fn tracked_changes_are_alike_in_both_families() {
    let scratch = Scratch::new();
    let changes = "<tracked-changes><changed-region id='a'><deletion><p>Monday</p></deletion></changed-region>\
                   <changed-region id='b'><insertion/></changed-region></tracked-changes>\
                   <p>On <change change-id='a'/><change-start change-id='b'/>Friday<change-end change-id='b'/></p>";
    let runs = "<p><r><t>On </t></r><del><r><delText>Monday</delText></r></del><ins><r><t>Friday</t></r></ins></p>";
    let expected = json!([{
        "type": "paragraph", "text": "On Friday",
        "runs": [{"text": "Friday", "start": 3, "format": {"tracked": "inserted"}}],
        "objects": [{"type": "tracked deletion", "text": "Monday"}],
    }]);
    for path in [opendocument(&scratch, "text", "", changes), word(&scratch, runs, &[])] {
        assert_eq!(document(&path)["body"], expected);
    }
}

#[test]
fn a_date_is_the_same_day_in_either_system() {
    let scratch = Scratch::new();
    for (settings, serial) in [("", 45_823), ("<workbookPr date1904='1'/>", 44_361)] {
        let workbook = format!("<workbook>{settings}<sheets><sheet name='S' r:id='sheet'/></sheets></workbook>");
        let sheet = format!("<worksheet><sheetData><row><c s='1'><v>{serial}</v></c></row></sheetData></worksheet>");
        let styles = "<styleSheet><cellXfs><xf/><xf numFmtId='14'/></cellXfs></styleSheet>";
        let package = ooxml(&scratch, &workbook, &[("sheet", "worksheet", &sheet), ("look", "styles", styles)]);
        let cell = &document(&package)["sheets"][0]["cells"]["A1"];
        assert_eq!([&cell["value"], &cell["serial"]], [&json!("2025-06-15"), &json!(45_823)]);
    }
}

#[test]
fn a_part_is_found_whatever_the_case_and_the_slashes_of_its_name() {
    let top =
        "<Relationships><Relationship Id='1' Type='types/officeDocument' Target='word/document.xml'/></Relationships>";
    let main = "<document><body><p><r><t>one two</t></r></p></body></document>";
    let scratch = Scratch::new();
    let package = zip(&scratch, &[("_rels\\.rels", top), ("Word\\Document.xml", main)]);
    assert_eq!(document(&package)["body"][0]["text"], "one two");
}

#[test]
fn an_inserted_a_deleted_and_a_sorted_row_are_one_change_each() {
    let changes = |case: &str| {
        let [seed, end] =
            ["seed", "end"].map(|state| project("fixtures/corpus").join(case).join(state).join("Documents"));
        let change = deskcap(&[&"diff", &seed, &end]).ok()["files"][0].take();
        ["added", "removed", "moved", "changed"].map(|sort| each(&change[sort], "key"))
    };
    let of_rows = [
        json!(["Equipment › row 6"]),
        json!(["Equipment › row 9"]),
        json!([]),
        json!(["Equipment › E2:E15 › validation"]),
    ];
    assert_eq!(changes("calc-validation-rows"), of_rows);
    assert_eq!(
        changes("calc-sort-format"),
        [json!([]), json!([]), json!(["Trials › rows"]), json!(["Trials › E2:E15 › number format"])]
    );
}
