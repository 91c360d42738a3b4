//! Whose a file is: the application's, the user's, the desktop's, or nobody's that matters here.

pub use crate::capture::places::XDG_FOLDERS;
use crate::capture::places::is_settings_file;
use crate::capture::{Capture, Spelling};
use crate::paths;
use crate::service::{self, Service};
use crate::text::contains_whole;
use crate::value::Value;
use serde::Serialize;
use std::collections::HashSet;

pub const DCONF_DATABASE: &str = ".config/dconf/user";
pub const TRASH: &str = ".local/share/Trash";
pub const TRASHED_FILES: &str = ".local/share/Trash/files";

/// Where toolkits and desktop services keep files on behalf of every application. `*` ends a name.
const SHARED_PLACES: &[&str] = &[
    ".cache",
    ".dbus",
    ".fontconfig",
    ".gvfs",
    ".pki",
    ".thumbnails",
    ".ICEauthority",
    ".Xauthority",
    ".xsession-errors*",
    ".recently-used*",
    ".config/dconf",
    ".config/enchant",
    ".config/fontconfig",
    ".config/glib-2.0",
    ".config/gtk-*",
    ".config/ibus",
    ".config/menus",
    ".config/mimeapps.list",
    ".config/openbox",
    ".config/pulse",
    ".config/QtProject*",
    ".config/Trolltech.conf",
    ".config/kdeglobals",
    ".config/session",
    ".config/user-dirs.*",
    ".config/xfce4/xfconf",
    ".config/xfce4/desktop",
    ".config/xfce4/panel",
    ".local/share/applications",
    ".local/share/gvfs-metadata",
    ".local/share/icons",
    ".local/share/keyrings",
    ".local/share/mime",
    ".local/share/recently-used.xbel*",
    ".local/share/RecentDocuments",
    ".local/share/tracker*",
    ".local/share/user-places.xbel*",
    ".local/share/xorg",
    ".local/state/wireplumber",
    TRASH,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    StateDirectory,
    OpenedByApplication,
    NamedInWindowTitle,
    SelectedPath,
    DconfApplicationKeys,
    DesktopService,
    DesktopTrash,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Document,
    ApplicationState,
    SharedDesktop,
    Unrelated,
}

/// What is known about whose files are whose. Paths in the home are relative to it; others are absolute.
#[derive(Clone, Debug, Default)]
pub struct Ownership {
    /// Lowercase names that the application goes by. Its display name is not one: "Settings" would claim too much.
    names: Vec<String>,
    state_directories: Vec<String>,
    /// `None` for copies of a home, where every file outside hidden folders counts as selected.
    selected: Option<Vec<String>>,
    titles: Vec<String>,
    open_files: HashSet<String>,
    services: Vec<Service>,
}

impl Ownership {
    pub fn of_capture(capture: &Capture) -> Self {
        let mut names: Vec<String> = capture.applications().flat_map(|own| own.window_names()).collect();
        names.extend(capture.applications().filter_map(|own| own.package_name()).map(str::to_owned));
        names.extend(capture.session.window_match.iter().flat_map(|pair| [pair.class.clone(), pair.instance.clone()]));
        let spell = |places: &[Spelling]| places.iter().map(|place| capture.home_spelling(&place.physical)).collect();
        let windows = capture.session.windows.iter().filter(|window| window.belongs_to_application);
        Self {
            names: lowercase(&names),
            state_directories: spell(&capture.state.state_directories),
            selected: Some(spell(&capture.state.selected_paths)),
            titles: windows.flat_map(|window| window.titles.clone()).collect(),
            open_files: capture.session.open_files.iter().map(|path| capture.home_spelling(path)).collect(),
            services: capture.services.clone(),
        }
    }

    pub fn with_services(self, services: &[Service]) -> Self {
        Self { services: services.to_vec(), ..self }
    }

    /// For copies of a home directory, in which the application's names are the only evidence.
    pub fn of_names(names: &[String]) -> Self {
        let mut names = lowercase(names);
        let last_parts = names.iter().filter(|id| id.matches('.').count() >= 2).filter_map(|id| id.rsplit('.').next());
        names.extend(last_parts.map(str::to_owned).collect::<Vec<_>>());
        let places = |name: &String| {
            let in_xdg = XDG_FOLDERS.map(|folder| format!("{folder}/{name}"));
            in_xdg.into_iter().chain([format!(".{name}"), format!(".{name}rc")])
        };
        Self { state_directories: names.iter().flat_map(places).collect(), names, ..Self::default() }
    }

