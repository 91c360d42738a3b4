//! A seed that holds a key or a token is refused. Each is made as the test runs, and opens nothing.

use super::*;

const BODY: &str = "Zx81QmPa72LcVb63NdKe54RfTg45WhYj36SkUl27";

fn token() -> String {
    ["gh", "p_", &BODY[..36]].concat()
}

#[track_caller]
fn assert_refused(bytes: impl AsRef<[u8]>, kind: &str) {
    let answer = Made::new().file(".pen/held", bytes).refusal("seed_secret", &[]);
    assert!(answer.contains(".pen/held") && answer.contains(kind) && !answer.contains(&BODY[..8]), "{answer}");
}

#[test]
fn a_private_key_is_refused_in_each_form() {
    let key = made_by("openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out out", "");
    for conversion in
        ["pkey", "ec", "pkey -outform DER", "pkcs8 -topk8 -nocrypt -outform DER", "pkcs8 -topk8 -passout pass:x"]
    {
        assert_refused(made_by(&format!("openssl {conversion} -in in -out out"), &key), "a private key");
    }
    assert_refused(json!({"key": String::from_utf8(key).unwrap()}).to_string(), "a private key");
}

#[test]
fn well_known_tokens_are_refused() {
    for (start, kind) in [
        ("glpat-", "GitLab"),
        ("xoxb-", "Slack"),
        ("AIza", "Google"),
        ("sk-ant-", "Anthropic"),
        ("hf_", "Hugging Face"),
    ] {
        assert_refused(format!("token={start}{BODY}\n"), kind);
    }
    for (start, kind) in [("ya29.", "Google"), ("pypi-AgE", "PyPI")] {
        assert_refused(format!("token={start}{}\n", BODY.repeat(8)), kind);
    }
    assert_refused(format!("id AKIA{}", BODY[..16].to_uppercase()), "AWS");
}

