//! Bombs and deep nesting, in 2 GB of address space.

use super::office::{ooxml, opendocument, word};
use super::{Scratch, archives, assert_error, confined};
use serde_json::{Value, json};
use std::path::Path;

#[track_caller]
fn view(path: &Path) -> Value {
    confined(&[&"view", &path]).ok()
}

#[test]
fn zip_and_gzip_bombs_are_refused() {
    let scratch = Scratch::new();
    let read = |name| view(&scratch.hostile(name));
    assert_error(&read("bomb.gz"), "too large: it unpacks to more than the limit of 512 MiB");
    assert_error(&read("crowded.zip"), "too large: it holds more than the limit of 100000 entries");
    assert_error(&read("onion.gz"), "deeper than the limit of 8 containers");
    assert!(read("onion.zip").to_string().contains("deeper than the limit of 8 containers"));
    assert_error(
        &read("overlapping.zip")["view"]["entries"][999],
        "the file unpacks to more than the limit of 1024 MiB",
    );
    let entries = &read("bomb.zip")["view"]["entries"];
    assert_error(&entries[0], "too large");
    assert!(entries[1]["view_error"].is_string() && entries[1]["sha256"].is_null());
    assert_eq!(entries[2]["view"], json!([1]));
}

#[test]
fn an_oversized_file_is_not_read_and_its_neighbours_are() {
    let scratch = Scratch::new();
    for (folder, size) in [("before", 1), ("after", 3 << 30)] {
        scratch.file(&format!("{folder}/small.json"), format!("[{size}]"));
        std::fs::File::create(scratch.path(&format!("{folder}/huge"))).unwrap().set_len(size).unwrap();
    }
    let files = &confined(&[&"diff", &scratch.path("before"), &scratch.path("after")]).ok()["files"];
    assert_eq!(files[0]["note"], "the later version is too large: the file is more than the limit of 512 MiB");
    assert_eq!(files[1]["counts"]["changed"], 1);
}

#[test]
fn one_enormous_string_is_refused_before_a_parser_copies_it() {
    assert_error(&view(&Scratch::new().hostile("string.json.gz")), "too large: its view needs");
}

#[test]
fn entities_and_aliases_are_bounded_and_no_other_file_is_opened() {
    let scratch = Scratch::new();
    let read = |name, text: String| view(&scratch.file(name, text));
    let tenfold = |at: usize| format!("<!ENTITY e{at} '{}'>", format!("&e{};", at - 1).repeat(10));
    let entities: String = (1..12).map(tenfold).collect();
    for (seed, root) in [("ha", "<a>&e11;</a>"), ("", "<a b='&e11;'/>"), ("&e0;", "<a>&e0;</a>")] {
        assert_error(
            &read("a.xml", format!("<!DOCTYPE a [<!ENTITY e0 '{seed}'>{entities}]>{root}")),
            "too large: its entities",
        );
    }
    let other = scratch.file("other", "private");
    let external = read("a.xml", format!("<!DOCTYPE a [<!ENTITY e SYSTEM '{}'>]><a>&e;</a>", other.display()));
    assert_error(&external, "&e; is not a plain entity");
    assert!(!external.to_string().contains("private"));

    let aliases: String =
        (1..12).map(|at| format!("k{at}: &a{at} [{}]\n", format!("*a{},", at - 1).repeat(10))).collect();
    assert_error(&read("a.yaml", format!("k0: &a0 ha\n{aliases}")), "too large: its view needs");
    assert_error(&read("a.yaml", "? ".repeat(60) + "a"), "too large: a key is a collection");
    assert_error(&read("a.yaml", "&a [*a]".into()), "an alias names itself");
    let chain: String = (1..2_100).map(|at| format!("- &a{at} [*a{}]\n", at - 1)).collect();
    assert_error(&read("a.yaml", format!("- &a0 a\n{chain}")), "nests deeper");
}

