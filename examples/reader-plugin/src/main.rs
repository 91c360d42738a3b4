//! deskcap with one more format: M3U playlists.

use deskcap::{Claim, Descriptor, Driver, Reader, Source, Value, ViewError};

struct Playlist;
deskcap::register_reader!(Playlist);

impl Reader for Playlist {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("m3u", "Playlists: each track's title and location")
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.text.is_some_and(|text| text.starts_with("#EXTM3U")) { Claim::Likely } else { Claim::No }
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let (mut tracks, mut title) = (Vec::new(), None);
        for line in source.require_text()?.lines().map(str::trim) {
            if let Some(about) = line.strip_prefix("#EXTINF:") {
                title = about.split_once(',').map(|(_seconds, title)| title);
            } else if !line.is_empty() && !line.starts_with('#') {
                // A track takes far more memory than a short line, so it is counted against the file's budget.
                driver.charge(200 + line.len())?;
                tracks.push(Value::object([("title", title.take().into()), ("location", line.into())]));
            }
        }
        match title {
            Some(title) => Err(ViewError::damaged(format!("the playlist ends before the location of {title}"))),
            None => Ok(Value::object([("tracks", Value::array(tracks))])),
        }
    }
}

fn main() -> std::process::ExitCode {
    deskcap::main()
}
