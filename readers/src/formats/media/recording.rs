//! Sound and video: WAV, FLAC, MP3, Ogg, MP4 and Matroska.

use super::samples::Listener;
use super::{picture, pixels, record, rounded, tags};
use crate::limits;
use deskcap_core::nature::Natures;
use deskcap_core::reader::{Claim, Descriptor, Driver, Reader, Source, ViewError};
use deskcap_core::text::{hex, sha256, words};
use deskcap_core::value::Value;
use sha2::{Digest, Sha256};
use symphonia::core::codecs::CodecParameters;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{Attachment, FormatReader, Track, TrackFlags};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::{ChapterGroupItem, MetadataContainer, StandardTag, StandardVisualKey, Tag, Visual};
use symphonia::core::packet::Packet;

/// The starts of the names of tags that say how and when the file was written.
const OF_THE_ENCODER: [&str; 14] = [
    "encod",
    "tagging",
    "writing",
    "muxing",
    "segment",
    "duration",
    "bps",
    "number of",
    "statistics",
    "major brand",
    "minor version",
    "compatible",
    "handler",
    "vendor",
];

struct Recording;
deskcap_core::register_reader!(Recording);

fn encoding(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => Some("wav"),
        [b'f', b'L', b'a', b'C', ..] => Some("flac"),
        [b'O', b'g', b'g', b'S', ..] => Some("ogg"),
        [0x1a, 0x45, 0xdf, 0xa3, ..] => Some("matroska"),
        // The same boxes hold the pictures of telephones.
        [_, _, _, _, b'f', b't', b'y', b'p', brand @ ..]
            if ![&b"hei"[..], b"avi", b"mif"].iter().any(|own| brand.starts_with(own)) =>
        {
            Some("mp4")
        }
        [b'I', b'D', b'3', 2..=4, ..] | [0xff, 0xe2 | 0xe3 | 0xf2 | 0xf3 | 0xfa | 0xfb, ..] => Some("mp3"),
        _ => None,
    }
}

fn named_tags(holder: &MetadataContainer) -> Vec<(String, String)> {
    let tag = |tag: &Tag| {
        let known = tag.std.as_ref().map(|own| format!("{own:?}"));
        let name = words(known.as_deref().and_then(|own| own.split('(').next()).unwrap_or(&tag.raw.key)).join(" ");
        // The formats differ in which of these they store a year as.
        let name = if matches!(&*name, "recording date" | "recording year" | "release date" | "release year") {
            "date".to_owned()
        } else {
            name
        };
        let value = tag.raw.value.to_string();
        let is_count = name.ends_with(" number") || name.ends_with(" total");
        let value = value.parse::<u32>().ok().filter(|_| is_count).map_or(value, |own| own.to_string());
        (name.replace("track title", "title").replace("movie title", "title"), value)
    };
    holder.tags.iter().map(tag).filter(|(name, _)| !OF_THE_ENCODER.iter().any(|own| name.contains(own))).collect()
}

/// A cover that is no picture is known by its digest.
fn cover(visual: &Visual, driver: &mut dyn Driver) -> Value {
    let content = match picture::decoded(&visual.data, driver) {
        Ok(own) => ("pixels", pixels::signature(own).0.into()),
        Err(_) => ("image", sha256(&visual.data).into()),
    };
    // Programs differ in whether they call the usual cover the front, or nothing.
    let side = (visual.usage == Some(StandardVisualKey::BackCover)).then_some("back cover");
    record([("type", "cover".into()), ("shown_as", side.into()), content])
}

