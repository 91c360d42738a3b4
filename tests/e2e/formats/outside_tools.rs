//! Views against what `dconf`, `sqlite3`, and Python's `zipfile` and `expat` find in the same files.

use super::{Scratch, python, view};
use crate::support::{deskcap, project, tool};
use deskcap_core::files::Files;
use deskcap_core::reading::Formats;
use deskcap_readers::files::{Folder, with_input};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;

const GVARIANTS: &str = r#"true
byte 7
int16 -3
uint16 3
-2147483648
uint32 4294967295
int64 -9223372036854775808
uint64 18446744073709551615
[0.1, 1e100, -0.0, 3.0, 1e-7, 123456789.125, inf]
''
'it\'s "so"\n\t\\ café 日本 😀 \u200b \u0001'
b'/tmp/caf\303\251\n'
[byte 1, 2]
@ay []
@as []
['', 'a']
[[1], []]
@aay [b'a', []]
(1,)
(byte 1, int64 2, 'x', false)
[(1, byte 2), (3, 4)]
@a{sv} {}
{'a': <1>, 'b': <[<uint32 2>, <'c'>]>}
{uint32 2: ['a'], 5: []}
<<(1,)>>
@ms nothing
@mb true
@mmi just nothing
@m(ii) (1, 2)
[@ms nothing, 'a']
objectpath '/a/b'
signature 'a{sv}'
"#;

fn dconf_database(scratch: &Scratch, keys: &str) -> PathBuf {
    scratch.file("keys/all", keys);
    tool(Command::new("dconf").arg("compile").args([scratch.path("database"), scratch.path("keys")]));
    scratch.path("database")
}

fn dconf_dump(scratch: &Scratch, database: &Path) -> Value {
    let profile = scratch.file("profile", format!("file-db:{}\n", database.display()));
    let dump = tool(Command::new("dconf").args(["dump", "/"]).env("DCONF_PROFILE", profile).env("LC_ALL", "C.UTF-8"));
    let (mut groups, mut group) = (json!({}), "");
    for line in dump.lines().filter(|line| !line.is_empty()) {
        match line.split_once('=') {
            Some((key, value)) => groups[group][key] = value.into(),
            None => group = line.trim_matches(['[', ']']),
        }
    }
    json!({ "groups": groups })
}

#[test]
fn dconf_values_are_spelled_as_dconf_dump_spells_them_before_and_after_a_rewrite() {
    let scratch = Scratch::new();
    let keys: String = GVARIANTS.lines().enumerate().map(|(at, value)| format!("k{at}={value}\n")).collect();
    let database = dconf_database(&scratch, &format!("[/]\ntop='alice'\n[org/a]\n{keys}[org/a/b c]\nk=1\n"));
    let mut dump = dconf_dump(&scratch, &database);
    assert_eq!(dump["groups"]["org/a"].as_object().unwrap().len(), GVARIANTS.lines().count());
    assert_eq!(view(&database)["view"], dump);

    let rewritten = rewrite(&scratch, "database").unwrap();
    dump["groups"]["/"]["top"] = "'user'".into();
    assert_eq!(dconf_dump(&scratch, &scratch.file("rewritten", rewritten)), dump);
}

#[test]
fn a_dconf_value_that_cannot_be_decoded_is_named_and_never_dropped() {
    let scratch = Scratch::new();
    let database = dconf_database(&scratch, "[a]\nunit=()\nname='alice'\n");
    assert_eq!(view(&database)["view"], json!({"groups": {"a": {"name": "'alice'"}}, "unreadable_keys": ["/a/unit"]}));
    assert!(rewrite(&scratch, "database").unwrap_err().contains("/a/unit"));
}

/// The file with `alice` replaced, read with the files beside it.
fn rewrite(scratch: &Scratch, name: &str) -> Result<Vec<u8>, String> {
    let folder = Folder::open(&scratch.path("")).unwrap();
    let edit = |text: &str| text.contains("alice").then(|| text.replace("alice", "user"));
    let rewritten = with_input(&folder, name, &folder.bytes(name).unwrap().unwrap(), |input| input.rewrite(&edit));
    rewritten.map(Option::unwrap).map_err(|error| error.to_string())
}

fn sqlite3(database: &Path, commands: &[&str]) -> String {
    tool(Command::new("sqlite3").arg(database).args(commands).current_dir(database.parent().unwrap()))
}

