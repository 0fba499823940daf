//! Numbers and strings as bytes. A whole number is LEB128; anything of varying length follows its
//! length.

use crate::{Fingerprint, FormatError};

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn size(&mut self, size: usize) {
        self.number(size as u64);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.size(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    /// One byte up to 254, and another for each further 255.
    pub fn level(&mut self, level: u16) {
        self.0
            .extend(std::iter::repeat_n(u8::MAX, usize::from(level / 255)));
        self.0.push((level % 255) as u8);
    }

    /// Also for decimals: their shortest spelling is exact, and shorter than their bits.
    pub fn text(&mut self, value: impl ToString) {
        self.bytes(value.to_string().as_bytes());
    }

    pub fn fingerprint(&mut self, fingerprint: Fingerprint) {
        self.0.extend(fingerprint.0);
    }

    pub fn optional<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.number(value.is_some().into());
        if let Some(value) = value {
            write(self, value);
        }
    }

    /// The place of `value` among `choices`.
    pub fn choice<T: PartialEq>(&mut self, value: T, choices: &[T]) {
        let index = choices.iter().position(|choice| *choice == value);
        self.size(index.expect("every variant is listed"));
    }
}

pub struct Reader<'a>(pub &'a [u8]);

pub type Read<T> = Result<T, FormatError>;

pub fn malformed() -> FormatError {
    FormatError::invalid("its contents are malformed")
}

impl<'a> Reader<'a> {
    pub fn number<T: TryFrom<u64>>(&mut self) -> Read<T> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let &byte = self.0.split_off_first().ok_or_else(malformed)?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return T::try_from(number).map_err(|_| malformed());
            }
        }
        Err(malformed())
    }

    pub fn bytes(&mut self) -> Read<&'a [u8]> {
        let length = self.number()?;
        self.0.split_off(..length).ok_or_else(malformed)
    }

    pub fn level(&mut self) -> Read<u16> {
        let full = self.0.iter().take_while(|&&byte| byte == u8::MAX).count();
        let bytes = self.0.split_off(..=full).ok_or_else(malformed)?;
        u16::try_from(255 * full + usize::from(bytes[full])).map_err(|_| malformed())
    }

    pub fn text<T: std::str::FromStr>(&mut self) -> Read<T> {
        let text = str::from_utf8(self.bytes()?).map_err(|_| malformed())?;
        text.parse().map_err(|_| malformed())
    }

    pub fn fingerprint(&mut self) -> Read<Fingerprint> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(Fingerprint(*bytes))
    }

    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<Option<T>> {
        self.choice(&[false, true])?.then(|| read(self)).transpose()
    }

    pub fn choice<T: Copy>(&mut self, choices: &[T]) -> Read<T> {
        choices
            .get(self.number::<usize>()?)
            .copied()
            .ok_or_else(malformed)
    }

    /// A count, of at most `most`, and then that many items.
    pub fn list<T>(
        &mut self,
        most: usize,
        mut read: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        let count: usize = self.number()?;
        if count > most {
            return Err(FormatError::TooLarge);
        }
        (0..count).map(|_| read(self)).collect()
    }
}
