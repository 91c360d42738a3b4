//! What a finished capture adds up to, and what it could not establish.

use super::journal::Ended;
use crate::sampler::{MAX_TITLES, Observed};
use deskcap_core::capture::{
    Application, BASELINE, ChangeKind, Checkpoint, EndReason, Limitation, Method, Omission, State, Window, WindowClass,
};
use deskcap_core::paths;
use deskcap_core::text::{counted, list_some};
use std::collections::{BTreeMap, BTreeSet};

/// The line that acknowledges a checkpoint.
pub fn checkpoint_line(taken: &Checkpoint) -> String {
    let of_kind = |kind| taken.changes.iter().filter(|change| change.kind == kind).count();
    let mut counts = vec![counted(taken.path_count, "path")];
    if taken.name != BASELINE {
        counts.push(format!("{} created", of_kind(ChangeKind::Created)));
        counts.push(format!("{} modified", of_kind(ChangeKind::Modified) + of_kind(ChangeKind::TypeChanged)));
        counts.push(format!("{} deleted", of_kind(ChangeKind::Deleted)));
    }
    counts.push(format!("{} retained", taken.retained.len()));
    let doubts = [(taken.omitted.len(), "omitted"), (taken.unconfirmed_changes, "unconfirmed")];
    counts.extend(doubts.iter().filter(|(count, _)| *count > 0).map(|(count, word)| format!("{count} {word}")));
    counts.extend(taken.truncated.then(|| "truncated".to_owned()));
    counts.push(match (taken.method, &taken.walk_reason) {
        (Method::Watch, _) => "watched".to_owned(),
        (Method::Walk, None) => "walked".to_owned(),
        (Method::Walk, Some(reason)) => format!("walked ({reason})"),
    });
    format!("checkpoint {}: {}", taken.name, counts.join(", "))
}

/// The commonest class of the application's main windows, or failing those, of any of its windows. Among several
/// applications, its windows are told by their names, or else by coming first.
pub fn window_match(windows: &[Window], application: &Application, has_others: bool) -> Option<WindowClass> {
    if has_others {
        let (names, main) =
            (application.window_names(), || windows.iter().filter(|own| own.belongs_to_application && own.is_main()));
        let is_named = |own: &&Window| {
            names.iter().any(|name| {
                name.eq_ignore_ascii_case(&own.class.class) || name.eq_ignore_ascii_case(&own.class.instance)
            })
        };
        return main().find(is_named).or(main().next()).map(|own| own.class.clone());
    }
    let mut counts: BTreeMap<&WindowClass, (usize, usize)> = BTreeMap::new();
    for window in windows.iter().filter(|w| w.belongs_to_application && w.class != WindowClass::default()) {
        let (main, all) = counts.entry(&window.class).or_default();
        (*main, *all) = (*main + usize::from(window.is_main()), *all + 1);
    }
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(class, _)| class.clone())
}

pub fn unretained_open_directories(open: &BTreeSet<String>, state: &State) -> Vec<String> {
    let unretained = open.iter().filter(|file| !state.content_roots.iter().any(|root| paths::is_within(file, root)));
    unretained.map(|file| paths::parent(file).to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
}

pub fn session_limitations(observed: &Observed, ended: &Ended) -> Vec<Limitation> {
    let own = || observed.windows.iter().filter(|window| window.belongs_to_application);
    let mut found = Vec::new();
    let mut note = |code, message: String| found.push(Limitation::new(code, message));
    if own().next().is_none() {
        let why = match ended.reason {
            EndReason::EndOfInput => "The end of stdin stops a capture, so a script must hold it open.",
            _ => "A native Wayland window cannot be.",
        };
        note("no_window", format!("No window of the application was seen. {why}"));
    } else if !own().any(Window::is_main) {
        note(
            "no_main_window",
            "The application showed only splash screens or dialogs, so it may not have been ready.".into(),
        );
    }
    if own().any(|window| window.titles.len() >= MAX_TITLES) {
        note("titles_cut", format!("A window had {MAX_TITLES} titles or more; the earliest and the last are kept."));
    }
    if observed.blind_samples > 0 {
        let samples = counted(observed.blind_samples, "sample");
        note("window_list_unreadable", format!("The list of windows could not be read at {samples}."));
    }
    if let Some(at_ms) = observed.display_lost_ms {
        let seconds = at_ms as f64 / 1000.0;
        note(
            "display_lost",
            format!("The connection to the X server ended at {seconds:.1} s; no later window was seen."),
        );
    }
    if !ended.left_running.is_empty() {
        let left = list_some(ended.left_running.iter().map(|process| format!("{} ({})", process.pid, process.name)));
        let message =
            format!("The capture did not start {left} and left it running; what it saves on exit is missing.");
        note("process_left_running", message);
    }
    if let Some(error) = &ended.cleanup_fault {
        note("cleanup_unverified", format!("The cleanup was not verified: {error}."));
    }
    found
}

pub fn state_limitations(state: &State, mount_points: &BTreeSet<String>) -> Vec<Limitation> {
    let mut found = Vec::new();
    let mut note = |code, lead: &str, items: BTreeSet<&String>| {
        if !items.is_empty() {
            found.push(Limitation::new(code, format!("{lead}: {}.", list_some(items))));
        }
    };
    let taken = || state.checkpoints.iter();
    let names = |holds: fn(&Checkpoint) -> bool| taken().filter(|one| holds(one)).map(|one| &one.name).collect();
    note(
        "walk_truncated",
        "The walk stopped at --max-entries; raise it or use --exclude. Checkpoints",
        names(|c| c.truncated),
    );
    let lead = "Some paths were seen by only one of two walks, and are not counted as changes. Checkpoints";
    note("unconfirmed_changes", lead, names(|one| one.unconfirmed_changes > 0));
    let unreadable = taken().flat_map(|one| &one.gaps).filter(|gap| !mount_points.contains(*gap));
    note("paths_unreadable", "These paths could not be read", unreadable.collect());
    for mount_point in mount_points {
        note("mount_not_entered", "The walk did not enter another file system", [mount_point].into());
    }
    use Omission::*;
    for reason in [TooLarge, OverContentBudget, ChangedSinceWalk, ChangedDuringRead, Unreadable] {
        let omitted = taken().flat_map(|one| &one.omitted).filter(|file| file.reason == reason);
        let lead = format!("A version of each of these files was not kept, because {}", reason.explanation());
        note("content_omitted", &lead, omitted.map(|file| &file.path).collect());
    }
    let lead = "The application held files open where no starting content was kept; to keep it, pass --state-path for";
    note("open_files_unretained", lead, state.unretained_open_directories.iter().collect());
    found
}
