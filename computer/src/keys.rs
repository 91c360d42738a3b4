//! Key names: W3C key values, the spellings that models use for them, and their X keysyms.

use deskcap_core::error::{Code, Error, Result};
use deskcap_core::text::nearest;
use serde_json::Value;

pub const MODIFIERS: [&str; 5] = ["Shift", "Control", "Alt", "Meta", "Super"];
const FIRST_FUNCTION_KEY: u32 = 0xffbe;

#[rustfmt::skip]
const NAMED: &[(&str, u32)] = &[
    ("Shift", 0xffe1), ("Control", 0xffe3), ("Alt", 0xffe9), ("Meta", 0xffeb), ("Super", 0xffeb), ("AltGraph", 0xfe03),
    ("CapsLock", 0xffe5), ("NumLock", 0xff7f), ("ScrollLock", 0xff14),
    ("Enter", 0xff0d), ("Tab", 0xff09), ("Backspace", 0xff08), ("Delete", 0xffff), ("Insert", 0xff63),
    ("Escape", 0xff1b), ("ContextMenu", 0xff67), ("PrintScreen", 0xff61), ("Pause", 0xff13),
    ("ArrowLeft", 0xff51), ("ArrowUp", 0xff52), ("ArrowRight", 0xff53), ("ArrowDown", 0xff54),
    ("Home", 0xff50), ("End", 0xff57), ("PageUp", 0xff55), ("PageDown", 0xff56),
    ("Clear", 0xff0b), ("Select", 0xff60), ("Execute", 0xff62), ("Undo", 0xff65), ("Redo", 0xff66), ("Find", 0xff68),
    ("Cancel", 0xff69), ("Help", 0xff6a),
    ("Copy", 0x1008ff57), ("Cut", 0x1008ff58), ("Paste", 0x1008ff6d), ("ZoomIn", 0x1008ff8b), ("ZoomOut", 0x1008ff8c),
    ("AudioVolumeDown", 0x1008ff11), ("AudioVolumeMute", 0x1008ff12), ("AudioVolumeUp", 0x1008ff13),
    ("MediaPlayPause", 0x1008ff14), ("MediaStop", 0x1008ff15), ("MediaTrackPrevious", 0x1008ff16),
    ("MediaTrackNext", 0x1008ff17), ("BrowserHome", 0x1008ff18), ("BrowserSearch", 0x1008ff1b),
    ("BrowserBack", 0x1008ff26), ("BrowserForward", 0x1008ff27), ("BrowserStop", 0x1008ff28),
    ("BrowserRefresh", 0x1008ff29), ("BrowserFavorites", 0x1008ff30),
];

#[rustfmt::skip]
const SPELLINGS: &[(&str, &[&str])] = &[
    ("Control", &["ctrl", "ctl", "ctrlleft", "ctrlright", "controlleft", "controlright"]),
    ("Meta", &["cmd", "command", "win", "windows", "winleft", "winright", "metaleft", "metaright"]),
    ("Alt", &["option", "opt", "altleft", "altright", "optionleft", "optionright"]), ("Shift", &["shiftleft", "shiftright"]),
    ("[", &["bracketleft"]), ("]", &["bracketright"]), ("'", &["apostrophe", "quote"]), ("`", &["grave", "backquote"]),
    ("*", &["asterisk", "multiply", "kpmultiply"]), ("_", &["underscore"]), (":", &["colon"]), ("?", &["question"]),
    ("<", &["less"]), (">", &["greater"]), ("Tab", &["\t"]),
    ("AudioVolumeUp", &["volumeup"]), ("AudioVolumeDown", &["volumedown"]), ("AudioVolumeMute", &["volumemute"]),
    ("AltGraph", &["altgr"]), ("Enter", &["return", "kpenter", "\n", "\r"]), ("Escape", &["esc"]), ("Delete", &["del"]),
    ("Insert", &["ins"]), ("ContextMenu", &["menu", "apps"]), ("PrintScreen", &["print", "prtsc", "prtscr", "prntscrn"]),
    ("ArrowLeft", &["left"]), ("ArrowRight", &["right"]), ("ArrowUp", &["up"]), ("ArrowDown", &["down"]),
    ("PageUp", &["pgup", "prior"]), ("PageDown", &["pgdn", "next"]),
    (" ", &["space", "spacebar"]), ("+", &["plus", "add", "kpadd"]), ("-", &["minus", "subtract", "kpsubtract"]), ("=", &["equal"]), (",", &["comma"]),
    (".", &["period", "decimal"]),
    ("/", &["slash", "divide", "kpdivide"]), ("\\", &["backslash"]), (";", &["semicolon"]),
];

/// Every named key, as W3C spells it.
pub fn names() -> impl Iterator<Item = String> {
    NAMED.iter().map(|(name, _)| (*name).to_owned()).chain((1..=24).map(|number| format!("F{number}")))
}

fn only_character(key: &str) -> Option<char> {
    key.parse().ok().filter(|c: &char| !c.is_control())
}

