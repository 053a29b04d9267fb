//! Takes the place where a photo was made out of its file, and leaves its pixels alone.

use exif::{Context, In, Tag};
use img_parts::jpeg::{Jpeg, JpegSegment, markers};
use img_parts::png::Png;
use memchr::memmem;

pub(super) struct Exif {
    /// 1 is upright; from 5 on, width and height change places.
    pub(super) orientation: u8,
    /// Also true where the EXIF cannot be read.
    may_have_position: bool,
}

impl Exif {
    pub(super) fn of(file: &[u8]) -> Self {
        match exif::Reader::new().read_from_container(&mut std::io::Cursor::new(file)) {
            Ok(exif) => {
                let orientation =
                    exif.get_field(Tag::Orientation, In::PRIMARY).and_then(|field| field.value.get_uint(0));
                Self {
                    orientation: orientation.filter(|value| (1..=8).contains(value)).map_or(1, |value| value as u8),
                    may_have_position: exif.fields().any(|field| field.tag.context() == Context::Gps),
                }
            }
            Err(error) => Self { orientation: 1, may_have_position: !matches!(error, exif::Error::NotFound(_)) },
        }
    }
}

fn has_xmp_position(file: &[u8]) -> bool {
    [&b"GPSLatitude"[..], b"GpsLatitude"].iter().any(|name| memmem::find(file, name).is_some())
}

/// `None` if the file cannot be taken apart.
pub(super) fn jpeg_without_position(file: Vec<u8>, exif: &Exif) -> Option<Vec<u8>> {
    let has_second_exif = memmem::find_iter(&file, b"Exif\0\0").nth(1).is_some();
    if !exif.may_have_position && !has_second_exif && !has_xmp_position(&file) {
        return Some(file);
    }
    let mut jpeg = Jpeg::from_bytes(file.into()).ok()?;
    let segments = jpeg.segments_mut();
    // Only JFIF, the colour profile and Adobe's colour transform are needed to show it.
    segments.retain(|segment| match segment.marker() {
        markers::APP2 => segment.contents().starts_with(b"ICC_PROFILE"),
        markers::APP1 | markers::APP3..=markers::APP13 | markers::APP15 | markers::COM => false,
        _ => true,
    });
    let scan = segments.iter().position(JpegSegment::has_entropy)?;
    let mut header_size = 2 + segments[..=scan].iter().map(JpegSegment::len).sum::<usize>();
    if exif.orientation > 1 {
        let only_orientation =
            [b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0", &[exif.orientation][..], &[0; 6]].concat();
        segments.insert(0, JpegSegment::new_with_contents(markers::APP1, only_orientation.into()));
        header_size += segments[0].len();
    }
    // Phones append more images and a film after the end, each with a position of its own.
    let mut out = jpeg.encoder().bytes().to_vec();
    if let Some(end) = memmem::find(out.get(header_size..)?, &[0xff, markers::EOI]) {
        out.truncate(header_size + end + 2);
    }
    Some(out)
}

/// `None` if the file cannot be taken apart.
pub(super) fn png_without_position(file: Vec<u8>) -> Option<Vec<u8>> {
    let has = |word: &[u8]| memmem::find(&file, word).is_some();
    if !(has_xmp_position(&file) || has(b"Raw profile type") || (has(b"eXIf") && Exif::of(&file).may_have_position)) {
        return Some(file);
    }
    let mut png = Png::from_bytes(file.into()).ok()?;
    png.chunks_mut().retain(|chunk| !matches!(&chunk.kind(), b"eXIf" | b"iTXt" | b"tEXt" | b"zTXt"));
    Some(png.encoder().bytes().to_vec())
}

/// Whether the pixels are followed by their end mark. A thumbnail among the headers has one of its own.
pub(super) fn jpeg_has_end(file: &[u8]) -> bool {
    let mut rest = file.get(2..).unwrap_or_default();
    while let &[0xff, marker @ ..=0xfe, high, low, ..] = rest
        && marker != markers::SOS
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memmem::rfind(rest, &[0xff, markers::EOI]).is_some()
}