/// The tags of the file, with no track, and those of its tracks. A file may have tags of several kinds.
fn all_tags(reader: &mut dyn FormatReader, visuals: &mut Vec<Visual>) -> Vec<(Option<u64>, (String, String))> {
    let (mut all, mut log) = (Vec::new(), reader.metadata());
    let older: Vec<_> = std::iter::from_fn(|| log.pop()).collect();
    // The oldest kind of MP3 tag only repeats the newer, cut short.
    let is_repeat = |name: &str| name == "id3v1" && !older.is_empty();
    for revision in older.iter().chain(log.current()).filter(|own| !is_repeat(own.info.short_name)) {
        let holders = [&revision.media].into_iter().chain(revision.per_track.iter().map(|own| &own.metadata));
        visuals.extend(holders.flat_map(|own| &own.visuals).cloned());
        all.extend(named_tags(&revision.media).into_iter().map(|own| (None, own)));
        all.extend(
            revision
                .per_track
                .iter()
                .flat_map(|track| named_tags(&track.metadata).into_iter().map(|own| (Some(track.track_id), own))),
        );
    }
    all
}

/// They are few and have no parts to ask about, so they stand among the tags.
fn chapters_and_attachments(reader: &dyn FormatReader) -> impl Iterator<Item = (String, String)> {
    let (mut pending, mut chapters): (Vec<_>, _) = (reader.chapters().into_iter().collect(), Vec::new());
    while let Some(group) = pending.pop() {
        for item in &group.items {
            match item {
                ChapterGroupItem::Group(inner) => pending.push(inner),
                ChapterGroupItem::Chapter(own) => {
                    let title = own.tags.iter().find(|tag| matches!(tag.std, Some(StandardTag::ChapterTitle(_))));
                    let title = title.map(|tag| tag.raw.value.to_string()).unwrap_or_default();
                    chapters.push(("chapters".to_owned(), format!("{:.1} s {title}", own.start_time.as_secs_f64())));
                }
            }
        }
    }
    let attached = |own: &Attachment| match own {
        Attachment::File(file) => {
            Some(("attachments".to_owned(), format!("{} {}", file.name, &sha256(&file.data)[..16])))
        }
        Attachment::VendorData(_) => None,
    };
    chapters.into_iter().chain(reader.attachments().iter().filter_map(attached))
}

/// The commonest languages that have several codes, by their shortest.
fn language(code: &str) -> &str {
    const CODES: [&str; 12] = [
        "en eng",
        "de ger deu",
        "fr fre fra",
        "es spa",
        "it ita",
        "pt por",
        "nl dut nld",
        "zh chi zho",
        "ja jpn",
        "ru rus",
        "cs cze ces",
        "el gre ell",
    ];
    CODES.iter().find(|all| all.split(' ').any(|own| own == code)).map_or(code, |all| &all[..2])
}

struct Stream {
    track: Track,
    decoder: Option<Box<dyn AudioDecoder>>,
    listener: Option<Listener>,
    channels: usize,
    packets: u64,
    data: Sha256,
}

impl Stream {
    fn new(track: &Track) -> Self {
        let sound = track.codec_params.as_ref().and_then(CodecParameters::audio);
        let decoder = sound.and_then(|own| {
            symphonia::default::get_codecs().make_audio_decoder(own, &AudioDecoderOptions::default()).ok()
        });
        let channels = sound.and_then(|own| own.channels.as_ref()).map_or(0, |own| own.count());
        Self { track: track.clone(), decoder, listener: None, channels, packets: 0, data: Sha256::new() }
    }

    /// A player passes over a packet that it cannot decode, and so does this.
    fn take(&mut self, packet: &Packet, samples: &mut Vec<f32>) {
        self.packets += 1;
        let Some(decoder) = &mut self.decoder else { return self.data.update(&packet.data) };
        if let Ok(sound) = decoder.decode(packet) {
            self.channels = sound.spec().channels().count();
            sound.copy_to_vec_interleaved(samples);
            self.listener.get_or_insert_with(|| Listener::new(sound.spec().rate())).hear(samples, self.channels);
        }
    }

