//! The settings of the system that let a browser start with no first-run page and no call home.

/// What the name of the browser's program or package holds, the file's place, and its content.
const SETTINGS: [(&str, &str, &str); 2] = [
    ("firefox", "/etc/firefox/policies/policies.json", include_str!("../../templates/system/firefox.json")),
    ("chromium", "/etc/chromium.d/deskcap", include_str!("../../templates/system/chromium-flags")),
];

/// Each file's place and content, for a desktop with programs or packages of these names.
pub fn system_files(names: &[impl AsRef<str>]) -> Vec<(&'static str, &'static str)> {
    let is_there =
        |browser: &str| names.iter().any(|name| deskcap_core::paths::file_name(name.as_ref()).contains(browser));
    SETTINGS.into_iter().filter(|own| is_there(own.0)).map(|(_, path, content)| (path, content)).collect()
}