fn known(key: &str) -> Option<String> {
    only_character(key).map(String::from).or_else(|| names().find(|name| name.eq_ignore_ascii_case(key)))
}

/// One character, or a name in any case, as W3C spells it.
pub fn canonical(key: &str) -> Result<String> {
    known(key).ok_or_else(|| {
        let (meant, all) = (translate(key), names().collect::<Vec<_>>());
        let next_step = match nearest(key, all.iter().map(String::as_str)) {
            _ if meant.iter().all(|key| known(key).is_some()) => format!("Send {meant:?}."),
            Some(name) => format!("Did you mean {name}?"),
            None => "Send one character, or a name such as Enter, Control, ArrowUp or F5.".to_owned(),
        };
        Error::new(Code::InvalidArgument, format!("{key:?} is not a W3C key value that this computer has"), next_step)
    })
}

/// The keys that a model means by `ctrl+s`, `Return` or `Page_Down`. What is not understood stays as it is.
pub fn translate(spelled: &str) -> Vec<String> {
    let parts: Vec<&str> = match spelled.strip_suffix("++") {
        Some(held) => held.split('+').chain(["+"]).collect(),
        None if only_character(spelled).is_some() => return vec![spelled.to_owned()],
        None => spelled.split('+').map(|part| part.trim_matches(' ')).collect(),
    };
    let one = |part: &&str| {
        let lower = part.to_lowercase();
        // In `Ctrl+S` the capital is how a key cap is printed, and asks for no Shift.
        if only_character(part).is_some() {
            return lower;
        }
        let bare = lower.trim_end_matches("_l").trim_end_matches("_r").replace(['_', '-', ' '], "");
        let meant = SPELLINGS.iter().find(|(_, others)| others.contains(&&*bare)).map(|(name, _)| (*name).to_owned());
        let digit = bare.strip_prefix("num").or(bare.strip_prefix("kp")).filter(|rest| rest.len() == 1);
        meant.or_else(|| known(digit.unwrap_or(&bare))).unwrap_or_else(|| (*part).to_owned())
    };
    parts.iter().map(one).collect()
}

/// Translates the keys and the modifiers of a tool's arguments. What is no text is left for the tool to refuse.
pub fn translate_arguments(arguments: &mut serde_json::Map<String, Value>) {
    for name in ["keys", "modifiers"] {
        let spelled = arguments.get(name).and_then(|given| match given {
            Value::Array(items) => items.iter().map(Value::as_str).collect(),
            one => one.as_str().map(|one| vec![one]),
        });
        if let Some(meant) = spelled.map(|spelled| spelled.into_iter().flat_map(translate).collect::<Vec<_>>()) {
            arguments.insert(name.into(), meant.into());
        }
    }
}

/// A chord in W3C spelling. After Control, Alt or Meta, a capital is how a key cap is printed, and asks for no Shift.
pub fn chord(keys: &[String]) -> Result<Vec<String>> {
    let keys = keys.iter().map(|key| canonical(key)).collect::<Result<Vec<_>>>()?;
    let is_shortcut =
        keys.iter().any(|key| MODIFIERS[1..].contains(&key.as_str())) && !keys.iter().any(|key| key == "Shift");
    let plain = |key: &String| only_character(&key.to_lowercase()).filter(|_| is_shortcut).map(String::from);
    Ok(keys.iter().map(|key| plain(key).unwrap_or_else(|| key.clone())).collect())
}

/// Of a key that [`canonical`] gave.
pub fn keysym(key: &str) -> Option<u32> {
    let named = || NAMED.iter().find(|(name, _)| *name == key).map(|(_, keysym)| *keysym);
    let function = || Some(FIRST_FUNCTION_KEY + u32::from(key.strip_prefix('F')?.parse::<u8>().ok()?) - 1);
    only_character(key).map(character_keysym).or_else(named).or_else(function)
}

pub fn character_keysym(character: char) -> u32 {
    match character {
        '\n' => 0xff0d,
        '\t' => 0xff09,
        ..='\u{ff}' => character.into(),
        _ => 0x0100_0000 + u32::from(character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn model_spellings_become_w3c_values() {
        for (spelled, meant) in [
            ("Ctrl+S", &["Control", "s"][..]),
            ("ctrl++", &["Control", "+"]),
            ("Control_L+shift+Page_Down", &["Control", "Shift", "PageDown"]),
            ("cmd + space", &["Meta", " "]),
            ("Return", &["Enter"]),
            ("+", &["+"]),
            ("S", &["S"]),
            ("f5", &["F5"]),
            ("Frobnicate", &["Frobnicate"]),
        ] {
            assert_eq!(translate(spelled), meant);
        }
        assert_eq!(canonical("ctrl+s").unwrap_err().next_step, r#"Send ["Control", "s"]."#);
        assert!(canonical("").is_err() && canonical("\u{1b}").is_err());
        assert_eq!((keysym("F12"), keysym("F"), keysym("日")), (Some(0xffc9), Some(0x46), Some(0x10065e5)));
    }
}
