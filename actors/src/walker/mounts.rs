//! What inotify cannot report: changes made by another machine, and mounts.

use super::tree::below;
use std::io;

/// The `statfs` types on which every change passes through this kernel: ext2 to ext4, Btrfs, XFS, ZFS, F2FS, bcachefs,
/// JFS, ReiserFS, NILFS, tmpfs, ramfs, OverlayFS and eCryptfs.
const LOCAL_FILE_SYSTEMS: [u32; 13] = [
    0xef53, 0x9123683e, 0x58465342, 0x2fc12fc1, 0xf2f52010, 0xca451a4e, 0x3153464a, 0x52654973, 0x3434, 0x01021994,
    0x858458f6, 0x794c7630, 0xf15f,
];

pub fn is_local(path: &[u8]) -> bool {
    rustix::fs::statfs(path).is_ok_and(|facts| LOCAL_FILE_SYSTEMS.contains(&(facts.f_type as u32)))
}

/// The kernel's lines for the mounts at, above and below `root`.
pub fn around(root: &[u8]) -> io::Result<Vec<Vec<u8>>> {
    let escape = |byte: &u8| if b" \t\n\\".contains(byte) { format!("\\{byte:03o}").into_bytes() } else { vec![*byte] };
    let root: Vec<u8> = root.iter().flat_map(escape).collect();
    let is_related = |place: &[u8]| below(place, &root).or(below(&root, place)).is_some();
    let table = std::fs::read("/proc/self/mountinfo")?;
    let lines = table.split(|byte| *byte == b'\n');
    Ok(lines.filter(|line| line.split(|byte| *byte == b' ').nth(4).is_some_and(is_related)).map(Vec::from).collect())
}
