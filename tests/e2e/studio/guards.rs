//! Who may reach the studio, and what it refuses.

use super::*;
use crate::support::deskcap;
use crate::support::served::http;

#[test]
fn every_route_needs_the_token_and_the_pages_own_origin() {
    let mut studio = Studio::start();
    let (server, token) = studio.url.trim_end_matches('/').rsplit_once('/').unwrap();
    let status = |method, path: &str, headers: &[(&str, &str)]| http(server, method, path, headers, b"x").0;
    for route in ["", "studio.js", "socket", "end.png", "report.html", "upload?path=a.txt"] {
        let method = if route.starts_with("upload") { "POST" } else { "GET" };
        assert_eq!(status(method, &format!("/{route}"), &[]), 401, "{route}");
        assert_eq!(status(method, &format!("/{}/{route}", "0".repeat(token.len())), &[]), 401, "{route}");
        for foreign in [("Origin", "http://example.test"), ("Host", "example.test")] {
            assert_eq!(status(method, &format!("/{token}/{route}"), &[foreign]), 403, "{route}");
        }
    }
    assert_eq!(status("GET", &format!("/{token}/"), &[]), 200);

    let upload = |path: &str, bytes: &[u8]| http(server, "POST", &format!("/{token}/upload?path={path}"), &[], bytes);
    assert_eq!(upload(".config/a.txt", b"x").0, 200);
    for (path, size, cause) in [("../a.txt", 1, "no .."), ("large.bin", (64 << 20) + 1, "64 MiB")] {
        let (status, answer) = upload(path, &vec![0; size]);
        assert!(status == 400 && answer.contains(cause), "{answer}");
    }
    let ended = studio.interrupt();
    assert!(ended.status == 130 && ended.stderr.contains("Nothing had been demonstrated"), "{ended:?}");
    assert!(!studio.folder.exists());
}

#[test]
fn a_bad_start_is_refused_before_any_work_is_done() {
    let scratch = tempfile::tempdir().unwrap();
    let start = |entry: &str| deskcap(&[&"studio", &"--desktop-entry", &entry, &"--output", &scratch.path()]);
    assert!(start("org.example.absent").refused("desktop_entry_not_found").contains("org.example.absent"));
    write(scratch.path().join("mine.txt"), "");
    start("org.xfce.mousepad").refused("output_not_empty");
}
