//! Text, CSV, settings and JSON, line by line.

use super::splices::{Change, Compared, Stretch, aligned, quoted, spliced};
use super::{Way, Wish};
use serde_json::Value;

/// What parts a line into fields, in any of these formats.
const SEPARATORS: [char; 13] = [',', ';', '\t', '=', ':', '"', '[', ']', '{', '}', '\n', '\r', '|'];

fn json(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().filter(|own: &Value| own.is_object() || own.is_array())
}

pub fn edits(wish: Wish, old: &str, new: &str) -> Vec<(String, String)> {
    let Some(parsed) = json(new) else { return by_line(wish, old, new) };
    // A line for each value. Nothing else is moved, since parsing would spell a number anew.
    let spaced =
        |text: &str, parsed: &Value| if text.trim().contains('\n') { text.to_owned() } else { format!("{parsed:#}") };
    if wish.way == Way::Recode {
        return vec![("its JSON spaced otherwise".into(), format!(" {new}\n"))];
    }
    let (old, new) = (json(old).map(|own| spaced(old, &own)).unwrap_or_default(), spaced(new, &parsed));
    let mut made = by_line(wish, &old, &new);
    if wish.way == Way::Undo {
        // A record of several lines can only be undone whole.
        let mut whole = compared(&old, &new);
        whole.changes.dedup_by(|next, first| {
            let touches = first.new.end == next.new.start;
            if touches {
                (first.new.end, first.old) =
                    (next.new.end, first.old.start.min(next.old.start)..first.old.end.max(next.old.end));
            }
            touches
        });
        made.extend(whole.edits(wish));
    }
    made.retain(|own| json(&own.1).is_some());
    made
}

fn by_line(wish: Wish, old: &str, new: &str) -> Vec<(String, String)> {
    let compared = compared(old, new);
    if wish.way != Way::Hide {
        return compared.edits(wish);
    }
    let last = compared.changes.iter().rfind(|change| !new[change.new.clone()].trim().is_empty());
    let as_comment = |change: &Change| {
        let line = new[change.new.clone()].trim_end();
        let hidden = format!("# {line}\n{}", &old[change.old.clone()]);
        (format!("{} only in a comment", quoted(line)), spliced(new, [(change.new.clone(), hidden)]))
    };
    last.map(as_comment).into_iter().collect()
}

fn compared<'a>(old: &'a str, new: &'a str) -> Compared<'a> {
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let starts = |lines: &[&str]| {
        let ends = lines.iter().scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        [0].into_iter().chain(ends).collect::<Vec<_>>()
    };
    let (old_starts, new_starts) = (starts(&old_lines), starts(&new_lines));
    let change = |(old, new): (Stretch, Stretch)| Change {
        is_whole: new_lines[new.clone()].iter().all(|line| line.ends_with('\n')),
        old: old_starts[old.start]..old_starts[old.end],
        new: new_starts[new.start]..new_starts[new.end],
    };
    let changes = aligned(&old_lines, &new_lines, |_, _| true).into_iter().map(change).collect();
    let stretch = |field: &str| {
        let start = field.as_ptr() as usize - new.as_ptr() as usize;
        start..start + field.len()
    };
    let is_key = |field: &Stretch| new[field.end..].trim_start_matches(['"', ' ']).starts_with(['=', ':', ']']);
    let (keys, values) =
        new.split(SEPARATORS).map(str::trim).filter(|own| !own.is_empty()).map(stretch).partition(is_key);
    Compared { old, new, changes, values: vec![values, keys] }
}