#[test]
fn repeats_in_office_documents_are_bounded() {
    let scratch = Scratch::new();
    let table = |rows: u64, columns: u64, cell: &str| {
        format!(
            "<table><table-row number-rows-repeated='{rows}'><table-cell number-columns-repeated='{columns}'>{cell}\
             </table-cell></table-row></table>"
        )
    };
    let long = format!("<p>{}</p>", "x".repeat(1 << 20));
    for (kind, body) in [
        ("spreadsheet", table(1 << 20, 16_384, "<p>x</p>")),
        ("spreadsheet", table(u64::MAX, 1, "<p>x</p>")),
        ("spreadsheet", table(1, 16_384, &long)),
        ("text", table(1, 1 << 40, "")),
        ("text", table(1 << 40, 1, "")),
        ("text", (0..8).fold("<p>x</p>".to_owned(), |inner, _| table(9, 9, &inner))),
        ("text", "<p><s c='99999999999'/></p>".to_owned()),
    ] {
        let reading = view(&opendocument(&scratch, kind, "", &body));
        assert_error(&reading, "too large: its view needs");
        assert_eq!(reading["view"]["entry_count"], 2, "the raw entries are still there");
    }
    let empty = view(&opendocument(&scratch, "spreadsheet", "", &table(1 << 20, 16_384, "")));
    assert_eq!(empty["view"]["document"]["sheets"][0]["cells"], json!({}));

    let slides = format!("<presentation><sldIdLst>{}</sldIdLst></presentation>", "<sldId r:id='s'/>".repeat(20_000));
    let slide = format!("<sld>{}</sld>", "<a/>".repeat(20_000));
    let package = ooxml(&scratch, &slides, &[("s", "slide", &slide)]);
    assert_error(&view(&package), "too large: it uses the same parts over and over");
}

#[test]
fn a_database_runs_none_of_its_own_code() {
    let scratch = Scratch::new();
    let read = |name| view(&scratch.hostile(name));
    let tables = &read("views.db")["view"]["tables"];
    assert_eq!(tables["sound"]["rows"], json!([[1]]));
    assert!(["endless", "loop", "search"].iter().all(|name| tables.get(name).is_none()));
    assert_eq!(read("computed.db")["view"]["tables"]["sound"]["columns"], json!(["a"]));
    assert_error(&read("disguised.db"), "damaged: malformed database schema");
    assert_error(&read("defaults.db"), "too large: its view needs");
}

/// Name, opening and closing of each way to nest.
const NESTS: [(&str, &str, &str); 6] = [
    ("a.json", "[0,", "]"),
    ("a.json", "{\"a\":", "}"),
    ("a.jsonl", "[", "]"),
    ("a.xml", "<a><b/>", "</a>"),
    ("a.yaml", "- ", ""),
    ("a.yaml", "{a: ", "}"),
];

fn nest(open: &str, close: &str, levels: usize, inside: &str) -> String {
    [&open.repeat(levels), inside, &close.repeat(levels)].concat()
}

/// The output is too deep for the tests' own JSON parser, so it is searched as text.
#[track_caller]
fn assert_read_and_compared(before: &Path, after: &Path) {
    for (ran, expected) in [
        (confined(&[&"view", &before]), "\"view_error\":null}\n"),
        (confined(&[&"diff", &before, &after]), "222"),
        (confined(&[&"diff", &"--format=text", &before, &after]), "222"),
    ] {
        assert!(ran.status == 0 && ran.stdout.contains(expected), "{before:?}: {} {:.300}", ran.stderr, ran.stdout);
    }
}

#[test]
fn text_nested_up_to_the_limit_reads_and_compares() {
    let scratch = Scratch::new();
    for (name, open, close) in NESTS {
        let file = |inside| scratch.file(&format!("{inside}/{name}"), nest(open, close, 1_999, inside));
        assert_read_and_compared(&file("111"), &file("222"));
    }
}

