//! What a Linux program asks of the system that starts it.

use std::ops::Range;

const PT_INTERP: usize = 3;
const SHT_DYNSYM: usize = 11;

/// Where a number lies in its header, under the name that the format gives it.
struct Field(Range<usize>);

const E_MACHINE: Field = Field(18..20);
const E_PHOFF: Field = Field(32..40);
const E_SHOFF: Field = Field(40..48);
const E_PHNUM: Field = Field(56..58);
const E_SHNUM: Field = Field(60..62);
const P_TYPE: Field = Field(0..4);
const P_OFFSET: Field = Field(8..16);
const P_FILESZ: Field = Field(32..40);
const SH_TYPE: Field = Field(4..8);
const SH_OFFSET: Field = Field(24..32);
const SH_SIZE: Field = Field(32..40);
const SH_LINK: Field = Field(40..44);
const SEGMENT_HEADER_BYTES: usize = 56;
const SECTION_HEADER_BYTES: usize = 64;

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
        let table = |start, count, entry_size: usize| {
            let length = number(file, count)? * entry_size;
            Some(Vec::from_iter(part(number(file, start)?, length)?.chunks(entry_size)))
        };
        let segments = table(E_PHOFF, E_PHNUM, SEGMENT_HEADER_BYTES)?;
        let sections = table(E_SHOFF, E_SHNUM, SECTION_HEADER_BYTES)?;
        let mut elf = Self { processor: number(file, E_MACHINE)?, loader: None, names: "" };
        if let Some(loader) = segments.iter().find(|it| number(it, P_TYPE) == Some(PT_INTERP)) {
            elf.loader =
                text(number(loader, P_OFFSET)?, number(loader, P_FILESZ)?)?.split('\0').next();
            let symbols = sections.iter().find(|it| number(it, SH_TYPE) == Some(SHT_DYNSYM))?;
            let names = sections.get(number(symbols, SH_LINK)?)?;
            elf.names = text(number(names, SH_OFFSET)?, number(names, SH_SIZE)?)?;
        }
        Some(elf)
    }
}

fn number(header: &[u8], field: Field) -> Option<usize> {
    let digits = header.get(field.0)?.iter().rev();
    Some(digits.fold(0, |high, &byte| high << 8 | usize::from(byte)))
}