/// A copy of a database in use, in `saved/`: its first row is in the file and the others are only in the log.
fn database_with_a_log(scratch: &Scratch) -> PathBuf {
    let old = "PRAGMA journal_mode = WAL; CREATE TABLE \"my notes\" (id INTEGER PRIMARY KEY, body TEXT, score REAL);
               INSERT INTO \"my notes\" VALUES (1, 'old', 0.5); PRAGMA wal_checkpoint(TRUNCATE)";
    let new = "INSERT INTO \"my notes\" VALUES (9007199254740993, 'é \"/home/alice\"', NULL), (3, '', -1.5e300)";
    sqlite3(&scratch.path("db"), &[old, new, ".shell mkdir saved && cp db db-wal saved"]);
    scratch.path("saved/db")
}

fn rows_by_sqlite3(database: &Path) -> Value {
    let query = "SELECT json_group_array(json_array(id, body, score)) FROM \"my notes\"";
    serde_json::from_str(&sqlite3(database, &[query])).unwrap()
}

#[test]
fn rows_that_are_only_in_the_log_are_read_and_no_original_is_touched() {
    let scratch = Scratch::new();
    let database = database_with_a_log(&scratch);
    let snapshot = || {
        let files = scratch.path("saved").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let facts = |path: PathBuf| (std::fs::read(&path).unwrap(), path.metadata().unwrap().modified().unwrap(), path);
        files.map(facts).collect::<std::collections::BTreeSet<_>>()
    };
    let before = snapshot();
    let (columns, rows) = (["id", "body", "score"], rows_by_sqlite3(&scratch.path("db")));
    let table = json!({"columns": columns, "primary_key": ["id"], "rows": rows, "truncated": false});
    assert_eq!(view(&database)["view"]["tables"], json!({"my notes": table}));
    let rewritten = scratch.file("rewritten", rewrite(&scratch, "saved/db").unwrap());
    assert!(snapshot() == before);

    assert_eq!(rows_by_sqlite3(&rewritten).to_string(), rows.to_string().replace("alice", "user"));
    assert_eq!(sqlite3(&rewritten, &["PRAGMA integrity_check"]), "ok\n");

    // The two databases have the same bytes; only their logs differ.
    scratch.file("bare/db", std::fs::read(&database).unwrap());
    let files = &deskcap(&[&"diff", &scratch.path("bare"), &scratch.path("saved")]).ok()["files"];
    assert_eq!((files.as_array().unwrap().len(), &files[0]["counts"]["added"]), (1, &json!(2)));
}

#[test]
fn a_hot_journal_is_rolled_back_in_a_copy() {
    let scratch = Scratch::new();
    let spill = "PRAGMA cache_size = 1; CREATE TABLE t (a); BEGIN; INSERT INTO t VALUES (zeroblob(500000))";
    sqlite3(&scratch.path("db"), &[spill, ".shell mkdir saved && cp db db-journal saved"]);
    assert_eq!(view(&scratch.path("saved/db"))["view"]["tables"]["t"]["rows"], json!([]));
    assert!(scratch.path("saved/db-journal").exists());
}

#[test]
fn what_json_cannot_hold_is_tagged_and_a_broken_table_spares_the_others() {
    let scratch = Scratch::new();
    let tables = "CREATE TABLE t (a, b, c, PRIMARY KEY (b, a)) WITHOUT ROWID; CREATE TABLE broken (a);
                  INSERT INTO t VALUES (x'00ff', CAST(x'ff' AS TEXT), 9e999); INSERT INTO broken VALUES (1)";
    sqlite3(&scratch.path("db"), &["PRAGMA page_size = 512", tables]);
    let mut bytes = std::fs::read(scratch.path("db")).unwrap();
    bytes[1024..].fill(0xff);
    let tables = &view(&scratch.file("db", bytes))["view"]["tables"];
    assert_eq!(tables["t"]["rows"], json!([[{"blob_hex": "00ff"}, {"text_hex": "ff"}, {"real": "inf"}]]));
    assert_eq!(tables["t"]["primary_key"], json!(["b", "a"]));
    assert!(tables["broken"]["error"].as_str().unwrap().starts_with("damaged"));
}