#[test]
fn office_documents_nested_up_to_the_limit_read_and_compare() {
    let scratch = Scratch::new();
    let table = ("<table><table-row><table-cell>", "</table-cell></table-row></table>", 338);
    let frames = ("<p><frame>", "</frame></p>", 508);
    for (open, close, levels) in [table, frames, ("<g>", "</g>", 1_016), ("<list>", "</list>", 1_016)] {
        let body = |text| nest(open, close, levels, &format!("<rect><p>{text}</p></rect>"));
        let file = |text| opendocument(&scratch, "text", "", &body(text));
        assert_read_and_compared(&file("111"), &file("222"));
    }
    for (open, close, levels) in [
        ("<r>", "</r>", 1_016),
        ("<sdt>", "</sdt>", 1_016),
        ("<pict><txbxContent><p>", "</p></txbxContent></pict>", 338),
    ] {
        let file =
            |text| word(&scratch, &format!("<p>{}</p>", nest(open, close, levels, &format!("<t>{text}</t>"))), &[]);
        assert_read_and_compared(&file("111"), &file("222"));
    }
    let table = |text| nest("<tbl><tr><tc>", "</tc></tr></tbl>", 338, &format!("<p><t>{text}</t></p>"));
    assert_read_and_compared(&word(&scratch, &table("111"), &[]), &word(&scratch, &table("222"), &[]));
    let groups = |text| {
        let groups =
            nest("<grpSp>", "</grpSp>", 1_014, &format!("<sp><txBody><p><r><t>{text}</t></r></p></txBody></sp>"));
        let show = "<presentation><sldIdLst><sldId r:id='s'/></sldIdLst></presentation>";
        ooxml(&scratch, show, &[("s", "slide", &format!("<sld><cSld><spTree>{groups}</spTree></cSld></sld>"))])
    };
    assert_read_and_compared(&groups("111"), &groups("222"));
    let deeper =
        confined(&[&"view", &opendocument(&scratch, "text", "", &nest("<p><frame>", "</frame></p>", 990, ""))]);
    assert!(deeper.stdout.ends_with("too large: a part nests deeper than the limit of 1024 levels\"}\n"));
    let note = |at| format!("<footnote id='{at}'><p><t>note</t><footnoteReference id='{}'/></p></footnote>", at + 1);
    let chain = format!("<footnotes>{}</footnotes>", (0..20_000).map(note).collect::<String>());
    let reading = view(&word(&scratch, "<p><footnoteReference id='0'/></p>", &[("n", "footnotes", &chain)]));
    assert_eq!(
        reading["view"]["document"]["body"][0]["objects"][0]["body"],
        json!([{"type": "paragraph", "text": "note"}])
    );
}

#[test]
fn deeper_nesting_is_an_error_and_no_overflow() {
    let scratch = Scratch::new();
    for (name, open, close) in NESTS {
        let text = nest(open, close, 200_000, "1");
        assert_error(&view(&scratch.file(name, &text)), "too large: it nests deeper than the limit of 2000 levels");
        assert_error(&view(&archives::zip(&scratch, &[(name, &text)]))["view"]["entries"][0], "nests deeper");
    }
    assert_error(&view(&scratch.file("a.ics", "BEGIN:VCARD\n".repeat(200_000))), "nests deeper");
    for text in [format!("a = {}", nest("[", "]", 20_000, "1")), "a.".repeat(20_000) + "a = 1"] {
        assert_error(&view(&scratch.file("a.toml", text)), "not valid TOML");
    }
}

#[test]
fn a_picture_or_a_sound_past_its_limit_is_refused_by_its_header() {
    let scratch = Scratch::new();
    let sample = |name: &str| std::fs::read(crate::support::project("fixtures/samples").join(name)).unwrap();
    let mut picture = sample("picture.gif");
    picture[6..10].fill(0xff);
    assert_error(&view(&scratch.file("a.gif", picture)), "too large: it has more than the limit of 200 million pixels");
    let mut sound = sample("recording.flac");
    sound[22..26].fill(0xff);
    assert_error(&view(&scratch.file("a.flac", sound)), "too large: it has more than the limit of 4 hours");
}
