//! The libraries advise in the flags of the command line. An agent has only the tools' arguments.

use super::build_tools::TOOLS;
use deskcap_core::error::{Code, Error};
use serde_json::Value;

/// The flags whose argument is not spelled like them.
const RENAMED: [(&str, &str); 6] = [
    ("task-end", "end_checkpoint"),
    ("task-out", "task_file"),
    ("output", "directory"),
    ("package-file", "source.install"),
    ("package-url", "source.install"),
    ("download-install", "source.install"),
];
const ONLY_FLAGS: [&str; 6] =
    ["runtime", "executable", "exclude", "max-entries", "max-file-bytes", "max-content-bytes"];

fn argument(flag: &str) -> Option<String> {
    let renamed = RENAMED.iter().find(|(own, _)| *own == flag).map(|(_, name)| (*name).to_owned());
    let spelled = flag.replace('-', "_");
    let alike = [format!("{spelled}s"), spelled].into_iter().find(|name| TOOLS.iter().any(|tool| tool.takes(name)));
    renamed.or(alike)
}

/// Any other flag is left, since it may be the application's, and so is a command in backticks.
fn reworded(text: &str) -> String {
    let (mut done, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("--") {
        done += before;
        let flag;
        (flag, rest) = after.split_at(after.find(|c: char| !c.is_ascii_lowercase() && c != '-').unwrap_or(after.len()));
        let stands_alone = (done.is_empty() || done.ends_with([' ', '('])) && done.matches('`').count() % 2 == 0;
        match argument(flag) {
            Some(name) if stands_alone => {
                done += &format!("`{name}`");
                rest = [" NAME=CHECKPOINT", " FILE"].iter().find_map(|value| rest.strip_prefix(value)).unwrap_or(rest);
            }
            None if stands_alone && ONLY_FLAGS.contains(&flag) => done += &format!("the command line's --{flag}"),
            _ => done += &format!("--{flag}"),
        }
    }
    done + rest
}

pub fn of_error(error: Error) -> Error {
    let (message, next_step) = match error.code {
        // It quotes the application.
        Code::LaunchFailed => return error,
        Code::Consent if error.next_step.contains("--consent") => (
            &error.message,
            "Once the person has agreed, record their words with record_build_consent, as seed_sign_in.",
        ),
        _ => (&error.message, &*error.next_step),
    };
    Error::new(error.code, reworded(message), reworded(next_step))
}

/// Rewords the notes of a draft and the limitations of an export.
pub fn revise_notes(result: &mut Value) {
    for place in ["/draft/notes", "/limitations"] {
        for note in result.pointer_mut(place).and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(Value::String(message)) = note.get_mut("message") {
                *message = reworded(message);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_become_arguments_and_other_dashes_stay() {
        for (text, expected) in [
            ("Say it with --task-end NAME=CHECKPOINT.", "Say it with `end_checkpoint`."),
            ("--withhold-path a--pin, or --allow-secret é", "`withhold_paths` a--pin, or `allow_secrets` é"),
            ("Capture again with --state-path", "Capture again with `state_paths`"),
            ("Add one with --runtime arm64=PATH.", "Add one with the command line's --runtime arm64=PATH."),
            ("It is off (--no-sandbox) -- so", "It is off (--no-sandbox) -- so"),
            ("Run `deskcap draft --prompt TEXT`.", "Run `deskcap draft --prompt TEXT`."),
        ] {
            assert_eq!(reworded(text), expected);
        }
    }
}
