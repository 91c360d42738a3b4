//! Desktop entries, and what a launch command says about its program.

use super::{DesktopEntry, Package};
use crate::error::{Code, Error, Result};
use crate::paths;
use std::collections::HashMap;

/// A desktop entry, ready to run.
#[derive(Debug)]
pub struct Expanded {
    pub entry: DesktopEntry,
    pub command: Vec<String>,
    pub working_directory: Option<String>,
}

/// Reads the entry `text` and expands its `Exec` line, with `arguments` where the line takes files.
pub fn expand(id: &str, path: &str, text: &str, arguments: &[String]) -> Result<Expanded> {
    let invalid = |fault: &str| {
        let next_step = "Mend the entry, or name the program with --executable.";
        Error::new(Code::DesktopEntryInvalid, format!("the desktop entry {path} {fault}"), next_step)
    };
    let keys = main_group(text);
    let value = |key: &str| keys.get(key).map(|raw| unescape(raw)).filter(|value| !value.is_empty());
    let list = |key: &str| -> Vec<String> {
        value(key).unwrap_or_default().split(';').filter(|item| !item.is_empty()).map(str::to_owned).collect()
    };
    if value("Type").is_some_and(|kind| kind != "Application") {
        return Err(invalid("is not of Type=Application"));
    }
    if value("Hidden").is_some_and(|hidden| hidden == "true") {
        return Err(invalid("has Hidden=true, which marks it as deleted"));
    }
    let entry = DesktopEntry {
        id: id.to_owned(),
        path: path.to_owned(),
        name: value("Name"),
        exec: value("Exec").ok_or_else(|| invalid("has no Exec line in its [Desktop Entry] group"))?,
        icon: value("Icon"),
        startup_wm_class: value("StartupWMClass"),
        categories: list("Categories"),
        mime_types: list("MimeType"),
    };
    let words = split_words(&entry.exec).ok_or_else(|| invalid("leaves a quote open in its Exec line"))?;
    if words.first().is_none_or(|program| fill_codes(program, &entry).is_empty()) {
        return Err(invalid("names no program in its Exec line"));
    }
    let (mut command, mut arguments) = (Vec::new(), arguments.iter().cloned());
    for word in &words {
        match word.as_str() {
            "%f" | "%F" | "%u" | "%U" => command.extend(&mut arguments),
            "%i" => command.extend(entry.icon.iter().flat_map(|icon| ["--icon".to_owned(), icon.clone()])),
            _ => command.extend(Some(fill_codes(word, &entry)).filter(|filled| word.is_empty() || !filled.is_empty())),
        }
    }
    command.extend(arguments);
    Ok(Expanded { entry, command, working_directory: value("Path") })
}

fn main_group(text: &str) -> HashMap<&str, &str> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let group = lines.skip_while(|line| *line != "[Desktop Entry]").skip(1).take_while(|line| !line.starts_with('['));
    group.filter_map(|line| line.split_once('=')).map(|(key, value)| (key.trim_end(), value.trim_start())).collect()
}

fn unescape(raw: &str) -> String {
    let (mut text, mut chars) = (String::new(), raw.chars());
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => text.push(c),
            Some('s') => text.push(' '),
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('r') => text.push('\r'),
            Some('\\') => text.push('\\'),
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}

/// The standard has only double quotes, but GLib takes single ones too, and installed entries rely on that.
fn split_words(line: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        if quote.is_none() && c.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let word = word.get_or_insert_default();
        match (quote, c) {
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            (None, '\\') => word.push(chars.next().unwrap_or(c)),
            (Some('"'), '\\') => word.push(chars.next_if(|next| "\"`$\\".contains(*next)).unwrap_or(c)),
            _ => word.push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}

fn fill_codes(word: &str, entry: &DesktopEntry) -> String {
    let (mut filled, mut chars) = (String::new(), word.chars().peekable());
    while let Some(c) = chars.next() {
        match chars.next_if(|code| c == '%' && "%ckifFuUdDnNvm".contains(*code)) {
            None | Some('%') => filled.push(c),
            Some('c') => filled.push_str(entry.name.as_deref().unwrap_or_default()),
            Some('k') => filled.push_str(&entry.path),
            Some(_) => {}
        }
    }
    filled
}

/// Where the program stands in `command`, past a leading `env` with its assignments and `-u` options.
pub fn program_index(command: &[String]) -> usize {
    if command.first().is_none_or(|first| paths::file_name(first) != "env") {
        return 0;
    }
    let mut at = 1;
    while let Some(word) = command.get(at) {
        at += match word.as_str() {
            "-u" | "--unset" => 2,
            "--" => 1,
            _ if word.starts_with("--unset=") => 1,
            _ if word.starts_with('-') => return 0,
            _ if word.contains('=') => 1,
            _ => return at,
        };
    }
    0
}

/// The value that the command's `env` prefix gives the variable `name`.
pub fn assigned<'a>(command: &'a [String], name: &str) -> Option<&'a str> {
    command[..program_index(command)].iter().rev().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
}

