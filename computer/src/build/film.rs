//! A recording of the screen: each change is kept as a PNG, and ffmpeg joins them at the end.

use crate::wire::Watch;
use crate::{Call, Machine};
use deskcap_core::error::{Error, Result};
use parking_lot::Mutex;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

const INTERVAL_MS: u64 = 200;
const MAX_BYTES: usize = 1 << 30;
/// An agent may think for minutes, and nobody wants to watch that.
const LONGEST_STILL: Duration = Duration::from_secs(2);
const ENCODE_LIMIT: Duration = Duration::from_secs(600);

pub(super) struct Film {
    folder: tempfile::TempDir,
    reel: Arc<Mutex<Reel>>,
}

#[derive(Default)]
struct Reel {
    /// When each picture was taken. Its file is named by its place here.
    times: Vec<Instant>,
    bytes: usize,
    is_cut: bool,
}

impl Film {
    pub fn start(machine: &mut Machine) -> Result<Self> {
        let folder = tempfile::tempdir().map_err(|error| Error::io("make a folder for the recording", error))?;
        let (path, reel) = (folder.path().to_owned(), Arc::<Mutex<Reel>>::default());
        let shared = reel.clone();
        machine.watch(Watch { interval_ms: INTERVAL_MS, whole: true }, move |_, png| {
            let mut reel = shared.lock();
            reel.bytes += png.len();
            reel.is_cut = reel.is_cut
                || reel.bytes > MAX_BYTES
                || fs::write(path.join(format!("{}.png", reel.times.len())), png).is_err();
            if !reel.is_cut {
                reel.times.push(Instant::now());
            }
        })?;
        Ok(Self { folder, reel })
    }

    pub fn is_cut(&self) -> bool {
        self.reel.lock().is_cut
    }

    /// Writes an MP4, or says why there is none.
    pub fn encode(&self, file: &Path, call: &Call) -> Result<(), String> {
        let (times, mut list) = (self.reel.lock().times.clone(), String::new());
        for (number, time) in times.iter().enumerate() {
            let length = times.get(number + 1).map_or(LONGEST_STILL, |next| (*next - *time).min(LONGEST_STILL));
            let _ = writeln!(list, "file {number}.png\nduration {:.3}", length.as_secs_f64());
        }
        // The last duration counts only if a picture follows it.
        let _ = writeln!(list, "file {}.png", times.len().saturating_sub(1));
        let at = |name: &str| self.folder.path().join(name);
        let log = fs::write(at("list"), list)
            .and_then(|()| fs::File::create(at("log")))
            .map_err(|error| error.to_string())?;
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args("-v error -y -f concat -i list -vf fps=5,pad=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p".split(' '));
        ffmpeg.args("-preset veryfast -movflags +faststart film.mp4".split(' ')).current_dir(self.folder.path());
        let spawned = ffmpeg.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn();
        let mut child = spawned.map_err(|error| format!("ffmpeg could not be started ({error})"))?;
        let deadline = Instant::now() + ENCODE_LIMIT;
        while child.try_wait().is_ok_and(|status| status.is_none()) {
            if Instant::now() >= deadline || call.sleep(Duration::from_millis(20)).is_err() {
                let _ = child.kill();
            }
        }
        if !child.wait().is_ok_and(|status| status.success()) {
            return Err(format!(
                "ffmpeg did not finish ({})",
                fs::read_to_string(at("log")).unwrap_or_default().trim()
            ));
        }
        fs::copy(at("film.mp4"), file).map(drop).map_err(|error| format!("it could not be written ({error})"))
    }
}
