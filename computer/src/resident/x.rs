//! A connection to the computer's X server, and how to know that another client has caught up with it.

use super::proceed;
use deskcap_core::error::{Code, Error, Result};
use rustix::event::{PollFd, PollFlags, Timespec};
use std::cell::Cell;
use std::time::{Duration, Instant};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xkb::ConnectionExt as _;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, CreateWindowAux, EventMask,
    GetPropertyReply, Window, WindowClass,
};
use x11rb::protocol::xtest::ConnectionExt as _;
use x11rb::rust_connection::RustConnection;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        CLIPBOARD,
        UTF8_STRING,
        WM_PROTOCOLS,
        _NET_ACTIVE_WINDOW,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_REQUEST_FRAME_EXTENTS,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_NAME,
        _NET_WM_PING,
        _NET_WM_STATE,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_COMBO,
        _NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        _NET_WM_WINDOW_TYPE_POPUP_MENU,
    }
}

/// Any failure of X, for `?` to carry until it becomes an [`Error`].
pub fn lost(error: impl std::fmt::Display) -> Error {
    Error::new(Code::DeviceUnavailable, format!("the computer's display failed: {error}"), "Reset the computer.")
}

pub struct X {
    pub connection: RustConnection,
    pub root: Window,
    pub size: (u16, u16),
    pub atoms: Atoms,
    /// Never shown. The window manager's answers arrive as properties of it.
    own_window: Window,
    pings: Cell<u32>,
}

impl X {
    pub fn connect(display: &str) -> Result<Self> {
        let (connection, number) = RustConnection::connect(Some(display)).map_err(lost)?;
        let screen = &connection.setup().roots[number];
        let (root, size) = (screen.root, (screen.width_in_pixels, screen.height_in_pixels));
        let atoms = Atoms::new(&connection).map_err(lost)?.reply().map_err(lost)?;
        connection.xkb_use_extension(1, 0).map_err(lost)?;
        let own_window = connection.generate_id().map_err(lost)?;
        let events = CreateWindowAux::new().event_mask(EventMask::PROPERTY_CHANGE);
        connection
            .create_window(0, own_window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_OUTPUT, 0, &events)
            .map_err(lost)?;
        Ok(Self { connection, root, size, atoms, own_window, pings: Cell::new(1) })
    }

    /// `None` if the window is gone, or has no such property.
    pub fn property(&self, window: Window, name: impl Into<Atom>) -> Result<Option<GetPropertyReply>> {
        let asked = self.connection.get_property(false, window, name, AtomEnum::ANY, 0, 1 << 14).map_err(lost)?;
        Ok(asked.reply_unchecked().map_err(lost)?.filter(|reply| reply.type_ != x11rb::NONE))
    }

    pub fn numbers(&self, window: Window, name: impl Into<Atom>) -> Result<Vec<u32>> {
        Ok(self.property(window, name)?.and_then(|reply| Some(reply.value32()?.collect())).unwrap_or_default())
    }

    pub fn number(&self, window: Window, name: impl Into<Atom>) -> Result<Option<u32>> {
        Ok(self.numbers(window, name)?.first().copied().filter(|number| *number != 0))
    }

    /// The window manager's own window, if it is alive. What it wrote on the root outlives it, and that does not.
    pub fn window_manager(&self) -> Result<Option<Window>> {
        let Some(own) = self.number(self.root, self.atoms._NET_SUPPORTING_WM_CHECK)? else { return Ok(None) };
        self.number(own, self.atoms._NET_SUPPORTING_WM_CHECK)
    }

    /// One event through XTEST, which applications cannot tell from a real device's.
    pub fn fake(&self, kind: u8, detail: u8, [x, y]: [u16; 2]) -> Result<()> {
        self.connection.xtest_fake_input(kind, detail, 0, self.root, x as i16, y as i16, 0).map(drop).map_err(lost)
    }

    /// The window with the keyboard. The answer also shows that the server has done all that was sent.
    pub fn focus(&self) -> Result<Window> {
        Ok(self.connection.get_input_focus().map_err(lost)?.reply().map_err(lost)?.focus)
    }

