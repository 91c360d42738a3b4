//! Mail by message, from an mbox file or a Maildir folder. The parsing is `mail-parser`'s.

use crate::limits::{self, PAIR_COST};
use deskcap_core::files::Files;
use deskcap_core::nature::{Nature, Natures};
use deskcap_core::paths;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::reading::{MAILDIR, TEXT};
use deskcap_core::text::sha256;
use deskcap_core::value::Value;
use mail_parser::mailbox::mbox::MessageIterator;
use mail_parser::{Address, Message, MessageParser, MimeHeaders};

struct Mbox;
deskcap_core::register_reader!(Mbox);

struct Maildir;
deskcap_core::register_reader!(Maildir);

/// Each flag with its bit in `X-Mozilla-Status`, its letter in `Status` or `X-Status`, and its letter in a Maildir's names.
const FLAGS: [(&str, u32, char, char); 4] =
    [("read", 0x1, 'R', 'S'), ("answered", 0x2, 'A', 'R'), ("flagged", 0x4, 'F', 'F'), (DELETED, 0x8, 'D', 'T')];
/// Such a message stays in its file only until the folder is compacted.
const DELETED: &str = "deleted";

/// Opening a message marks it as read, and the program that sends one gives it its id and its date. The other headers
/// say how it was carried, and no client lets them be edited.
const NATURES: Natures = Natures::CONTENT
    .fields(&[("read", Nature::Bookkeeping), ("message_id", Nature::Bookkeeping), ("date", Nature::Bookkeeping)])
    .records(&["messages"])
    .unordered(&["messages"]);

fn addresses(list: Option<&Address<'_>>) -> Value {
    let spelled = list.into_iter().flat_map(Address::iter).map(|own| own.address().or(own.name()).unwrap_or_default());
    spelled.collect::<Vec<_>>().join(", ").into()
}

fn attachments(message: &Message<'_>) -> Value {
    let attachment = |part: &mail_parser::MessagePart<'_>| {
        Value::object([("name", part.attachment_name().into()), ("sha256", sha256(part.contents()).into())])
    };
    Value::array(message.attachments().map(attachment))
}

/// `None` for a message that is marked as deleted. `letters` are the flags in its file's name.
fn message(raw: &[u8], letters: &str, driver: &mut dyn Driver) -> Result<Option<Value>, ViewError> {
    driver.charge(16 * PAIR_COST + 2 * raw.len())?;
    let Some(message) = MessageParser::default().parse(raw) else {
        return Ok(Some(Value::object([("text", String::from_utf8_lossy(raw).trim().into())])));
    };
    let header = |name: &'static str| message.header_raw(name).unwrap_or_default().trim();
    let status = u32::from_str_radix(header("X-Mozilla-Status"), 16).unwrap_or(0);
    let flags = FLAGS.into_iter().filter(|&(_, bit, in_header, in_name)| {
        status & bit != 0
            || [header("Status"), header("X-Status")].concat().contains(in_header)
            || letters.contains(in_name)
    });
    let flags: Vec<&str> = flags.map(|(name, ..)| name).collect();
    let mut tags: Vec<&str> =
        ["X-Mozilla-Keys", "X-Keywords"].into_iter().flat_map(|name| header(name).split([' ', ','])).collect();
    tags.sort_unstable();
    let texts = (0..message.text_body_count()).filter_map(|at| message.body_text(at));
    let fields = [
        ("subject", message.subject().into()),
        ("from", addresses(message.from())),
        ("to", addresses(message.to())),
        ("cc", addresses(message.cc())),
        ("bcc", addresses(message.bcc())),
        ("date", message.date().map(mail_parser::DateTime::to_rfc3339).into()),
        ("message_id", message.message_id().into()),
        ("in_reply_to", message.in_reply_to().as_text().into()),
        ("text", texts.collect::<Vec<_>>().join("\n").replace("\r\n", "\n").trim().into()),
        ("attachments", attachments(&message)),
        ("tags", tags.join(" ").trim().into()),
    ];
    let is_there = |value: &Value| !value.is_null() && value.as_str() != Some("") && value.as_array() != Some(&[]);
    let fields = fields.into_iter().filter(|(_, value)| is_there(value));
    Ok((!flags.contains(&DELETED)).then(|| Value::object(fields.chain(flags.iter().map(|flag| (*flag, true.into()))))))
}

fn view(messages: Vec<Value>) -> Value {
    Value::object([("messages", Value::array(messages))])
}

impl Reader for Mbox {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("mbox", "The messages of an mbox mail folder").refines(TEXT)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        let mut lines = super::lines(source.text.unwrap_or_default());
        let is_header =
            |line: &str| line.split_once(':').is_some_and(|(name, _)| !name.is_empty() && !name.contains(' '));
        let is_mail = lines.next().is_some_and(|line| line.starts_with("From ") && line.contains(':'))
            && lines.take(2).filter(|line| is_header(line) || line.starts_with([' ', '\t'])).count() == 2;
        if is_mail { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        if !source.bytes.trim_ascii().is_empty() && !source.bytes.trim_ascii_start().starts_with(b"From ") {
            return Err(ViewError::damaged("not an mbox: it does not start with a From line"));
        }
        let mut messages = Vec::new();
        for stored in MessageIterator::new(source.bytes) {
            messages.extend(message(stored.map_err(ViewError::damaged)?.contents(), "", driver)?);
        }
        Ok(view(messages))
    }
}

/// The messages of a Maildir as one run of bytes, so that the driver can hold them to its limits as it does a file.
/// Each has a line with its length and its flags before it. `None` if there is no such Maildir.
pub fn packed_maildir(files: &dyn Files, folder: &str) -> Result<Option<Vec<u8>>, ViewError> {
    let (mut packed, mut exists) = (Vec::new(), false);
    for place in ["cur", "new"].map(|place| paths::join(folder, place)) {
        exists |= files.has_folder(&place)?;
        let mut names = files.names_in(&place)?;
        names.sort();
        for name in names.iter().filter(|name| !name.starts_with('.')) {
            let Some(bytes) = files.bytes(&paths::join(&place, name))? else { continue };
            let flags = name.rsplit_once(":2,").map_or("", |(_, flags)| flags).replace(char::is_whitespace, "");
            packed.extend(format!("{} {flags}\n", bytes.len()).bytes().chain(bytes));
            if packed.len() > limits::FILE_BYTES {
                return Err(limits::exceeded("its messages are", limits::FILE_BYTES));
            }
        }
    }
    Ok(exists.then_some(packed))
}

impl Reader for Maildir {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new(MAILDIR, "The messages of a Maildir, which is a folder")
    }

    fn detect(&self, _: &Source<'_>) -> Claim {
        Claim::No
    }

    fn natures(&self) -> Natures {
        NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let (mut messages, mut rest) = (Vec::new(), source.bytes);
        while !rest.is_empty() {
            let next = || {
                let (line, after) = rest.split_at(memchr::memchr(b'\n', rest)?);
                let (length, flags) = std::str::from_utf8(line).ok()?.split_once(' ')?;
                Some((flags, after[1..].split_at_checked(length.parse().ok()?)?))
            };
            let (flags, (raw, after)) =
                next().ok_or_else(|| ViewError::damaged("a Maildir is a folder, not a file"))?;
            // Some clients keep the line that would start the message in an mbox.
            let start =
                raw.starts_with(b"From ").then(|| memchr::memchr(b'\n', raw)).flatten().map_or(0, |end| end + 1);
            messages.extend(message(&raw[start..], flags, driver)?);
            rest = after;
        }
        Ok(view(messages))
    }
}
