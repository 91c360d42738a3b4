//! The shared libraries that a program loads at its start, found in the order in which ld.so looks.

use super::elf::{Image, Kind, MAX_LIBRARIES, Needs};
use crate::host;
use crate::tool::Tools;
use deskcap_core::paths;
use std::collections::{BTreeSet, HashSet};
use std::io::ErrorKind;

const DEFAULT_FOLDERS: [&str; 4] = ["/lib64", "/usr/lib64", "/lib", "/usr/lib"];

/// How a program is started.
pub struct Start<'a> {
    /// With links resolved.
    pub program: &'a str,
    pub working_directory: &'a str,
    /// `LD_LIBRARY_PATH`, if the command sets it.
    pub library_path: Option<&'a str>,
}

#[derive(Default)]
pub struct Loaded {
    /// Without the application's own.
    pub libraries: Vec<String>,
    pub missing: BTreeSet<String>,
    /// Why there may be more.
    pub faults: Vec<String>,
}

struct Link {
    path: String,
    needs: Needs,
    /// The place in the chain of the image that first asked for this one.
    loader: Option<usize>,
}

pub fn walk(tools: &Tools, start: &Start) -> Loaded {
    let mut loaded = Loaded::default();
    let program = match Image::open(start.program) {
        Ok(Some(program)) => program,
        other => {
            let fault = other.err().map_or("is not an ELF program".to_owned(), |e| format!("could not be read: {e}"));
            return Loaded { faults: vec![format!("{} {fault}", start.program)], ..loaded };
        }
    };
    let cache = cache(tools).map_err(|fault| loaded.faults.push(fault)).ok();
    let mut chain = vec![link(start.program, &program, None, &mut loaded.faults)];
    let (mut names, mut files, mut at) = (HashSet::new(), HashSet::new(), 0);
    // Breadth first, and each name once: the first image to ask for a name decides where it is found.
    while let Some(needing) = chain.get(at) {
        for name in needing.needs.libraries.clone() {
            if !names.insert(name.clone()) {
                continue;
            }
            if files.len() + loaded.missing.len() == MAX_LIBRARIES {
                loaded.faults.push(format!("the walk stopped after {MAX_LIBRARIES} libraries"));
                return loaded;
            }
            let mut first = |places| first_fit(places, program.kind(), &mut loaded.faults);
            let private = first(private_places(&name, &chain, at, start));
            let is_own = private.as_ref().is_some_and(|(path, _)| paths::is_within(path, paths::parent(start.program)));
            match private.or_else(|| first(system_places(&name, cache.as_deref().unwrap_or_default()))) {
                Some((path, image)) if files.insert(host::physical(&path)) => {
                    let found = link(&path, &image, Some(at), &mut loaded.faults);
                    names.extend(found.needs.soname.clone());
                    chain.push(found);
                    loaded.libraries.extend((!is_own).then_some(path));
                }
                // Without the cache, a library that was not found may well be there.
                None if cache.is_some() => drop(loaded.missing.insert(name)),
                _ => {}
            }
        }
        at += 1;
    }
    loaded
}

fn link(path: &str, image: &Image, loader: Option<usize>, faults: &mut Vec<String>) -> Link {
    let needs = image.needs().map_err(|error| faults.push(format!("{path} could not be read: {error}")));
    Link { path: path.to_owned(), needs: needs.unwrap_or_default(), loader }
}

fn first_fit(places: Vec<String>, kind: Kind, faults: &mut Vec<String>) -> Option<(String, Image)> {
    places.into_iter().find_map(|path| match Image::open(&path) {
        Ok(image) => image.filter(|image| image.kind() == kind).map(|image| (path, image)),
        Err(error) => {
            if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
                faults.push(format!("{path} could not be read: {error}"));
            }
            None
        }
    })
}

/// Where the image at `at` looks for `name` before the cache.
fn private_places(name: &str, chain: &[Link], at: usize, start: &Start) -> Vec<String> {
    let needing = &chain[at];
    let expand = |path: &str, owner: &Link| {
        let origin = paths::parent(&owner.path);
        host::absolute(&path.replace("${ORIGIN}", origin).replace("$ORIGIN", origin), start.working_directory)
    };
    if name.contains('/') {
        return vec![expand(name, needing)];
    }
    let mut lists = Vec::new();
    if needing.needs.runpath.is_none() {
        let loaders = std::iter::successors(Some(needing), |link| chain.get(link.loader?));
        // An image with a RUNPATH has no RPATH, not even for those below it.
        lists.extend(
            loaders.filter(|link| link.needs.runpath.is_none()).map(|link| (link.needs.rpath.as_deref(), link)),
        );
    }
    lists.extend([(start.library_path, &chain[0]), (needing.needs.runpath.as_deref(), needing)]);
    let mut places = Vec::new();
    for (list, owner) in lists {
        let folders = list.into_iter().filter(|list| !list.is_empty()).flat_map(|list| list.split(':'));
        places.extend(folders.map(|folder| paths::join(&expand(folder, owner), name)));
    }
    places
}

fn system_places(name: &str, cache: &[(String, String)]) -> Vec<String> {
    if name.contains('/') {
        return Vec::new();
    }
    let cached = cache.iter().filter(|(soname, _)| soname == name).map(|(_, path)| path.clone());
    cached.chain(DEFAULT_FOLDERS.map(|folder| paths::join(folder, name))).collect()
}

/// Each soname in the loader's cache, with its path.
fn cache(tools: &Tools) -> Result<Vec<(String, String)>, String> {
    // Debian leaves sbin off a user's PATH.
    let search = format!("{}:/sbin:/usr/sbin", host::search_path());
    let mut programs = search.split(':').filter(|f| f.starts_with('/')).map(|folder| paths::join(folder, "ldconfig"));
    let listing =
        tools.output(&programs.find(|path| host::is_executable(path)).ok_or("ldconfig is not installed")?, &["-p"])?;
    let entry = |line: &str| {
        let (head, path) = line.split_once(" => ")?;
        Some((head.split_whitespace().next()?.to_owned(), path.to_owned()))
    };
    Ok(listing.lines().filter_map(entry).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_walk_finds_what_the_real_loader_does() {
        let (tools, program) = (Tools::default(), "/usr/bin/apt-get");
        let loaded = walk(&tools, &Start { program, working_directory: "/", library_path: None });
        let traced = tools.output("ldd", &[program]).unwrap();
        let expected: BTreeSet<_> =
            traced.split_whitespace().filter(|w| w.starts_with('/')).map(host::physical).collect();
        assert_eq!(loaded.libraries.iter().map(|path| host::physical(path)).collect::<BTreeSet<_>>(), expected);
        assert!(expected.len() > 5 && loaded.missing.is_empty() && loaded.faults.is_empty());
    }
}