    /// The state directory that holds `path`, as the path spells it: in any letter case, or with a version added.
    /// A settings file that goes by the application's name is one by itself, even if it was made during the capture.
    pub fn state_directory<'a>(&self, path: &'a str) -> Option<&'a str> {
        let is_settings = |path: &&str| {
            paths::below(path, ".config").is_some_and(|rest| self.names.iter().any(|name| is_settings_file(rest, name)))
        };
        let known = self.state_directories.iter().find_map(|directory| {
            let rest =
                paths::below(path, paths::parent(directory)).or(Some(path).filter(|_| !directory.contains('/')))?;
            let own = rest.split('/').next()?;
            let wanted = paths::file_name(directory).to_lowercase();
            let suffix = own.to_lowercase().strip_prefix(&wanted)?.to_owned();
            let version = suffix.trim_start_matches(['-', '_', '.']);
            let is_version = version.starts_with(|c: char| c.is_ascii_digit())
                && version.chars().all(|c| c.is_ascii_digit() || c == '.');
            (suffix.is_empty() || is_version).then(|| &path[..path.len() - rest.len() + own.len()])
        });
        known.or_else(|| Some(path).filter(is_settings))
    }

    /// Whether a dconf group is the application's: one of its names is a whole stretch of the path.
    pub fn owns_dconf_group(&self, group: &str) -> bool {
        let path = format!("/{}/", group.to_lowercase());
        self.names.iter().any(|name| {
            [name.clone(), name.replace('.', "/"), name.replacen('-', "/", 1)]
                .iter()
                .any(|n| path.contains(&format!("/{n}/")))
        })
    }

    /// The application's groups in a dconf view, with their keys.
    pub fn own_dconf_groups(&self, view: &Value) -> Value {
        let own = view.field("groups").members().filter(|(group, _)| self.owns_dconf_group(group));
        Value::object(own.map(|(group, keys)| (group, keys.clone())))
    }

    pub fn is_selected_itself(&self, path: &str) -> bool {
        self.selected.iter().flatten().any(|selected| selected == path)
    }

    pub fn is_named_in_title(&self, path: &str) -> bool {
        let continues_name = |c: char| c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | '~');
        self.titles.iter().any(|title| contains_whole(title, paths::file_name(path), continues_name))
    }

    /// `dconf_keys` says that the file is a dconf database with groups of the application's.
    pub fn reasons(&self, path: &str, dconf_keys: bool) -> Vec<Reason> {
        let selected = match &self.selected {
            Some(selected) => selected.iter().any(|folder| paths::is_within(path, folder)),
            None => !paths::is_hidden(path),
        };
        [
            (Reason::StateDirectory, self.state_directory(path).is_some()),
            (Reason::OpenedByApplication, self.open_files.contains(path)),
            (Reason::NamedInWindowTitle, self.is_named_in_title(path)),
            (Reason::SelectedPath, selected),
            (Reason::DconfApplicationKeys, dconf_keys),
            (Reason::DesktopService, is_shared_place(path)),
            (Reason::DesktopTrash, paths::is_within(path, TRASH)),
        ]
        .into_iter()
        .filter_map(|(reason, holds)| holds.then_some(reason))
        .collect()
    }

    pub fn role(&self, path: &str, dconf_keys: bool) -> Role {
        let reasons = self.reasons(path, dconf_keys);
        let has = |reason| reasons.contains(&reason);
        let shared = has(Reason::DesktopService);
        let hidden_in_home = !path.starts_with('/') && paths::is_hidden(path);
        if service::is_own(path) && !self.services.is_empty() {
            let is_state = self.services.iter().any(|own| own.holds_as_state(path));
            if is_state { Role::Document } else { Role::ApplicationState }
        } else if has(Reason::DesktopTrash) {
            Role::SharedDesktop
        } else if dconf_keys || has(Reason::StateDirectory) && !shared || has(Reason::SelectedPath) && hidden_in_home {
            Role::ApplicationState
        } else if has(Reason::NamedInWindowTitle) || has(Reason::SelectedPath) || is_among_the_users(path) {
            Role::Document
        } else if has(Reason::OpenedByApplication) && !shared {
            Role::ApplicationState
        } else if shared {
            Role::SharedDesktop
        } else {
            Role::Unrelated
        }
    }

    /// The paths that are seeded, served and reset: the folders of the documents, and the application's own.
    pub fn owned_paths<'a>(&self, files: impl Iterator<Item = (&'a str, Role)>) -> Vec<String> {
        let place = |(path, role): (&'a str, Role)| {
            let mut selections = self.selected.iter().flatten().map(String::as_str);
            let selection = || selections.find(|folder| paths::is_within(path, folder) && !is_common(folder));
            let folder = match role {
                Role::ApplicationState if path == DCONF_DATABASE => path,
                Role::ApplicationState => self.state_directory(path).or_else(selection).unwrap_or(paths::parent(path)),
                Role::Document => paths::parent(path),
                _ => return None,
            };
            let place = if is_common(folder) { path } else { folder };
            // A name that is not UTF-8 cannot be declared, so its nearest folder that can stands for it.
            let sound = place.find(['\0', '\\']).map_or(place, |at| paths::parent(&place[..at]));
            (!is_common(sound)).then(|| sound.to_owned())
        };
        paths::outermost(files.filter_map(place).chain(self.services.iter().map(Service::folder)))
    }
}