#[test]
fn a_token_is_found_in_containers_escapes_and_utf16() {
    let token = token();
    let as_hex: String = gzipped(token.repeat(2)).iter().map(|byte| format!("{byte:02x}")).collect();
    for bytes in [
        gzipped(&token),
        zipped("a.gz", gzipped(&token)),
        made_by("tar -czf out in", &token),
        sqlite(&format!("PRAGMA encoding='UTF-16be'; CREATE TABLE t(a); INSERT INTO t VALUES ('{token}');")),
        sqlite(&format!("CREATE TABLE t(a); INSERT INTO t VALUES (x'{as_hex}');")),
        sqlite(&format!(r#"CREATE TABLE t(a); INSERT INTO t VALUES ('{{"a": "\u0067{}"}}');"#, &token[1..])),
        format!(r#"{{"a": "\u0067{}"}}"#, &token[1..]).into(),
        format!("<a b='&#103;{}'/>", &token[1..]).into(),
        utf16(&format!("\u{feff}{token}")),
        [&[1, 2, 3, 0, 0][..], &utf16(&token), &[1; 40]].concat(),
    ] {
        assert_refused(bytes, "GitHub");
    }
    let keys = Made::new().file(".config/dconf/user", dconf(&format!("[org/pen]\na='{token}'\n")));
    assert!(keys.refusal("seed_secret", &[]).contains(".config/dconf/user"));
}

#[test]
fn what_only_looks_like_a_secret_ships() {
    // NSS keeps its password check as an EncryptedPrivateKeyInfo, in a row of key4.db.
    let check =
        made_by("openssl genpkey -algorithm ed25519 | openssl pkcs8 -topk8 -passout pass:x -outform DER -out out", "");
    let check: String = check.iter().map(|byte| format!("{byte:02x}")).collect();
    let made = with_files([
        (
            ".pen/key4.db",
            sqlite(&format!(
                "CREATE TABLE metaData(id, item1, item2); INSERT INTO metaData VALUES ('password', x'00', x'{check}');"
            )),
        ),
        (".pen/base64", format!("{BODY}hf_{}", BODY.repeat(8)).into()),
        (".pen/public", made_by("openssl genpkey -algorithm ed25519 | openssl pkey -pubout -out out", "")),
        (
            ".pen/words",
            b"npm_config_fetch_retry_maxtimeout_in_some_milliseconds starts with BEGIN PRIVATE KEY----- only".into(),
        ),
        (".config/dconf/user", dconf(&format!("[org/pen]\na=1\n[org/other]\na='{}'\n", token()))),
    ]);
    assert_eq!(made.export(&[]).report["seed_files"].as_array().unwrap().len(), 5);
}

#[test]
fn a_task_that_quotes_a_token_is_named() {
    let made = Made::new().file(".pen/a", "").checkpoint("end").file(".pen/a", token());
    let checks = json!([{"kind": "lines_present", "file": ".pen/a", "lines": [token()]}]);
    write(made.path("task.json"), json!({"name": "paste", "prompt": "Paste it.", "checks": checks}).to_string());
    assert!(made.export(&["--task", "task.json"]).note("task_secret").ends_with(": paste (a GitHub token)."));
}

#[test]
fn a_named_file_can_be_allowed_or_withheld() {
    let made = with_files([(".pen/a", token()), (".pen/b", token())]);
    assert!(made.refusal("seed_secret", &["--allow-secret", ".pen/a"]).contains(".pen/b"));
    let bundle = made.export(&["--allow-secret", "~/.pen/a", "--withhold-path", ".pen/b"]);
    assert_eq!(places_holding(&bundle.folder, &[&token()]), ["envs/pen/seed/.pen/a"]);
    assert!(bundle.note("allowed_secrets").ends_with(": .pen/a."));
}

#[test]
fn a_seed_that_cannot_be_searched_is_refused_or_named() {
    let too_deep = (0..10).fold(token().into_bytes(), |bytes, _| gzipped(bytes));
    // A zip member that declares a gibibyte.
    let mut too_large = zipped("a", "a");
    let directory = too_large.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    too_large[directory + 27] = 0x40;
    for bytes in [zipped("a.gz", &too_deep), too_deep, too_large] {
        let made = Made::new().file(".pen/packed", bytes);
        assert!(made.refusal("seed_unsearchable", &[]).contains(".pen/packed"));
        made.export(&["--allow-secret", ".pen/packed"]);
    }
    let made = Made::new()
        .file(".pen/a.xz", made_by("xz -c in >out", "a"))
        .file(".pen/cut.xz", made_by("xz -c in | head -c 30 >out", "a"))
        .file(".pen/inner.zip", zipped("a.rar", b"Rar!\x1a\x07\0"))
        .file(".pen/site/.git/objects/ab/cd", "x")
        .file(".pen/site/.git/objects/ab/ef", "y")
        .with(|record| record.application.command.push(token()));
    let bundle = made.export(&[]);
    assert!(bundle.note("unsearched_files").ends_with(": .pen/cut.xz, .pen/inner.zip, .pen/site/.git."));
    assert!(bundle.note("command_secret").contains("GitHub"));
}

#[test]
fn a_token_is_found_in_pictures_pdfs_and_packed_members() {
    let python = |code: &str| {
        made_by(
            &format!("python3 -c 'import struct, sys, zlib; t = open(\"in\", \"rb\").read() * 2; {code}' >out"),
            token() + " ",
        )
    };
    let chunk = r#"c = b"zTXt" + b"Comment\0\0" + zlib.compress(t); c = struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c))"#;
    let plain = fs::read(project("fixtures/samples/picture.png")).unwrap();
    let pdf =
        |body: &str| python(&format!(r#"sys.stdout.buffer.write(b"%PDF-1.5\n1 0 obj\n" + {body} + b"\nendobj\n")"#));
    for bytes in [
        [&plain[..33], &python(&format!("{chunk}; sys.stdout.buffer.write(c)")), &plain[33..]].concat(),
        pdf(r#"b"<</Filter/FlateDecode>>stream\n" + zlib.compress(t) + b"\nendstream""#),
        pdf(r#"b"<</Title<FEFF" + t.decode().encode("utf-16-be").hex().encode() + b">>>""#),
        zipped("a.xz", made_by("cat in in in | xz >out", token() + " ")),
    ] {
        assert_refused(bytes, "GitHub");
    }
}

#[test]
fn a_password_is_refused_in_an_address_and_where_git_and_curl_keep_it() {
    assert_refused(format!("url = https://mo:{}@git.example/a.git\n", &BODY[..12]), "a password in a URL");
    assert_refused(format!("machine git.example login mo password {}\n", &BODY[..12]), "a stored password");
    let made = Made::new().file(".pen/.git-credentials", format!("https://{BODY}@git.example\n"));
    assert!(made.refusal("seed_secret", &[]).contains("a stored password"));
}

#[test]
fn a_pdf_that_names_the_home_is_shipped_whole_and_listed() {
    let script = format!(". ./in; pdf 'Printed from {HOME}/a.odt'");
    let pdf = made_by(&script, include_str!("../../../readers/src/tests/examples/media.sh"));
    let made = Made::new().file(".pen/a.pdf", &pdf);
    let bundle = made.export(&[]);
    assert_eq!(bundle.seed(".pen/a.pdf"), pdf);
    assert_eq!(bundle.report["unscrubbed_files"], json!(["envs/pen/seed/.pen/a.pdf"]));
}