    fn finish(self, tags: Value) -> Value {
        let mut fields = vec![
            ("type", Value::from("stream")),
            ("forced", self.track.flags.contains(TrackFlags::FORCED).then_some(true).into()),
            ("language_code", self.track.language.as_deref().filter(|own| *own != "und").map(language).into()),
        ];
        match &self.track.codec_params {
            Some(CodecParameters::Audio(own)) => fields.extend([
                ("holds", "sound".into()),
                ("codec", self.decoder.as_ref().map(|own| own.codec_info().short_name).into()),
                ("rate", own.sample_rate.map(u64::from).into()),
                ("bits", own.bits_per_sample.map(u64::from).into()),
                ("channels", self.channels.into()),
            ]),
            Some(CodecParameters::Video(own)) => {
                fields.extend([
                    ("holds", "video".into()),
                    ("width", own.width.map(u64::from).into()),
                    ("height", own.height.map(u64::from).into()),
                    ("frames", self.packets.into()),
                ]);
            }
            own => fields.push(("holds", if own.is_some() { "subtitles" } else { "other" }.into())),
        }
        match self.listener {
            Some(own) => fields.extend([("seconds", rounded(own.seconds(), 3)), ("samples", own.signature().into())]),
            None => fields.push(("data", hex(&self.data.finalize()[..8]).into())),
        }
        record(fields.into_iter().chain([("format", tags)]))
    }
}

impl Reader for Recording {
    fn descriptor(&self) -> Descriptor {
        Descriptor::new("recording", "Streams, tags and sound of WAV, FLAC, MP3, Ogg, MP4 and Matroska").rank(10)
    }

    fn detect(&self, source: &Source<'_>) -> Claim {
        if source.text.is_none() && encoding(source.bytes).is_some() { Claim::Certain } else { Claim::No }
    }

    fn natures(&self) -> Natures {
        super::NATURES
    }

    fn read(&self, source: &Source<'_>, driver: &mut dyn Driver) -> Result<Value, ViewError> {
        let refusal = |error: Error| match error {
            Error::Unsupported(what) => {
                ViewError::Unreadable(format!("it is cut short, or of a kind that deskcap does not know ({what})"))
            }
            Error::LimitError(_) => ViewError::TooLarge(error.to_string()),
            _ => ViewError::damaged(error),
        };
        let content = MediaSourceStream::new(Box::new(std::io::Cursor::new(source.bytes)), Default::default());
        let mut reader = symphonia::default::get_probe()
            .probe(&Hint::new(), content, Default::default(), Default::default())
            .map_err(refusal)?;
        driver.charge(reader.tracks().len() << 20)?;
        let check_length = |seconds: f64| match seconds > limits::SECONDS {
            true => Err(ViewError::TooLarge(format!(
                "it has more than the limit of {} hours of sound",
                limits::SECONDS / 3_600.0
            ))),
            false => Ok(()),
        };
        let stated = |track: &Track| {
            Some(track.num_frames? as f64 / f64::from(track.codec_params.as_ref()?.audio()?.sample_rate?))
        };
        check_length(reader.tracks().iter().filter_map(stated).sum())?;
        let (mut streams, mut samples): (Vec<Stream>, _) =
            (reader.tracks().iter().map(Stream::new).collect(), Vec::new());
        while let Some(packet) = reader.next_packet().map_err(refusal)? {
            streams
                .iter_mut()
                .filter(|own| own.track.id == packet.track_id)
                .for_each(|own| own.take(&packet, &mut samples));
            check_length(streams.iter().filter_map(|own| own.listener.as_ref()).map(Listener::seconds).sum())?;
        }
        let mut visuals = Vec::new();
        let (mut all, is_alone) = (all_tags(&mut *reader, &mut visuals), streams.len() == 1);
        if encoding(source.bytes) == Some("matroska") {
            all.extend(super::matroska::titles(source.bytes));
        }
        all.extend(chapters_and_attachments(&*reader).map(|own| (None, own)));
        // The tags of a file's only stream are the file's.
        let of = |track: Option<u64>| {
            tags(all.iter().filter(|own| own.0.filter(|_| !is_alone) == track).map(|own| own.1.clone()))
        };
        let streams =
            streams.into_iter().map(|own| (of(Some(own.track.id.into())), own)).map(|(tags, own)| own.finish(tags));
        Ok(record([
            ("type", "recording".into()),
            ("encoding", encoding(source.bytes).into()),
            ("format", of(None)),
            ("covers", Value::array(visuals.iter().map(|own| cover(own, driver)))),
            ("streams", Value::array(streams)),
        ]))
    }
}