/// A visible file of the home is the user's, whichever program wrote it. Snaps keep their state in a visible folder.
pub fn is_among_the_users(path: &str) -> bool {
    !path.starts_with('/') && !paths::is_hidden(path) && !paths::is_within(path, "snap")
}

/// Folders that hold every application's files, and so are never one's own.
fn is_common(folder: &str) -> bool {
    matches!(folder, "" | ".local") || XDG_FOLDERS.contains(&folder)
}

/// The folder of one application or one maker that holds a hidden file, such as `.config/mozilla`.
pub fn profile_folder(path: &str) -> Option<&str> {
    let mut folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    folders.find(|own| !is_common(own)).filter(|own| own.starts_with('.') && !is_shared_place(path))
}

fn lowercase(names: &[String]) -> Vec<String> {
    names.iter().filter(|name| !name.is_empty()).map(|name| name.to_lowercase()).collect()
}

pub fn is_shared_place(path: &str) -> bool {
    SHARED_PLACES.iter().any(|place| match place.strip_suffix('*') {
        Some(start) => path.starts_with(start),
        None => paths::is_within(path, place),
    })
}

impl Capture {
    /// A walked path as the application spells it: relative to the home if it is there, through the innermost
    /// symlinked state directory or selection that leads to it. Any other path stays absolute.
    pub fn home_spelling(&self, physical: &str) -> String {
        if let Some(path) = physical.strip_prefix('/').filter(|path| service::is_own(path)) {
            return path.to_owned();
        }
        let in_home = |path: &str| {
            [&self.host.physical_home, &self.host.home]
                .iter()
                .find_map(|home| paths::below(path, home))
                .map(str::to_owned)
        };
        let through = |links: &[Spelling]| {
            let leading = links.iter().filter(|link| link.path != link.physical);
            let spelled =
                leading.filter_map(|link| Some((in_home(&link.path)?, paths::below(physical, &link.physical)?)));
            spelled.min_by_key(|(_, rest)| rest.len()).map(|(link, rest)| paths::join(&link, rest))
        };
        let in_state_directory = self.state.state_directories.iter().any(|d| paths::is_within(physical, &d.physical));
        through(if in_state_directory { &self.state.state_directories } else { &self.state.selected_paths })
            .or_else(|| in_home(physical))
            .unwrap_or_else(|| physical.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_directory_matches_in_any_case_or_with_a_version_but_not_as_a_prefix() {
        let gimp = Ownership::of_names(&["gimp".into()]);
        assert_eq!(gimp.state_directory(".config/GIMP/2.10/gimprc"), Some(".config/GIMP"));
        assert_eq!(gimp.state_directory(".gimp-2.8/gimprc"), Some(".gimp-2.8"));
        assert_eq!(gimp.state_directory(".config/GIMPshop/rc"), None);
        for settings in [".config/gimprc", ".config/gimp.org/GIMP.conf"] {
            assert_eq!(gimp.state_directory(settings), Some(settings));
        }
    }

    #[test]
    fn a_title_names_a_file_only_as_a_whole_name() {
        let titled =
            Ownership { titles: vec!["*~/today.txt - Notes".into()], selected: Some(vec![]), ..Default::default() };
        assert_eq!(titled.role(".notes/today.txt", false), Role::Document);
        assert_eq!(titled.role(".notes/day.txt", false), Role::Unrelated);
        assert_eq!(titled.role("Documents/day.txt", false), Role::Document);
        assert_eq!(titled.role(".local/share/Trash/files/today.txt", false), Role::SharedDesktop);
    }

    #[test]
    fn dconf_groups_go_by_whole_names() {
        let mousepad = Ownership::of_names(&["org.xfce.mousepad".into()]);
        assert!(mousepad.owns_dconf_group("org/xfce/mousepad/preferences/view"));
        assert!(!mousepad.owns_dconf_group("org/xfce/mousepadx"));
        assert!(!mousepad.owns_dconf_group("org/gtk/settings/file-chooser"));
    }
}
