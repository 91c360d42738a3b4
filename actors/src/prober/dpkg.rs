//! What dpkg knows: the owner of a file, and the installed version of a package.

use crate::host;
use crate::tool::Tools;
use deskcap_core::capture::DebPackage;
use deskcap_core::paths;

/// For each path, the package that owns it or else the file that it links to. A multi-arch one is `name:architecture`.
pub fn owners(tools: &Tools, paths: &[String]) -> Result<Vec<Option<String>>, String> {
    if paths.is_empty() {
        return Ok(Vec::new());
    }
    let spellings: Vec<Vec<String>> = paths.iter().map(|path| spellings(path)).collect();
    let patterns: Vec<String> = spellings.iter().flatten().map(|path| literal_pattern(path)).collect();
    let arguments: Vec<&str> = ["-S"].into_iter().chain(patterns.iter().map(String::as_str)).collect();
    // Status 1 only says that some spelling has no owner.
    let listing = tools.output_with_status("dpkg-query", &arguments, &[0, 1])?;
    Ok(spellings.iter().map(|all| all.iter().find_map(|path| owner_in(&listing, path)).map(str::to_owned)).collect())
}

/// dpkg knows a file only as its package spelled it, and `/bin` may be `/usr/bin`.
fn spellings(path: &str) -> Vec<String> {
    let in_real_folder = |path: &str| paths::join(&host::physical(paths::parent(path)), paths::file_name(path));
    let mut all = vec![path.to_owned()];
    for real in [in_real_folder(path), host::physical(path)] {
        let unmerged =
            real.strip_prefix("/usr").filter(|short| short.starts_with('/') && in_real_folder(short) == real);
        for spelling in [real.as_str()].into_iter().chain(unmerged) {
            if spelling.starts_with('/') && !all.iter().any(|known| known == spelling) {
                all.push(spelling.to_owned());
            }
        }
    }
    all
}

fn literal_pattern(path: &str) -> String {
    path.chars().flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn owner_in<'a>(listing: &'a str, path: &str) -> Option<&'a str> {
    let about_path = || listing.lines().filter_map(|line| line.strip_suffix(path)?.strip_suffix(": "));
    let owners =
        about_path().find(|head| !head.starts_with("diversion by ") && !head.starts_with("local diversion "))?;
    // Of two packages that ship one path, the one that diverted the other's file has the place.
    let diverter = about_path().find_map(|head| head.strip_prefix("diversion by ")?.strip_suffix(" from"));
    owners.split(", ").find(|owner| Some(bare_name(owner)) == diverter).or(owners.split(", ").next())
}

pub fn bare_name(package: &str) -> &str {
    package.split(':').next().unwrap_or(package)
}

pub fn installed(tools: &Tools, package: &str) -> Result<DebPackage, String> {
    let answer = tools.output("dpkg-query", &["-W", "-f", "${Package} ${Version} ${Architecture}\n", "--", package])?;
    let mut fields = answer.split_whitespace().map(str::to_owned);
    match (fields.next(), fields.next(), fields.next()) {
        (Some(name), Some(version), Some(architecture)) => {
            Ok(DebPackage { name, version, architecture, ..DebPackage::default() })
        }
        _ => Err(format!("dpkg-query gave no version for {package}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diversion_is_no_owner_but_decides_between_two() {
        let listing = "diversion by b from: /x\ndiversion by b to: /x.real\na, b:amd64: /x\nlocal diversion from: /y\n";
        assert_eq!(owner_in(listing, "/x"), Some("b:amd64"));
        assert_eq!((owner_in(listing, "/x.real"), owner_in(listing, "/y")), (None, None));
    }
}
