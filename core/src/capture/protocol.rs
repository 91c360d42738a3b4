//! The lines that drive a capture.

use super::RESERVED_CHECKPOINTS;

#[derive(Debug, PartialEq)]
pub enum Request {
    Stop,
    Checkpoint(String),
    /// No checkpoint is taken, for this reason.
    Refused(String),
}

/// What `line` asks for, `at_ms` into a capture whose checkpoints so far are `taken`.
pub fn interpret(line: &str, at_ms: u64, taken: &[&str]) -> Request {
    let line = line.trim();
    let name = match line.strip_prefix("checkpoint") {
        Some(rest) if rest.is_empty() || rest.starts_with(char::is_whitespace) => rest.trim_start(),
        _ if line == "stop" => return Request::Stop,
        _ => line,
    };
    if name.is_empty() {
        let free = (at_ms..).map(|ms| format!("checkpoint-{ms}")).find(|name| !taken.contains(&name.as_str()));
        Request::Checkpoint(free.unwrap_or_default())
    } else if RESERVED_CHECKPOINTS.contains(&name) {
        Request::Refused(format!("refused the name {name:?}: deskcap uses it itself; send another"))
    } else if taken.contains(&name) {
        Request::Refused(format!("refused the name {name:?}: it is taken; send another"))
    } else {
        Request::Checkpoint(name.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_has_a_meaning() {
        let ask = |line| interpret(line, 7, &["seed", "checkpoint-7"]);
        assert_eq!(ask(" stop\r\n"), Request::Stop);
        for (line, name) in [
            ("", "checkpoint-8"),
            ("checkpoint", "checkpoint-8"),
            ("checkpoint\t a b", "a b"),
            ("checkpoints", "checkpoints"),
        ] {
            assert_eq!(ask(line), Request::Checkpoint(name.to_owned()));
        }
        for line in ["seed", "checkpoint stop", "exit", "time-limit", "baseline"] {
            assert!(matches!(ask(line), Request::Refused(_)), "{line}");
        }
    }
}