#[test]
fn a_database_rewrite_scales_runs_no_trigger_and_loses_no_row() {
    let scratch = Scratch::new();
    let many = "CREATE TABLE edits (old TEXT COLLATE NOCASE CHECK (old LIKE '%alice%'));
                INSERT INTO edits SELECT 'alice' || value FROM generate_series(1, 50000); INSERT INTO edits VALUES ('ALICE1');
                CREATE TRIGGER wipe AFTER UPDATE ON edits BEGIN DELETE FROM edits; END";
    sqlite3(&scratch.path("many"), &[many]);
    let rewritten = scratch.file("rewritten", rewrite(&scratch, "many").unwrap());
    assert_eq!(sqlite3(&rewritten, &["SELECT count(*), sum(old = 'user' || rowid) FROM edits"]), "50001|50000\n");

    let clash = "CREATE TABLE t (a UNIQUE ON CONFLICT REPLACE); INSERT INTO t VALUES ('alice'), ('user')";
    sqlite3(&scratch.path("clash"), &[clash]);
    assert!(rewrite(&scratch, "clash").unwrap_err().contains("UNIQUE"));
}

fn oracle(paths: &[PathBuf]) -> Vec<Value> {
    let arguments: Vec<_> = paths.iter().map(|path| path as _).collect();
    serde_json::from_str(&python("oracle.py", &arguments)).unwrap()
}

#[test]
fn zip_entries_and_their_xml_match_zipfile_and_expat_before_and_after_a_rewrite() {
    let scratch = Scratch::new();
    let names = ["costs.ods", "costs.xlsx", "letter.odt", "letter.docx", "talk.odp", "talk.pptx"];
    let mut paths = names.map(|name| project("fixtures/office").join(name)).to_vec();
    std::fs::copy(&paths[0], scratch.path("copy")).unwrap();
    let rewritten = rewrite(&scratch, "copy").unwrap();
    assert_eq!(&rewritten[30..49], b"mimetypeapplication", "OpenDocument's first entry must stay stored and bare");
    paths.push(scratch.file("rewritten.ods", rewritten));
    paths.extend(
        ["duplicates.zip", "streamed.zip", "zip64.zip", "zip64-unmarked.zip"].map(|name| scratch.hostile(name)),
    );
    for (path, expected) in paths.iter().zip(oracle(&paths)) {
        let entries = view(path)["view"]["entries"].take();
        let facts = |entry: &Value| json!([entry["name"], entry["size"], entry["sha256"], entry["view"]["root"]]);
        assert_eq!(entries.as_array().expect("entries").iter().map(facts).collect::<Value>(), expected, "{path:?}");
    }
}

#[test]
fn xml_is_accepted_refused_and_split_as_by_expat() {
    let sample = std::fs::read_to_string(project("fixtures/samples/xml.xml")).unwrap();
    let documents = [
        &sample,
        "<a b='x\ty\r\nz&#10;&lt;' c=\"'\">1\r\n2\r3&#13;&#x1F600;&amp;<![CDATA[<&]]><![CDATA[]]>4<!--c-->5<?p?>6</a>",
        "<a>\n <b> </b>\n <c xml:space='preserve'> <d> <e/> </d><d xml:space='default'> <e/> </d></c>\n</a>",
        "<a><b/> <b/>text</a>",
        "<p:a xmlns:p='urn:p' xmlns='urn:q' p:b='1' é='2'><日本 /></p:a >",
        "<!DOCTYPE a [<!ENTITY x 'one &y;'><!ENTITY y \"it's\"><!ENTITY x 'two'><!ELEMENT a ANY>]><a b='&x;'>&x;</a>",
        "<!DOCTYPE a [<?note don't ?><!ENTITY x '1'>]><a>&x;</a>",
        "<a>",
        "<a></b>",
        "<a/><a/>",
        "<a/>text",
        "<a b='1' b='2'/>",
        "<a b=1/>",
        "<a b='<'/>",
        "<a>&nbsp;</a>",
        "<a>R & D</a>",
        "<a>&#0;</a>",
        "<a>&#+65;</a>",
        "<1/>",
        "<a><!DOCTYPE a></a>",
    ];
    let scratch = Scratch::new();
    let paths: Vec<_> = documents.iter().enumerate().map(|(at, xml)| scratch.file(&format!("{at}.xml"), xml)).collect();
    let folder = Folder::open(&scratch.path("")).unwrap();
    for (at, expected) in oracle(&paths).into_iter().enumerate() {
        let reading = json!(folder.read(&format!("{at}.xml"), Formats::All));
        assert_eq!(reading["view"]["root"], expected, "{}: {}", documents[at], reading["view_error"]);
        assert_eq!(reading["view_error"].is_string(), expected.is_null(), "{}", documents[at]);
    }
}
