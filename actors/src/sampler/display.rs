//! The questions that a capture asks an X server. A window can vanish before any of them, so each may have no answer.

use crate::host;
use deskcap_core::capture::{Window, WindowClass};
use deskcap_core::error::{Code, Error, Result};
use x11rb::connection::Connection;
use x11rb::protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _};
use x11rb::protocol::xproto::{AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, GetPropertyReply};
use x11rb::rust_connection::RustConnection;

/// In units of four bytes.
const TEXT_LENGTH: u32 = 512;
const LIST_LENGTH: u32 = 1 << 16;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        _NET_CLIENT_LIST,
        _NET_SUPPORTED,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_PID,
        _NET_WM_STATE,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_WINDOW_TYPE,
    }
}

pub struct Display {
    pub connection: RustConnection,
    pub root: u32,
    pub atoms: Atoms,
}

pub fn no_display(cause: String) -> Error {
    let next_step = "Run this in an X11 session, or start Xvfb and a window manager and set DISPLAY to it.";
    Error::new(Code::NoDisplay, cause, next_step)
}

pub fn list_unreadable(cause: &str) -> Error {
    let next_step = "Check that the X server and its window manager are running, then try again.";
    Error::new(Code::WindowListUnreadable, format!("the list of windows cannot be read: {cause}"), next_step)
}

impl Display {
    pub fn connect() -> Result<Self> {
        let name = host::variable("DISPLAY").ok_or_else(|| no_display("DISPLAY is not set".into()))?;
        let failed = |error: &dyn std::fmt::Display| no_display(format!("could not open the display {name}: {error}"));
        let (connection, screen) = RustConnection::connect(Some(&name)).map_err(|error| failed(&error))?;
        let root = connection.setup().roots.get(screen).ok_or_else(|| failed(&"it has no such screen"))?.root;
        let atoms = Atoms::new(&connection).map_err(|error| failed(&error))?.reply().map_err(|error| failed(&error))?;
        Ok(Self { connection, root, atoms })
    }

    /// Asks for `events` of `window`, and says whether it still exists.
    pub fn subscribe(&self, window: u32, events: EventMask) -> bool {
        let change = ChangeWindowAttributesAux::new().event_mask(events);
        self.connection.change_window_attributes(window, &change).is_ok_and(|request| request.check().is_ok())
    }

    /// A property that is not set is an answer, of format 0.
    fn property(&self, window: u32, name: impl Into<u32>, length: u32) -> Option<GetPropertyReply> {
        self.connection.get_property(false, window, name.into(), AtomEnum::ANY, 0, length).ok()?.reply().ok()
    }

    fn numbers(&self, window: u32, name: impl Into<u32>) -> Option<Vec<u32>> {
        Some(self.property(window, name, LIST_LENGTH)?.value32().into_iter().flatten().collect())
    }

    fn text(&self, window: u32, name: impl Into<u32>) -> Option<String> {
        let reply = self.property(window, name, TEXT_LENGTH)?;
        // STRING means Latin-1, but many programs put UTF-8 in it.
        Some(match String::from_utf8(reply.value) {
            Ok(text) => text,
            Err(raw) if reply.type_ == u32::from(AtomEnum::STRING) => {
                raw.as_bytes().iter().map(|b| char::from(*b)).collect()
            }
            Err(raw) => String::from_utf8_lossy(raw.as_bytes()).into_owned(),
        })
    }

    /// The window by which the window manager shows that it is alive. Its other properties outlive it.
    pub fn manager(&self) -> Option<u32> {
        let named_by = |window| self.numbers(window, self.atoms._NET_SUPPORTING_WM_CHECK)?.first().copied();
        named_by(self.root).filter(|window| named_by(*window) == Some(*window))
    }

    pub fn clients(&self) -> Result<Vec<u32>> {
        let lost = || list_unreadable("the X server closed the connection");
        let supported = self.numbers(self.root, self.atoms._NET_SUPPORTED).ok_or_else(lost)?;
        if !supported.contains(&self.atoms._NET_CLIENT_LIST) {
            return Err(Error::new(
                Code::NoWindowManager,
                "no window manager on this display lists its windows (EWMH _NET_CLIENT_LIST)",
                "Start one that does, such as Openbox or xfwm4: `openbox &`.",
            ));
        }
        self.manager().ok_or_else(|| list_unreadable("the window manager has gone, and its list is stale"))?;
        let list = self.property(self.root, self.atoms._NET_CLIENT_LIST, LIST_LENGTH).ok_or_else(lost)?;
        match list.value32() {
            Some(windows) => Ok(windows.collect()),
            // xfwm4 unsets the list while no window is open.
            None if list.format == 0 => Ok(Vec::new()),
            None => Err(list_unreadable("_NET_CLIENT_LIST does not hold windows")),
        }
    }

    pub fn title(&self, window: u32) -> Option<String> {
        let names = [self.atoms._NET_WM_NAME, AtomEnum::WM_NAME.into()];
        names.into_iter().find_map(|name| self.text(window, name).filter(|title| !title.is_empty()))
    }

    /// Whether a change of `property` can alter what [`Self::describe`] finds.
    pub fn describes(&self, property: u32) -> bool {
        let Atoms { _NET_WM_PID: pid, _NET_WM_STATE: state, _NET_WM_WINDOW_TYPE: kind, .. } = self.atoms;
        [pid, state, kind, AtomEnum::WM_CLASS.into(), AtomEnum::WM_TRANSIENT_FOR.into()].contains(&property)
    }

    /// Brings all but the titles of `window` up to date, or nothing if it has gone.
    pub fn describe(&self, window: &mut Window) -> Option<()> {
        let id = window.id;
        let class = self.text(id, AtomEnum::WM_CLASS)?;
        let claimed = self.numbers(id, self.atoms._NET_WM_PID)?.first().copied();
        let pid = claimed.or_else(|| self.connected_pid(id)).and_then(|pid| i32::try_from(pid).ok());
        let kinds = self.numbers(id, self.atoms._NET_WM_WINDOW_TYPE)?;
        let kind = kinds.into_iter().take(8).find_map(|kind| self.type_name(kind));
        let is_transient = !self.numbers(id, AtomEnum::WM_TRANSIENT_FOR)?.is_empty();
        let states = self.property(id, self.atoms._NET_WM_STATE, LIST_LENGTH)?;

        let mut names = class.split('\0').map(str::to_owned);
        window.class =
            WindowClass { instance: names.next().unwrap_or_default(), class: names.next().unwrap_or_default() };
        window.pid = pid.filter(|pid| *pid > 0);
        window.window_type = kind.unwrap_or_else(|| if is_transient { "dialog" } else { "normal" }.to_owned());
        // The window manager removes the property from a window that is closing.
        if let Some(mut states) = states.value32() {
            window.skips_taskbar = states.any(|state| state == self.atoms._NET_WM_STATE_SKIP_TASKBAR);
        }
        Some(())
    }

    fn type_name(&self, kind: u32) -> Option<String> {
        let name = self.connection.get_atom_name(kind).ok()?.reply().ok()?.name;
        Some(String::from_utf8_lossy(name.strip_prefix(b"_NET_WM_WINDOW_TYPE_")?).to_lowercase())
    }

    /// The process at the other end of the connection that made `window`.
    fn connected_pid(&self, window: u32) -> Option<u32> {
        let wanted = [ClientIdSpec { client: window, mask: ClientIdMask::LOCAL_CLIENT_PID }];
        self.connection.res_query_client_ids(&wanted).ok()?.reply().ok()?.ids.first()?.value.first().copied()
    }
}