/// Options of flatpak whose value may be the next word.
const FLATPAK_VALUE_OPTIONS: &str = "installation arch command cwd branch runtime runtime-version commit \
    runtime-commit share unshare socket nosocket device nodevice allow disallow filesystem nofilesystem env env-fd \
    unset-env own-name talk-name no-talk-name system-own-name system-talk-name system-no-talk-name a11y-own-name \
    add-policy remove-policy persist parent-pid instance-id-fd app-path usr-path usb nousb usb-list usb-list-file";

/// Recognises a snap, flatpak or AppImage from the program's two paths and the words that follow it.
pub fn self_contained_package(path: &str, resolved: &str, arguments: &[String]) -> Option<Package> {
    if paths::file_name(path) == "flatpak" {
        return flatpak_run_id(arguments).map(|id| Package::Flatpak { id: id.to_owned() });
    }
    let first = |rest: &str, ends: char| rest.split(ends).next().unwrap_or(rest).to_owned();
    [path, resolved].into_iter().find_map(|path| {
        let in_snaps = ["/snap", "/var/lib/snapd/snap"].iter().find_map(|snaps| paths::below(path, snaps));
        let in_flatpaks = ["/flatpak/exports/bin/", "/flatpak/app/"].iter().find_map(|place| path.split_once(place));
        if let Some(rest) = in_snaps {
            let name = rest.strip_prefix("bin/").map_or_else(|| first(rest, '/'), |program| first(program, '.'));
            Some(Package::Snap { name })
        } else if let Some((_, rest)) = in_flatpaks {
            Some(Package::Flatpak { id: first(rest, '/') })
        } else {
            let is_appimage = paths::extension(path)?.eq_ignore_ascii_case("appimage");
            is_appimage.then(|| Package::Appimage { path: resolved.to_owned() })
        }
    })
}

fn flatpak_run_id(arguments: &[String]) -> Option<&str> {
    let mut words = arguments.iter();
    let mut operand = || loop {
        let word = words.next()?;
        if !word.starts_with('-') {
            return Some(word.as_str());
        }
        if FLATPAK_VALUE_OPTIONS.split(' ').any(|option| word.strip_prefix("--") == Some(option)) {
            words.next();
        }
    };
    operand().filter(|verb| *verb == "run")?;
    // A full reference is `app/ID/ARCH/BRANCH`.
    operand()?.trim_start_matches("app/").split('/').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(exec: &str, arguments: &[&str]) -> Result<Vec<String>> {
        let text = format!("[Desktop Entry]\nName=My App\nIcon=pen\nExec = {exec}\n[Desktop Action x]\nExec=other\n");
        let arguments: Vec<String> = arguments.iter().map(|word| word.to_string()).collect();
        Ok(expand("id", "/e.desktop", &text, &arguments)?.command)
    }

    #[test]
    fn exec_lines_lose_their_quotes_and_field_codes() {
        let words = command(r#""/a b/app" %i %c %k 100%% %d "" "\\$x\\\\" 'y z' %U"#, &[]).unwrap();
        assert_eq!(words, ["/a b/app", "--icon", "pen", "My App", "/e.desktop", "100%", "", "$x\\", "y z"]);
    }

    #[test]
    fn arguments_stand_once_where_the_files_would_and_are_not_expanded() {
        assert_eq!(command("app @@u %U @@ %f", &["%c"]).unwrap(), ["app", "@@u", "%c", "@@"]);
        assert_eq!(command("app --new", &["a"]).unwrap(), ["app", "--new", "a"]);
    }

    #[test]
    fn a_line_without_a_program_is_refused() {
        for exec in ["", "%U", "\"open", "\"\" x"] {
            assert_eq!(command(exec, &["a"]).unwrap_err().code, Code::DesktopEntryInvalid, "{exec}");
        }
    }

    #[test]
    fn the_program_follows_the_env_prefix() {
        let words = command("/usr/bin/env -u A PATH=/a PATH=/b app X=1", &[]).unwrap();
        assert_eq!((program_index(&words), assigned(&words, "PATH"), assigned(&words, "X")), (5, Some("/b"), None));
        assert_eq!(program_index(&command("env A=1 -u", &[]).unwrap()), 0);
    }

    #[test]
    fn self_contained_packages_are_known_by_path_or_launch() {
        let found = |line: &str| {
            let words = command(line, &[]).unwrap();
            match self_contained_package(&words[0], &words[0], &words[1..]) {
                Some(Package::Flatpak { id }) => format!("flatpak {id}"),
                Some(Package::Snap { name }) => format!("snap {name}"),
                Some(Package::Appimage { .. }) => "appimage".to_owned(),
                _ => "none".to_owned(),
            }
        };
        assert_eq!(found("/bin/flatpak --user run --branch stable --command=x app/org.a.B/x86_64"), "flatpak org.a.B");
        assert_eq!(found("/var/lib/flatpak/exports/bin/org.a.B"), "flatpak org.a.B");
        assert_eq!(found("/snap/bin/office.writer"), "snap office");
        assert_eq!(found("/snap/code/12/usr/bin/code"), "snap code");
        assert_eq!(found("/opt/Pen-1.AppImage"), "appimage");
        assert_eq!(found("/usr/bin/flatpak list x"), "none");
        assert_eq!(found("/snapshots/app"), "none");
    }
}
