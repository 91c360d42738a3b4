//! A picture of the application's own window at a checkpoint. It is kept beside the record, and no export reads it.

use deskcap_core::capture::Window;
use std::fs;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat, ImageOrder, MapState, WindowClass};
use x11rb::rust_connection::RustConnection;

const FOLDER: &str = "screenshots";
const COVERED: [u8; 3] = [0x99; 3];

type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Left, top, right and bottom, on the screen.
type Bounds = [i32; 4];

/// The picture of the checkpoint at this position, from the capture's folder.
pub fn file(checkpoint: usize) -> String {
    format!("{FOLDER}/{checkpoint}.png")
}

/// Keeps a picture of the application's topmost main window, if it shows one.
pub(crate) fn keep(folder: &Path, checkpoint: usize, windows: &[Window]) -> Outcome<()> {
    let (x, screen) = RustConnection::connect(None)?;
    let root = x.setup().roots.get(screen).ok_or("the display has no such screen")?.root;
    let stack = x.query_tree(root)?.reply()?.children;
    let placed = |window: &Window| {
        let (bounds, frame) = (shown_bounds(&x, root, window.id)?, frame(&x, root, window.id)?);
        Some((window.is_main(), stack.iter().position(|other| *other == frame)?, window.id, bounds))
    };
    let own: Vec<_> = windows.iter().filter(|window| window.belongs_to_application).filter_map(placed).collect();
    let Some(&(_, level, window, whole)) = own.iter().max() else { return Ok(()) };
    // X gives whatever lies over a window as if it were part of it.
    let strangers = (level..stack.len()).filter(|at| own.iter().all(|(_, level, ..)| level != at));
    let covers: Vec<Bounds> = strangers.filter_map(|at| shown_bounds(&x, root, stack[at])).collect();

    let [_, _, screen_right, screen_bottom] = shown_bounds(&x, root, root).ok_or("the screen has no size")?;
    let [left, top] = [whole[0].max(0), whole[1].max(0)];
    let [width, height] = [whole[2].min(screen_right) - left, whole[3].min(screen_bottom) - top];
    if width <= 0 || height <= 0 {
        return Ok(());
    }
    let (from_x, from_y) = ((left - whole[0]) as i16, (top - whole[1]) as i16);
    let image = x.get_image(ImageFormat::Z_PIXMAP, window, from_x, from_y, width as u16, height as u16, u32::MAX)?;
    let image = image.reply()?;
    let is_bgr = [24, 32].contains(&image.depth) && x.setup().image_byte_order == ImageOrder::LSB_FIRST;
    if !is_bgr || image.data.len() != width as usize * height as usize * 4 {
        return Err("the display does not have 24-bit colour".into());
    }
    let pixel = |(at, [blue, green, red, _]): (i32, &[u8; 4])| {
        let (x, y) = (left + at % width, top + at / width);
        let holds = |[left, top, right, bottom]: &Bounds| (left..right).contains(&&x) && (top..bottom).contains(&&y);
        if covers.iter().any(holds) { COVERED } else { [*red, *green, *blue] }
    };
    let rgb: Vec<u8> = (0..).zip(image.data.as_chunks().0).flat_map(pixel).collect();

    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder.join(FOLDER))?;
    let out = fs::File::options().write(true).create_new(true).mode(0o600).open(folder.join(file(checkpoint)))?;
    let mut encoder = png::Encoder::new(out, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rgb)?;
    Ok(writer.finish()?)
}

/// `None` for a window that is gone, hidden, or draws nothing.
fn shown_bounds(x: &RustConnection, root: u32, window: u32) -> Option<Bounds> {
    let attributes = x.get_window_attributes(window).ok()?.reply().ok()?;
    let size = x.get_geometry(window).ok()?.reply().ok()?;
    let corner = x.translate_coordinates(window, root, 0, 0).ok()?.reply().ok()?;
    let (left, top) = (i32::from(corner.dst_x), i32::from(corner.dst_y));
    (attributes.map_state == MapState::VIEWABLE && attributes.class == WindowClass::INPUT_OUTPUT)
        .then(|| [left, top, left + i32::from(size.width), top + i32::from(size.height)])
}

/// The root's child that holds `window`.
fn frame(x: &RustConnection, root: u32, window: u32) -> Option<u32> {
    let parent = x.query_tree(window).ok()?.reply().ok()?.parent;
    if parent == root { Some(window) } else { frame(x, root, parent) }
}