    /// Waits until the window manager has handled the events so far. It holds back each button press until it has
    /// moved the focus, so without this a key could overtake the click before it.
    pub fn catch_up_window_manager(&self) -> Result<bool> {
        self.forget_events()?;
        let message = ClientMessageEvent::new(32, self.own_window, self.atoms._NET_REQUEST_FRAME_EXTENTS, [0; 5]);
        self.connection.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, message).map_err(lost)?;
        self.await_event(Duration::from_secs(2), |event| matches!(event, Event::PropertyNotify(_)))
    }

    /// Whether the active application handled the events so far within `limit`; `None` if it cannot be asked.
    pub fn catch_up_application(&self, limit: Duration) -> Result<Option<bool>> {
        let (atoms, started) = (&self.atoms, Instant::now());
        let Some(window) = self.number(self.root, atoms._NET_ACTIVE_WINDOW)? else { return Ok(None) };
        let answers_pings = || Ok::<_, Error>(self.numbers(window, atoms.WM_PROTOCOLS)?.contains(&atoms._NET_WM_PING));
        if !answers_pings()? {
            return Ok(None);
        }
        let listen = |mask| {
            let events = ChangeWindowAttributesAux::new().event_mask(mask);
            self.connection.change_window_attributes(self.root, &events).map(drop).map_err(lost)
        };
        self.forget_events()?;
        // GTK answers to those who listen for the first, and Qt for the second.
        listen(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY)?;
        // The fourth word tells this ping's answer from a late one.
        let serial = self.pings.replace(self.pings.get().wrapping_add(1));
        let words = [atoms._NET_WM_PING, x11rb::CURRENT_TIME, window, serial, 0];
        let ping = ClientMessageEvent::new(32, window, atoms.WM_PROTOCOLS, words);
        self.connection.send_event(false, window, EventMask::NO_EVENT, ping).map_err(lost)?;
        let is_answer =
            |event: &Event| matches!(event, Event::ClientMessage(pong) if pong.data.as_data32()[3] == serial);
        let answered = loop {
            if self.await_event(Duration::from_millis(100), is_answer)? {
                break Some(true);
            }
            // A key may have closed the window.
            if !answers_pings()? || self.number(self.root, atoms._NET_ACTIVE_WINDOW)? != Some(window) {
                break None;
            }
            if started.elapsed() >= limit {
                break Some(false);
            }
        };
        listen(EventMask::NO_EVENT)?;
        Ok(answered)
    }

    pub fn cursor(&self) -> Result<[i16; 2]> {
        let pointer = self.connection.query_pointer(self.root).map_err(lost)?.reply().map_err(lost)?;
        Ok([pointer.root_x, pointer.root_y])
    }

    /// Raises a window and gives it the keyboard, as a panel would.
    pub fn activate(&self, window: Window) -> Result<()> {
        let message = ClientMessageEvent::new(32, window, self.atoms._NET_ACTIVE_WINDOW, [2, 0, 0, 0, 0]);
        self.connection.send_event(false, self.root, EventMask::SUBSTRUCTURE_REDIRECT, message).map_err(lost)?;
        self.catch_up_window_manager().map(drop)
    }

    /// Its first 64 KiB, if it holds text that its owner hands over in one piece.
    pub fn clipboard(&self) -> Result<Option<String>> {
        let Atoms { CLIPBOARD, UTF8_STRING, .. } = self.atoms;
        self.connection.delete_property(self.own_window, CLIPBOARD).map_err(lost)?;
        self.connection
            .convert_selection(self.own_window, CLIPBOARD, UTF8_STRING, CLIPBOARD, x11rb::CURRENT_TIME)
            .map_err(lost)?;
        self.await_event(Duration::from_secs(10), |event| matches!(event, Event::SelectionNotify(_)))?;
        let text = self.property(self.own_window, CLIPBOARD)?.filter(|own| own.type_ == UTF8_STRING);
        Ok(text.map(|own| String::from_utf8_lossy(&own.value).into_owned()))
    }

    fn forget_events(&self) -> Result<()> {
        while self.connection.poll_for_event().map_err(lost)?.is_some() {}
        Ok(())
    }

    pub fn await_event(&self, limit: Duration, is_wanted: impl Fn(&Event) -> bool) -> Result<bool> {
        let deadline = Instant::now() + limit;
        self.connection.flush().map_err(lost)?;
        loop {
            while let Some(event) = self.connection.poll_for_event().map_err(lost)? {
                if is_wanted(&event) {
                    return Ok(true);
                }
            }
            proceed()?;
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { return Ok(false) };
            let mut readable = [PollFd::new(self.connection.stream(), PollFlags::IN)];
            // The loop looks at the connection and the deadline again, however the wait ended.
            let _ = rustix::event::poll(&mut readable, Timespec::try_from(left).ok().as_ref());
        }
    }
}
