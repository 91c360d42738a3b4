//! Sign-in state that stays out of the bundle.

use super::*;

pub const WINDOW: [&str; 6] = ["--seed-checkpoint", "in", "--withhold-from", "out", "--withhold-to", "in"];

/// A sign-in writes `.pen/session` between the checkpoints `out` and `in`.
pub fn signed_in() -> Made {
    let made =
        Made::new().file("Documents/todo.txt", "water\n").checkpoint("out").file(".pen/first/session", "device-id");
    made.checkpoint("in").file(".pen/session", "cookie-value").file(".pen/lock", "")
}

fn flags<'a>(more: &[&'a str]) -> Vec<&'a str> {
    [&WINDOW[..], more].concat()
}

#[test]
fn the_files_of_a_sign_in_become_secret_settings() {
    let made = signed_in();
    let bundle = made.export(&flags(&["--withhold-path", ".pen/first/session", "--withheld-copy", "copy"]));
    assert_eq!(bundle.report["seed_files"], json!(["Documents/todo.txt"]));
    assert_eq!(places_holding(&bundle.folder, &["cookie-value", "device-id"]), [""; 0]);
    let second = json!({"path": ".pen/session", "setting": "file_session_2", "variable": "DESKCAP_PEN_SESSION_2", "handle": "env:DESKCAP_PEN_SESSION_2"});
    assert_eq!(bundle.report["withheld_files"].as_array().unwrap()[1..], [second]);
    assert!(text(bundle.env("env.toml")).contains("[settings]\nfile_session = \"env:DESKCAP_PEN_SESSION\"\n"));
    assert_eq!(
        (text(made.path("copy/.pen/session")), mode(made.path("copy/.pen/session"))),
        ("cookie-value".into(), 0o600)
    );

    let readme = bundle.readme();
    let line = readme.split('`').find(|code| code.starts_with("export DESKCAP_PEN_SESSION_2=")).unwrap();
    let script = format!("{line}; echo $DESKCAP_PEN_SESSION_2 | base64 -d");
    assert_eq!(tool(made.command("sh").args(["-c", &script]).env("HOME", made.path("copy"))), "cookie-value");
}

#[test]
fn a_database_is_withheld_with_its_log() {
    let made = Made::new().file(".pen/db", "a").checkpoint("out").checkpoint("in").file(".pen/db-wal", "b");
    let report = made.export(&WINDOW).report;
    assert_eq!((&report["seed_files"], report["withheld_files"].as_array().unwrap().len()), (&json!([]), 2));
}

#[test]
fn a_withholding_that_cannot_be_kept_is_refused() {
    let database = ".config/dconf/user";
    for (made, why) in [
        (signed_in().file(".pen/large", vec![b'a'; (48 << 10) + 1]), "48 KiB"),
        (signed_in().too_large(".pen/huge"), "not retained"),
        (signed_in().file(".pen/caf\0e9", ""), "not UTF-8"),
        (signed_in().with(|record| record.state.checkpoints[2].truncated = true), "not complete"),
        (signed_in().with(|record| record.state.checkpoints[1].gaps.push(absolute(".pen/closed"))), "not complete"),
        (signed_in().file(database, dconf("[org/pen]\naccount='ada'\n")), "dconf keys changed"),
    ] {
        assert!(made.refusal("withhold", &WINDOW).contains(why), "{why}");
    }
    let made = signed_in().file(".pen/large", vec![b'a'; 48 << 10]).file(database, dconf("[org/other]\na=1\n"));
    let made = made.with(|record| record.state.checkpoints[1].gaps.push(absolute("Music")));
    made.export(&WINDOW);
    made.refusal("withhold", &["--withhold-from", "in", "--withhold-to", "out"]);
    made.refusal("withhold", &["--withhold-path", ".pen/nothing"]);
    for inside in ["bundle/copy", "new/../bundle/copy"] {
        made.refusal("withhold", &flags(&["--withheld-copy", inside]));
    }
    made.refusal("output_not_empty", &flags(&["--withheld-copy", "capture"]));
    made.refusal("usage", &["--withhold-from", "out"]);
}

#[test]
fn only_a_consent_lets_them_be_seeded() {
    let made = signed_in();
    made.refusal("consent", &flags(&["--seed-withheld"]));
    let consented = flags(&["--seed-withheld", "--consent", "consent.json"]);
    for content in ["yes", "{}", r#"{"consents": [{"kind": "other"}]}"#] {
        write(made.path("consent.json"), content);
        made.refusal("consent", &consented);
    }
    let consent = write(made.path("consent.json"), r#"{"consents": [{"kind": "seed_sign_in"}]}"#);
    assert!(!made.export(&flags(&["--consent", "consent.json"])).env("seed/.pen/session").exists());
    let bundle = made.export(&consented);
    assert_eq!(bundle.seed(".pen/session"), b"cookie-value");
    assert_eq!(
        (&bundle.report["consented_files"], &bundle.report["withheld_files"]),
        (&json!([".pen/session"]), &json!([]))
    );
    assert!(text(bundle.folder.join("consent.json")) == text(consent) && bundle.readme().contains("person's consent"));
}
