//! The checks on how the agent finished, and on what is on the screen.

use super::answers::says;
use crate::episode::{Finish, Live, Status};
use crate::task::found::{Found, Judgement, quoted};
use crate::task::kinds::Kind;
use crate::text::collapse_whitespace;

fn found(passed: bool, words: impl Into<String>) -> Judgement {
    Judgement::of(passed, Found::Difference(words.into()))
}

pub fn of_finish(kind: &Kind, finish: Option<&Finish>) -> Judgement {
    match (kind, finish) {
        (_, None) => found(false, "that the agent did not finish"),
        (_, Some(Finish { status: Status::Infeasible, .. })) => {
            found(matches!(kind, Kind::Infeasible), "that the agent says it cannot be done")
        }
        (Kind::AnswerIs(own), Some(Finish { answer: Some(answer), .. })) => {
            found(says(answer, own), format!("the answer {}", quoted([answer.as_str()])))
        }
        (Kind::AnswerIs(_), _) => found(false, "no answer"),
        _ => found(false, "that the agent says it is done"),
    }
}

fn is_same_address(found: &str, wanted: &str) -> bool {
    let plain = |address: &str| {
        let address = if wanted.contains('#') { address } else { address.split('#').next().unwrap_or(address) };
        let rest = address.strip_prefix("https://").or(address.strip_prefix("http://")).unwrap_or(address);
        let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
        let path = path.strip_suffix("index.html").unwrap_or(path).trim_end_matches('/');
        format!("{}/{path}", host.to_lowercase().replace("localhost", "127.0.0.1"))
    };
    plain(found) == plain(wanted)
}

fn listed<'a>(lead: &str, items: impl Iterator<Item = &'a str>) -> String {
    Some(quoted(items)).filter(|all| !all.is_empty()).map_or("none".into(), |all| format!("{lead} {all}"))
}

pub fn of_live(kind: &Kind, live: Option<&Live>) -> Judgement {
    let Some(live) = live else { return found(false, "no record of what was on the screen") };
    let is_same = |one: &str, other: &str| collapse_whitespace(one.trim()) == collapse_whitespace(other.trim());
    match kind {
        Kind::WindowOpen(own) => {
            let is_open = live.windows.iter().any(|title| title.to_lowercase().contains(&own.title.to_lowercase()));
            found(is_open != own.absent, listed("the windows", live.windows.iter().map(String::as_str)))
        }
        Kind::ClipboardIs(own) => {
            let held = live.clipboard.as_deref();
            found(held.is_some_and(|text| is_same(text, &own.text)), listed("the text", held.into_iter()))
        }
        Kind::WidgetIs(own) => {
            let is_named = |name: &str| own.name.as_ref().is_none_or(|wanted| is_same(wanted, name));
            let all = || live.widgets.iter().filter(|widget| widget.role == *own.widget && is_named(&widget.name));
            let passed = all().any(|widget| {
                own.text.as_ref().is_none_or(|text| is_same(text, &widget.text))
                    && own.on.is_none_or(|on| on == widget.on)
            });
            match own.text {
                Some(_) => found(passed, listed("the text", all().map(|widget| widget.text.as_str()))),
                None => found(passed, listed("it", all().map(|widget| if widget.on { "on" } else { "off" }))),
            }
        }
        Kind::PageOpen(own) => {
            let addresses =
                || live.pages.iter().filter(|page| page.in_front || !own.in_front).map(|page| &*page.address);
            let is_open = addresses().any(|address| is_same_address(address, &own.address));
            found(is_open != own.absent, listed("the tabs", addresses()))
        }
        _ => Judgement::of(false, Found::Nothing),
    }
}
