use crate::output::{BOLD, GREEN, Output, RED, Status, YELLOW};
use deskcap_actors::doctor;
use deskcap_core::error::Result;
use deskcap_core::text::printable;
use serde_json::json;

pub fn run(output: &Output) -> Result<Status> {
    let checks = doctor::examine();
    let can_capture = checks.iter().all(|check| check.ok || !check.required);
    let can_run_computers = checks.iter().all(|check| check.ok || !check.is_for_computers());
    let report = json!({ "can_capture": can_capture, "can_run_computers": can_run_computers, "checks": checks });
    output.result(&report, |out| {
        for check in &checks {
            let (style, word) = match (check.ok, check.required || check.is_for_computers()) {
                (true, _) => (GREEN, "ok"),
                (false, true) => (RED, "missing"),
                (false, false) => (YELLOW, "note"),
            };
            writeln!(out, "{style}{word:<8}{style:#}{BOLD}{:<18}{BOLD:#}{}", check.name, printable(&check.detail))?;
            if let Some(fix) = &check.fix {
                writeln!(out, "{:26}needed for {}; run: {BOLD}{fix}{BOLD:#}", "", check.needed_for)?;
            }
        }
        let can = |it_can| if it_can { format!("{GREEN}can{GREEN:#}") } else { format!("{RED}cannot yet{RED:#}") };
        writeln!(
            out,
            "\nThis machine {} run private desktops, for studio, serve, mcp and prove.",
            can(can_run_computers)
        )?;
        writeln!(out, "It {} capture an application on your own display.", can(can_capture))
    })?;
    Ok(if can_capture { Status::Done } else { Status::Undecided })
}
