//! The label that names the process to which a container belongs.

use deskcap_core::error::{Error, Result};
use procfs::process::Process;
use procfs::{ProcError, ProcResult};

pub const LABEL: &str = "deskcap.owner";

/// Where a pid has its meaning: this boot of this machine, and this pid namespace.
fn place() -> ProcResult<String> {
    let namespace = std::fs::read_link("/proc/self/ns/pid")?;
    let number: String = namespace.to_string_lossy().chars().filter(char::is_ascii_digit).collect();
    Ok(format!("{}.{number}", procfs::sys::kernel::random::boot_id()?.trim()))
}

/// With its start time, since a reused pid is another process. A zombie has no name.
fn name(pid: i32) -> ProcResult<Option<String>> {
    let stat = Process::new(pid)?.stat()?;
    Ok(Some(format!("{}/{pid}/{}", place()?, stat.starttime)).filter(|_| stat.state != 'Z'))
}

pub fn this_process() -> Result<String> {
    let own = name(rustix::process::getpid().as_raw_pid());
    own.map(Option::unwrap_or_default).map_err(|error| Error::io("read /proc", std::io::Error::other(error)))
}

/// An owner on another machine or in another namespace cannot be seen from here, and is taken to live.
pub fn has_died(owner: &str) -> bool {
    let [own_place, pid, _] = owner.split('/').collect::<Vec<_>>()[..] else { return false };
    let Some(pid) = pid.parse().ok().filter(|_| place().is_ok_and(|here| here == own_place)) else { return false };
    match name(pid) {
        Ok(now) => now.as_deref() != Some(owner),
        // /proc can hide the processes of other users, which a signal still finds.
        Err(ProcError::NotFound(_)) => rustix::process::Pid::from_raw(pid)
            .is_some_and(|pid| rustix::process::test_kill_process(pid) == Err(rustix::io::Errno::SRCH)),
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_owner_that_is_seen_to_be_gone_has_died() {
        let own = this_process().unwrap();
        assert!(!has_died(&own) && !has_died(&format!("elsewhere{own}0")) && !has_died("nonsense"));
        assert!(has_died(&format!("{own}0")), "its pid has gone to another process");
        assert!(has_died(&format!("{}/{}/1", place().unwrap(), i32::MAX)));
    }
}
