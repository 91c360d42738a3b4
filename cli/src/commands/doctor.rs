use crate::output::{BOLD, GREEN, Output, RED, Status, YELLOW};
use deskcap_actors::doctor;
use deskcap_core::error::Result;
use deskcap_core::text::printable;

pub fn run(output: &Output) -> Result<Status> {
    let checks = doctor::examine();
    let can_capture = checks.iter().all(|check| check.ok || !check.required);
    output.result(&serde_json::json!({ "can_capture": can_capture, "checks": checks }), |out| {
        for check in &checks {
            let (style, word) = match (check.ok, check.required) {
                (true, _) => (GREEN, "ok"),
                (false, true) => (RED, "missing"),
                (false, false) => (YELLOW, "note"),
            };
            writeln!(out, "{style}{word:<8}{style:#}{BOLD}{:<18}{BOLD:#}{}", check.name, printable(&check.detail))?;
            if let Some(fix) = &check.fix {
                writeln!(out, "{:26}needed for {}; run: {BOLD}{fix}{BOLD:#}", "", check.needed_for)?;
            }
        }
        writeln!(out, "\nThis machine {} capture an application.", if can_capture { "can" } else { "cannot yet" })
    })?;
    Ok(if can_capture { Status::Done } else { Status::Undecided })
}
