//! Text as people and other systems save it gives the view of the clean file, or an error that names the cause.

use super::{Formats, Input, assert_error, printed, view_of};
use serde_json::{Value, json};

/// Each format's file name, a clean file, and where its view holds `Crème brûlée à Genève`.
const CLEAN: [(&str, &str, &str); 8] = [
    ("a.json", "{\n  \"dish\": \"Crème brûlée à Genève\"\n}\n", "/dish"),
    ("a.jsonl", "[1]\n[\"Crème brûlée à Genève\"]\n", "/records/1/0"),
    ("a.xml", "<menu>\n<dish>Crème brûlée à Genève</dish>\n<a>1\n2</a></menu>\n", "/root/children/0/children/0"),
    ("a.ini", "[menu]\ndish=Crème brûlée à Genève\nprice=4\n", "/groups/menu/dish"),
    ("a.toml", "dish = \"Crème brûlée à Genève\"\nnote = \"\"\"\n1\n2\"\"\"\n", "/dish"),
    ("a.yaml", "dish: Crème brûlée à Genève\nnote: |\n  1\n  2\n", "/dish"),
    ("a.csv", "dish,note\nCrème brûlée à Genève,\"1\n2\"\n", "/rows/1/0"),
    ("a.txt", "Menu\n\nCrème brûlée à Genève\n", "/lines/2"),
];

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn marks_line_ends_and_encodings_give_the_clean_view() {
    for (name, text, pointer) in CLEAN {
        let clean = view_of(name, text);
        assert_eq!(clean["view"].pointer(pointer).unwrap(), "Crème brûlée à Genève");
        let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
        for (variant, bytes) in [
            ("marked", marked.clone().into_bytes()),
            ("CRLF", windows.clone().into_bytes()),
            ("UTF-16LE", utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes)),
            ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
            ("unmarked UTF-16", utf16(text, u16::to_le_bytes)),
        ] {
            assert_eq!(view_of(name, bytes), clean, "{name}, {variant}");
        }
        let legacy = view_of(name, text.chars().map(|c| u8::try_from(c).unwrap()).collect::<Vec<_>>());
        assert_eq!((&legacy["view"], &legacy["guessed_encoding"]), (&clean["view"], &json!("windows-1252")), "{name}");
    }
}

#[test]
fn a_declared_encoding_is_followed_and_not_guessed() {
    let reading = view_of("a.xml", b"<?xml version='1.0' encoding='KOI8-R'?><a>\xc4\xc1</a>");
    assert_eq!((&reading["view"]["root"]["children"], reading.get("guessed_encoding")), (&json!(["да"]), None));
}

#[test]
fn separators_padding_and_blank_rows_give_the_same_table() {
    let expected = json!({"rows": [["name", "price", "note"], ["Lee, B", "2,5", ""], ["Ann", "7", "a \"b\""]]});
    for text in [
        "name,price,note\n\"Lee, B\",\"2,5\",\nAnn,7,\"a \"\"b\"\"\"",
        "name;price;note\r\n\r\nLee, B;2,5\r\n;;\r\nAnn;7;\"a \"\"b\"\"\"\r\n\r\n",
        "sep=|\nname|price|note|\nLee, B|2,5||\nAnn|7|a \"b\"|\n",
        "name\tprice\tnote\rLee, B\t2,5\t\rAnn\t7\ta \"b\"\r",
        "name, price, note\n\"Lee, B\", \"2,5\",\nAnn, 7, \"a \"\"b\"\"\"\n",
    ] {
        assert_eq!(view_of("a.csv", text)["view"], expected, "{text}");
    }
}

#[test]
fn relaxed_syntax_and_exact_numbers_are_read() {
    let view = |name, text| view_of(name, text)["view"].take();
    assert_eq!(view("a", "// note\n{\"a\": 1, /* b */ \"a\": [2,],}"), json!({"a": [2]}));
    assert_eq!(
        view("a", "top = 1\n; note\n[g]\n k = a=b \n[h]\n[g]\nl=\n"),
        json!({"groups": {"": {"top": "1"}, "g": {"k": "a=b", "l": ""}, "h": {}}})
    );
    assert_eq!(
        view("a.yaml", "[no, 010, +1, -.5, 5., 0x10, ., '1', ~]"),
        json!(["no", "010", 1, -0.5, 5.0, 16, ".", "1", null])
    );
    let [before, after] = ["0", "1"].map(|last| format!("[12345678901234567890123456789{last}]"));
    let [before, after] = [before, after].map(|text| Input::alone("a", text.as_bytes()).read(Formats::All));
    let listed = serde_json::to_string(&deskcap_core::diff::between(Some(&before), Some(&after))).unwrap();
    assert!(listed.contains("\"after\":123456789012345678901234567891"), "{listed}");
}

#[test]
fn broken_syntax_is_named_beside_the_lines() {
    for (name, text, cause) in [
        ("a.json", "{\n\"a\": NaN}", "not valid JSON at line 2"),
        ("a", "{\"a\": 1,\n", "the file ends before the document does"),
        ("a.xml", "<a>\n<b>", "line 2: the file ends inside <b>"),
        ("a.ini", "[g]\nk: v\n", "line 2 is not a [group]"),
        ("a.toml", "a = 1\nb = \"2\n", "not valid TOML at line 2"),
        ("a.yaml", "a: [1\n", "not valid YAML"),
        ("a.csv", "a,b\n\"1,2\n3,4\n", "a quoted cell is never closed"),
    ] {
        let reading = view_of(name, text);
        assert_error(&reading, cause);
        assert_eq!(reading["view"]["lines"], text.lines().collect::<Value>());
    }
}

#[test]
fn text_that_cannot_be_decoded_says_why_it_is_binary() {
    let halved = utf16("\u{feff}[1, 2]", u16::to_le_bytes);
    for (bytes, cause) in [
        (b"[menu]\ndish=soup\0\0\0\0".as_slice(), "a NUL byte at line 2"),
        (&halved[..halved.len() - 1], "marked as UTF-16LE"),
        (b"\xef\xbb\xbfcaf\xe9 noir", "marked as UTF-8"),
        (b"\xff\xfe\0\0a\0\0\0", "UTF-32"),
    ] {
        let reading = view_of("file", bytes);
        assert_error(&reading, cause);
        assert_eq!(reading["format"], "binary");
    }
    assert_eq!(
        view_of("file", b"\x89HDF\r\n\x1a\n\0\0"),
        json!({"format": "binary", "view": null, "view_error": null})
    );
}

#[test]
fn every_text_format_still_has_lines() {
    for (name, text, _) in CLEAN {
        let reading = printed(&Input::alone(name, text.as_ref()).read(Formats::Forced("text")));
        assert_eq!(reading["view"]["lines"], text.lines().collect::<Value>());
    }
}

#[test]
fn a_number_that_json_lacks_is_named() {
    for word in ["NaN", "Infinity", "-Infinity"] {
        assert_error(
            &view_of("a.json", format!("{{\"a\": {word}}}")),
            &format!("{word} is not a number that JSON has"),
        );
    }
}

#[test]
fn the_name_decides_between_toml_and_json() {
    assert_eq!(view_of("a.toml", "[\"camp list\"]\n")["view"], json!({"camp list": {}}));
    assert_eq!(view_of("a", "[\"camp list\"]\n")["view"], json!(["camp list"]));
}
