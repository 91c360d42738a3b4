//! The environment's name.

use deskcap_core::capture::Application;
use deskcap_core::error::{Code, Error, Result};
use deskcap_core::paths::file_name;
use deskcap_core::text::{is_portable_name, slug};

pub fn environment_name(application: &Application, chosen: Option<&str>) -> Result<String> {
    let is_usable = |name: &str| is_portable_name(name) && name.starts_with(|c: char| c.is_ascii_lowercase());
    if let Some(name) = chosen {
        let next_step = "Use up to 64 lowercase letters, digits and single hyphens, starting with a letter.";
        let refusal = || Error::new(Code::InvalidName, format!("{name:?} cannot name an environment"), next_step);
        return is_usable(name).then(|| name.to_owned()).ok_or_else(refusal);
    }
    let id = application.desktop_entry.as_ref().map_or(file_name(&application.executable.path), |entry| &entry.id);
    let last_part =
        id.rsplit('.').next().filter(|last| id.matches('.').count() >= 2 && last.starts_with(char::is_alphabetic));
    let is_version = |tail: &str| tail.chars().all(|c| c.is_ascii_digit() || c == '.');
    let unversioned = id.rsplit_once(['-', '_']).filter(|(_, tail)| is_version(tail)).map_or(id, |(stem, _)| stem);
    let name = slug(last_part.unwrap_or(unversioned), 56);
    Ok(if is_usable(&name) { name } else { slug(&format!("app-{name}"), 64) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use deskcap_core::capture::DesktopEntry;

    #[test]
    fn a_name_comes_from_the_entry() {
        for (id, name) in
            [("org.xfce.mousepad", "mousepad"), ("glabels-3.0", "glabels"), ("2048", "app-2048"), ("日本", "app")]
        {
            let entry = DesktopEntry { id: id.into(), ..Default::default() };
            assert_eq!(
                environment_name(&Application { desktop_entry: Some(entry), ..Default::default() }, None).unwrap(),
                name
            );
        }
    }
}
