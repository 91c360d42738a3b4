//! The windows that the window manager lists.

use super::x::{X, lost};
use crate::wire::{Area, Scene, Window};
use deskcap_core::error::Result;
use x11rb::protocol::xproto::{AtomEnum, ConnectionExt as _, MapState};

pub fn list(x: &X) -> Result<Vec<Window>> {
    let ids = x.numbers(x.root, x.atoms._NET_CLIENT_LIST)?;
    if x.window_manager()?.is_none() {
        return Err(lost("its window manager has ended, so the windows are unknown"));
    }
    let all = ids.into_iter().filter_map(|id| describe(x, id).transpose());
    all.filter(|own| !own.as_ref().is_ok_and(Window::is_panel)).collect()
}

pub fn scene(x: &X) -> Result<Scene> {
    let (connection, atoms) = (&x.connection, &x.atoms);
    let stacked = x.numbers(x.root, atoms._NET_CLIENT_LIST_STACKING)?;
    let windows = stacked.into_iter().filter_map(|id| describe(x, id).transpose()).collect::<Result<_>>()?;
    // A menu is a window that the window manager leaves alone.
    let kinds = [
        atoms._NET_WM_WINDOW_TYPE_POPUP_MENU,
        atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        atoms._NET_WM_WINDOW_TYPE_COMBO,
    ];
    let all = connection.query_tree(x.root).map_err(lost)?.reply().map_err(lost)?.children;
    let asked =
        all.iter().map(|id| connection.get_window_attributes(*id)).collect::<Result<Vec<_>, _>>().map_err(lost)?;
    let (mut menus, mut lists) = (Vec::new(), Vec::new());
    for (id, attributes) in all.into_iter().zip(asked) {
        let is_shown = attributes
            .reply_unchecked()
            .map_err(lost)?
            .is_some_and(|own| own.override_redirect && own.map_state == MapState::VIEWABLE);
        let types = if is_shown { x.numbers(id, atoms._NET_WM_WINDOW_TYPE)? } else { Vec::new() };
        if types.iter().any(|own| kinds.contains(own)) {
            let bounds = describe(x, id)?.map(|own| own.bounds);
            menus.extend(bounds);
            lists.extend(bounds.filter(|_| types.contains(&atoms._NET_WM_WINDOW_TYPE_COMBO)));
        }
    }
    Ok(Scene { windows, menus, lists })
}

/// `None` for a window that has vanished since it was listed.
fn describe(x: &X, id: u32) -> Result<Option<Window>> {
    let (connection, atoms) = (&x.connection, &x.atoms);
    let bytes = |name: u32| Ok::<_, deskcap_core::error::Error>(x.property(id, name)?.map(|reply| reply.value));
    let text = |bytes: &[u8]| match std::str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => bytes.iter().copied().map(char::from).collect(),
    };
    let title = match bytes(atoms._NET_WM_NAME)? {
        None => bytes(AtomEnum::WM_NAME.into())?,
        title => title,
    };
    let names = bytes(AtomEnum::WM_CLASS.into())?.unwrap_or_default();
    let mut names = names.split(|byte| *byte == 0).map(text);
    let mut window_type =
        if x.number(id, AtomEnum::WM_TRANSIENT_FOR)?.is_some() { "dialog" } else { "normal" }.to_owned();
    for atom in x.numbers(id, atoms._NET_WM_WINDOW_TYPE)? {
        let named = connection.get_atom_name(atom).map_err(lost)?.reply_unchecked().map_err(lost)?;
        if let Some(name) = named.as_ref().and_then(|reply| reply.name.strip_prefix(b"_NET_WM_WINDOW_TYPE_")) {
            window_type = text(name).to_lowercase();
            break;
        }
    }
    let skips_taskbar = x.numbers(id, atoms._NET_WM_STATE)?.contains(&atoms._NET_WM_STATE_SKIP_TASKBAR);
    let focused = x.number(x.root, atoms._NET_ACTIVE_WINDOW)? == Some(id);
    let attributes = connection.get_window_attributes(id).map_err(lost)?.reply_unchecked().map_err(lost)?;
    let size = connection.get_geometry(id).map_err(lost)?.reply_unchecked().map_err(lost)?;
    let corner = connection.translate_coordinates(id, x.root, 0, 0).map_err(lost)?.reply_unchecked().map_err(lost)?;
    let (Some(attributes), Some(size), Some(corner)) = (attributes, size, corner) else { return Ok(None) };
    Ok(Some(Window {
        id,
        title: text(&title.unwrap_or_default()),
        instance: names.next().unwrap_or_default(),
        class: names.next().unwrap_or_default(),
        main: window_type == "normal" && !skips_taskbar,
        window_type,
        focused,
        visible: attributes.map_state == MapState::VIEWABLE,
        bounds: Area {
            x: corner.dst_x.into(),
            y: corner.dst_y.into(),
            width: size.width.into(),
            height: size.height.into(),
        },
    }))
}
