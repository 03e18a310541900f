//! An input's text, with each repeated set of values kept once. A plan writes most of them four times.

use std::sync::OnceLock;

/// A range of a text as it was read. The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Where `part` lies in `text`, from which it was cut. The size limit keeps every text under 4 GiB.
    pub fn of(part: &str, text: &str) -> Self {
        let start = part.as_ptr().addr().wrapping_sub(text.as_ptr().addr()) as u32;
        if part.is_empty() { Self::default() } else { Self { start, end: start.wrapping_add(part.len() as u32) } }
    }

    /// Adds `part` to `text`.
    pub fn append(part: &str, text: &mut String) -> Self {
        text.push_str(part);
        Self { start: (text.len() - part.len()) as u32, end: text.len() as u32 }
    }

    /// Where `part` lies, which was cut from `whole`, the text of this span.
    pub fn inner(self, part: &str, whole: &str) -> Self {
        let Self { start, end } = Self::of(part, whole);
        Self { start: self.start + start, end: self.start + end }
    }

    pub fn in_text(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    pub fn len(self) -> usize {
        self.end.saturating_sub(self.start) as usize
    }
}

/// A JSON value with the same bytes as another one.
pub struct Repeat {
    pub copy: Span,
    pub original: Span,
}

#[derive(Default)]
pub struct Text {
    kept: String,
    /// In order, each with the number of bytes that were cut out up to its end.
    cuts: Vec<(Repeat, u32)>,
    restored: OnceLock<String>,
}

impl Text {
    /// Cuts the copies out of `text` in place, and gives their memory back.
    pub fn new(text: String, mut repeats: Vec<Repeat>) -> Self {
        repeats.sort_unstable_by_key(|repeat| repeat.copy.start);
        let (mut bytes, mut cuts, mut cut) = (text.into_bytes(), Vec::with_capacity(repeats.len()), 0);
        let mut repeats = repeats.into_iter().peekable();
        while let Some(repeat) = repeats.next() {
            cut += repeat.copy.len();
            let start = repeat.copy.end as usize;
            let end = repeats.peek().map_or(bytes.len(), |next| next.copy.start as usize);
            bytes.copy_within(start..end, start - cut);
            cuts.push((repeat, cut as u32));
        }
        bytes.truncate(bytes.len() - cut);
        bytes.shrink_to_fit();
        // Only whole JSON values were cut out, so this is still UTF-8.
        Self { kept: String::from_utf8(bytes).unwrap_or_default(), cuts, restored: OnceLock::new() }
    }

    /// The text of a span. One that reaches over a copy, as a whole plan does, costs the memory that was saved.
    pub fn get(&self, span: Span) -> &str {
        let before = self.cuts.partition_point(|(repeat, _)| repeat.copy.end <= span.start);
        match self.cuts.get(before) {
            Some((next, _)) if next.copy == span => self.get(next.original),
            Some((next, _)) if next.copy.start < span.end => span.in_text(self.restored.get_or_init(|| self.restore())),
            _ => {
                let cut = before.checked_sub(1).map_or(0, |last| self.cuts[last].1);
                Span { start: span.start - cut, end: span.end - cut }.in_text(&self.kept)
            }
        }
    }

    fn restore(&self) -> String {
        let length = self.kept.len() + self.cuts.last().map_or(0, |(_, cut)| *cut as usize);
        let mut text = String::with_capacity(length);
        for (repeat, _) in &self.cuts {
            text.push_str(self.get(Span { start: text.len() as u32, end: repeat.copy.start }));
            text.push_str(self.get(repeat.original));
        }
        text.push_str(self.get(Span { start: text.len() as u32, end: length as u32 }));
        text
    }
}
