//! Where an application is likely to keep its state, judging by its names.

use super::{Application, Package};
use crate::paths;

/// The folders of the home in which applications keep a folder each.
pub const XDG_FOLDERS: [&str; 4] = [".config", ".local/share", ".local/state", ".cache"];

/// In the order of [`XDG_FOLDERS`].
const XDG_VARIABLES: [&str; 4] = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"];

/// The config, data, state and cache folders. A variable that is not an absolute path counts as unset.
pub fn xdg_folders(home: &str, variable: impl Fn(&str) -> Option<String>) -> [String; 4] {
    std::array::from_fn(|at| {
        let set = variable(XDG_VARIABLES[at]).filter(|folder| folder.starts_with('/'));
        set.unwrap_or_else(|| paths::join(home, XDG_FOLDERS[at]))
    })
}

/// Whether a path from the config folder is where Qt or KDE keeps the settings of an application called `name`:
/// `MAKER/NAME.conf`, `NAME.conf` or `NAMErc`.
pub fn is_settings_file(path: &str, name: &str) -> bool {
    let endings: &[&str] = match path.matches('/').count() {
        0 => &[".conf", ".ini", "rc"],
        1 => &[".conf", ".ini"],
        _ => &[],
    };
    let stem = endings.iter().find_map(|ending| paths::file_name(path).strip_suffix(ending));
    name.chars().count() >= 3 && stem.is_some_and(|stem| stem.to_lowercase() == name.to_lowercase())
}

/// The state directories of `application`, caches last. `list` gives the names in a folder.
pub fn state_directories(
    application: &Application,
    home: &str,
    xdg: &[String; 4],
    list: impl Fn(&str) -> Vec<String>,
) -> Vec<String> {
    let mut names: Vec<String> = application.package_name().map(str::to_owned).into_iter().collect();
    names.extend(application.launch_names());
    names.extend(application.desktop_entry.as_ref().and_then(|entry| entry.name.clone()));
    names.retain(|name| !name.contains('/') && !name.trim_matches('.').is_empty());

    let mut found = match &application.package {
        Package::Flatpak { id } => vec![paths::join(home, &format!(".var/app/{id}"))],
        Package::Snap { name } => vec![paths::join(home, &format!("snap/{name}"))],
        _ => Vec::new(),
    };
    let config = &xdg[0];
    let with_contents = |top: String| {
        let inside = list(&paths::join(config, &top));
        inside.iter().map(|name| paths::join(&top, name)).chain([top.clone()]).collect::<Vec<_>>()
    };
    // In a folder of the application's own name, such a file is kept anyway.
    let is_apart = |path: &String| !names.iter().any(|name| paths::parent(path).eq_ignore_ascii_case(name));
    let settings = list(config).into_iter().flat_map(with_contents).filter(is_apart);
    let settings = settings.filter(|path| names.iter().any(|name| is_settings_file(path, name)));
    found.extend(settings.map(|path| paths::join(config, &path)));
    for (folder, dot) in [(home, ".")].into_iter().chain(xdg.iter().map(|folder| (folder.as_str(), ""))) {
        let present = list(folder);
        for name in &names {
            let (wanted, may_have_dotfiles) = (format!("{dot}{name}"), dot == "." && name.chars().count() >= 3);
            let lowercase = wanted.to_lowercase();
            let alike = present.iter().filter(|other| {
                other.to_lowercase().strip_prefix(&lowercase).is_some_and(|rest| {
                    rest.is_empty() || may_have_dotfiles && (rest == "rc" || rest.starts_with(['-', '.', '_']))
                })
            });
            for path in [&wanted].into_iter().chain(alike).map(|name| paths::join(folder, name)) {
                // A program named `config` or `local` does not own every application's files.
                if !found.contains(&path) && !xdg.iter().any(|shared| paths::is_within(shared, &path)) {
                    found.push(path);
                }
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(program: &str, present: &[&str]) -> Vec<String> {
        let mut application = Application::default();
        application.executable.path = format!("/usr/bin/{program}");
        let list = |folder: &str| {
            let inside = present.iter().filter(|path| paths::parent(path) == folder);
            inside.map(|path| paths::file_name(path).to_owned()).collect()
        };
        state_directories(&application, "/h", &xdg_folders("/h", |_| Some("relative".into())), list)
    }

    #[test]
    fn other_cases_and_dotfiles_join_but_longer_names_do_not() {
        let joining = ["/h/.config/GIMP", "/h/.gimprc", "/h/.gimp-2.8", "/h/.gimp_x"];
        let others = ["/h/.config/GIMPshop", "/h/.gimpy", "/h/gimp", "/h/.config/gimp-x"];
        let all = found("gimp", &[joining, others].concat());
        assert!(joining.iter().all(|path| all.contains(&path.to_string())), "{all:?}");
        assert_eq!(all.len(), 5 + joining.len(), "{all:?}");
    }

    #[test]
    fn the_settings_files_of_qt_and_kde_join_without_their_makers_folder() {
        let joining = ["/h/.config/penrc", "/h/.config/pen.ini", "/h/.config/Maker/Pen.conf"];
        let others = ["/h/.config/Maker", "/h/.config/Maker/ink.conf", "/h/.config/Maker/penrc", "/h/.config/openrc"];
        let all = found("pen", &[&joining[..], &others].concat());
        assert_eq!((&all[..3], all.len()), (&joining.map(str::to_owned)[..], 8));
    }

    #[test]
    fn short_and_common_names_claim_little() {
        assert!(!found("vi", &["/h/.virc"]).contains(&"/h/.virc".to_owned()));
        assert!(!found("local", &[]).contains(&"/h/.local".to_owned()));
    }
}
