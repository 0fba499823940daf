//! What the `image` crate does not do for a JPEG file.

use image::{DynamicImage, RgbImage};
use zune_jpeg::zune_core::{bytestream::ZCursor, options::DecoderOptions};
use zune_jpeg::{JpegDecoder, JpegScale};

use super::MAX_SIDE;

/// A picture up to this size takes 48 MB, and is decoded whole.
const WHOLE_PIXELS: u32 = 16_000_000;
/// Nearly three times the tile's side, so that the resizer still decides how the tile looks.
const SHORTEST_SIDE: u32 = 1500;

const START_OF_SCAN: u8 = 0xda;
const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

/// Whether the file stops before its pixels do. The decoder would paint the rest grey.
pub fn is_cut(file: &[u8]) -> bool {
    // The segments before the first scan are stepped over, as a thumbnail has an end of its own.
    let mut rest = file.get(2..).unwrap_or_default();
    while let [0xff, marker, high, low, ..] = *rest
        && !matches!(marker, START_OF_SCAN | 0xff)
    {
        let length = 2 + usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(length..).unwrap_or_default();
    }
    !rest.windows(2).any(|pair| pair == END_OF_IMAGE)
}

/// A large photograph at a half, a quarter or an eighth of its size, which a JPEG gives without
/// ever being whole in memory. `None` leaves the file, and any fault in it, to the full decoder.
pub fn reduced(file: &[u8], width: u32, height: u32) -> Option<DynamicImage> {
    let scales = [
        (JpegScale::Eighth, 8),
        (JpegScale::Quarter, 4),
        (JpegScale::Half, 2),
    ];
    let (scale, _) = scales.into_iter().find(|(_, divisor)| {
        width * height > WHOLE_PIXELS && width.min(height) / divisor >= SHORTEST_SIDE
    })?;
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(MAX_SIDE as usize)
        .set_max_height(MAX_SIDE as usize)
        .jpeg_set_scale(scale);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    let pixels = decoder.decode().ok()?;
    let (width, height) = decoder.output_dimensions()?;
    RgbImage::from_raw(width as u32, height as u32, pixels).map(Into::into)
}
