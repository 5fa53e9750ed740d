//! What a Linux program asks of the system that starts it.

const PT_INTERP: usize = 3;
const SHT_DYNSYM: usize = 11;

pub struct Elf<'a> {
    pub processor: usize,
    /// A static program has none.
    pub loader: Option<&'a str>,
    /// The names of its libraries, their versions and their symbols, with a zero after each.
    pub names: &'a str,
}

impl<'a> Elf<'a> {
    /// `None` unless `file` is 64-bit little-endian ELF, and whole up to the table at its end.
    pub fn parse(file: &'a [u8]) -> Option<Self> {
        file.strip_prefix(b"\x7FELF\x02\x01")?;
        let part = |start: usize, length: usize| file.get(start..)?.get(..length);
        let text = |start, length| str::from_utf8(part(start, length)?).ok();
        let table = |start_at, count_at, entry_size: usize| {
            let length = number(file, count_at, 2)? * entry_size;
            Some(Vec::from_iter(part(number(file, start_at, 8)?, length)?.chunks(entry_size)))
        };
        let (segments, sections) = (table(32, 56, 56)?, table(40, 60, 64)?);
        let mut elf = Self { processor: number(file, 18, 2)?, loader: None, names: "" };
        if let Some(loader) = segments.iter().find(|it| number(it, 0, 4) == Some(PT_INTERP)) {
            elf.loader = text(number(loader, 8, 8)?, number(loader, 32, 8)?)?.split('\0').next();
            let symbols = sections.iter().find(|it| number(it, 4, 4) == Some(SHT_DYNSYM))?;
            let names = sections.get(number(symbols, 40, 4)?)?;
            elf.names = text(number(names, 24, 8)?, number(names, 32, 8)?)?;
        }
        Some(elf)
    }
}

fn number(bytes: &[u8], start: usize, length: usize) -> Option<usize> {
    let digits = bytes.get(start..start + length)?.iter().rev();
    Some(digits.fold(0, |high, &byte| high << 8 | usize::from(byte)))
}
