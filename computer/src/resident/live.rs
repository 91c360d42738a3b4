//! What is on the screen and the clipboard. It is only asked for, so nothing changes.

use super::x::X;
use super::{accessibility, windows};
use deskcap_core::episode::Live;
use deskcap_core::error::{Code, Error, Result};

pub fn read(x: &X, bus: &str) -> Result<Live> {
    let tree = accessibility::live(bus)?;
    let (lacks_tree, (widgets, pages)) = (tree.is_none(), tree.unwrap_or_default());
    let windows = windows::list(x)?.into_iter().filter(|own| own.visible).map(|own| own.title).collect();
    Ok(Live { windows, clipboard: x.clipboard()?, widgets, pages, lacks_tree })
}

/// The same of the display that this process was started on.
pub fn live_here() -> Result<Live> {
    let display = std::env::var("DISPLAY")
        .map_err(|_| Error::new(Code::NoDisplay, "DISPLAY is not set", "Run it on the desktop that is graded."))?;
    read(&X::connect(&display)?, &std::env::var("DBUS_SESSION_BUS_ADDRESS").unwrap_or_default())
}
