//! A small X client for the awkward cases of the end-to-end tests. Its argument is a list of steps.

use rustix::mm::{MapFlags, ProtFlags, mmap};
use std::time::Duration;
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, PropMode, WindowClass};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

fn main() {
    let (x, _) = RustConnection::connect(None).unwrap();
    let (mut window, mut page) = (0, &mut [][..]);
    for step in std::env::args().nth(1).unwrap().split("; ") {
        match step.split(' ').collect::<Vec<_>>()[..] {
            ["open", class, kind] => {
                window = show(&x, class, kind);
                while !matches!(x.wait_for_event().unwrap(), Event::MapNotify(mapped) if mapped.window == window) {}
            }
            ["close"] => x.destroy_window(window).unwrap().check().unwrap(),
            ["title", title] => set_title(&x, window, title),
            ["flash-titles", count] => (0..count.parse().unwrap()).for_each(|n: u32| {
                set_title(&x, window, &format!("flash-{n}"));
                std::thread::sleep(Duration::from_millis(50));
            }),
            // Each lives a little longer than the last, so that some vanish at every stage of being looked at.
            ["flash-windows", class] => (0..200).for_each(|n| {
                let brief = show(&x, class, "NORMAL");
                std::thread::sleep(Duration::from_micros(n * 25));
                x.destroy_window(brief).unwrap().check().unwrap();
            }),
            ["map", path] => page = map(path),
            ["poke", byte] => page[0] = byte.as_bytes()[0],
            ["touch", path] => std::fs::write(path, "").unwrap(),
            ["await", path] => {
                while !std::fs::exists(path).unwrap() {
                    // Fails once the desktop has gone, so that no client outlives its test.
                    x.sync().unwrap();
                    std::thread::sleep(Duration::from_millis(10));
                }
            }
            ["stay"] => while x.wait_for_event().is_ok() {},
            _ => panic!("no such step: {step}"),
        }
    }
}

/// The window has no `_NET_WM_PID`, so its owner must be asked of the server.
fn show(x: &RustConnection, class: &str, kind: &str) -> u32 {
    let atom = |name: &str| x.intern_atom(false, name.as_bytes()).unwrap().reply().unwrap().atom;
    let (window, root) = (x.generate_id().unwrap(), x.setup().roots[0].root);
    let events = CreateWindowAux::new().event_mask(EventMask::STRUCTURE_NOTIFY);
    x.create_window(0, window, root, 0, 0, 200, 100, 0, WindowClass::INPUT_OUTPUT, 0, &events).unwrap();
    let pair = format!("{class}\0{class}\0");
    x.change_property8(PropMode::REPLACE, window, AtomEnum::WM_CLASS, AtomEnum::STRING, pair.as_bytes()).unwrap();
    let kinds = [atom(&format!("_NET_WM_WINDOW_TYPE_{kind}"))];
    x.change_property32(PropMode::REPLACE, window, atom("_NET_WM_WINDOW_TYPE"), AtomEnum::ATOM, &kinds).unwrap();
    set_title(x, window, class);
    x.map_window(window).unwrap().check().unwrap();
    window
}

fn set_title(x: &RustConnection, window: u32, title: &str) {
    let change = x.change_property8(PropMode::REPLACE, window, AtomEnum::WM_NAME, AtomEnum::STRING, title.as_bytes());
    change.unwrap().check().unwrap();
}

#[allow(unsafe_code)]
fn map(path: &str) -> &'static mut [u8] {
    let file = std::fs::File::options().read(true).write(true).open(path).unwrap();
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: a new mapping of a file's first byte, which is never unmapped and which nobody else writes.
    unsafe {
        let start = mmap(std::ptr::null_mut(), 1, access, MapFlags::SHARED, file, 0).unwrap();
        std::slice::from_raw_parts_mut(start.cast(), 1)
    }
}
