//! The rows of a text file, with any line ending, in pages that threads parse.

use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::input::Input;
use crate::{Error, Place, Result};

const MAX_LINE: usize = 1 << 28;
/// The bytes that are read at a time, and the least that one thread parses.
const STEP: usize = 1 << 17;
const HEAD_ROWS: usize = 48;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub text: &'a [u8],
    pub line: usize,
    /// False where the file stops without a line ending.
    pub ended: bool,
}

/// What is wrong with a line, or why its markers could not be stored.
pub(super) enum Flaw {
    Line(usize, String),
    Other(Error),
}

impl Row<'_> {
    pub fn flaw(&self, problem: impl ToString) -> Flaw {
        Flaw::Line(self.line, problem.to_string())
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Flaw {
    pub fn in_file(self, path: &Path) -> Error {
        match self {
            Self::Line(line, problem) => Error::invalid(path, Place::Line(line), problem),
            Self::Other(error) => error,
        }
    }
}

#[derive(Default)]
struct Page {
    text: Vec<u8>,
    /// The bytes of each row, and its line number.
    spans: VecDeque<(Range<usize>, usize)>,
}

impl Page {
    fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows_in(0..self.spans.len())
    }

    fn rows_in(&self, range: Range<usize>) -> impl Iterator<Item = Row<'_>> {
        self.spans.range(range).map(|(span, line)| Row {
            text: &self.text[span.clone()],
            line: *line,
            ended: span.end < self.text.len(),
        })
    }
}

pub(super) struct Lines<'a> {
    input: Input<'a>,
    pub path: &'a Path,
    page: Page,
    /// Where the unfinished line starts in the page, and its number.
    start: usize,
    line: usize,
    after_return: bool,
    finished: bool,
}

impl<'a> Lines<'a> {
    pub fn new(mut input: Input<'a>) -> Result<Self> {
        if input.starts_with(b"\xff\xfe")? || input.starts_with(b"\xfe\xff")? {
            return Err(input.fail(Place::Line(1), "it is UTF-16 text. Save it as UTF-8"));
        }
        if input.starts_with(b"\xef\xbb\xbf")? {
            input.append(&mut Vec::new(), 3, Place::Line(1))?;
        }
        let (path, page) = (input.path, Page::default());
        Ok(Self { input, path, page, start: 0, line: 1, after_return: false, finished: false })
    }

    pub fn monitor(&self) -> &'a monitor::Monitor {
        self.input.monitor
    }

    /// The first few rows that have not been skipped: fewer, if they are huge. There is one at least.
    pub fn head(&mut self) -> Result<Vec<Row<'_>>> {
        self.fill(|page| {
            page.spans.len() >= if page.text.len() < 1 << 21 { HEAD_ROWS } else { 12 }
        })?;
        if self.page.spans.is_empty() {
            let problem = if self.line <= 2 { "it is empty" } else { "it ends before any data" };
            return Err(self.input.fail(Place::Line(self.line - 1), problem));
        }
        Ok(self.page.rows().take(HEAD_ROWS).collect())
    }

    /// Drops rows that [`Self::head`] gave.
    pub fn skip(&mut self, rows: usize) {
        self.page.spans.drain(..rows);
    }

    /// Drops rows for as long as they pass `test`.
    pub fn skip_while(&mut self, mut test: impl FnMut(Row) -> bool) -> Result<()> {
        loop {
            self.fill(|page| !page.spans.is_empty())?;
            let passed = self.page.rows().take_while(|&row| test(row)).count();
            self.skip(passed);
            if self.finished || !self.page.spans.is_empty() {
                return Ok(());
            }
        }
    }

    /// Gives the remaining rows to `parse`, in parallel and in multiples of `group`, and what it
    /// makes to `commit`, in order. The next page is read meanwhile.
    pub fn parse<T: Send>(
        mut self,
        group: usize,
        parse: impl Fn(&[Row]) -> Result<T, Flaw> + Sync,
        mut commit: impl FnMut(T) -> Result<()> + Send,
    ) -> Result<()> {
        let (path, threads) = (self.path, rayon::current_num_threads());
        let size = (4 * STEP * threads).min(1 << 24);
        let (mut page, mut spare, mut parsed) = (Page::default(), Page::default(), Vec::new());
        loop {
            let rows = page.spans.len();
            let share = (rows * STEP / page.text.len().max(1)).max(1).next_multiple_of(group);
            let parse_from = |first: usize| {
                parse(&page.rows_in(first..rows.min(first + share)).collect::<Vec<_>>())
            };
            let firsts = (0..rows).into_par_iter().step_by(share).with_max_len(1);
            let (turned, fresh) = rayon::join(
                || {
                    parsed.drain(..).try_for_each(&mut commit)?;
                    self.turn(&mut spare, size, group, threads)
                },
                || firsts.map(parse_from).collect::<Vec<_>>(),
            );
            parsed =
                fresh.into_iter().collect::<Result<_, _>>().map_err(|flaw| flaw.in_file(path))?;
            turned?;
            if spare.spans.is_empty() {
                return parsed.into_iter().try_for_each(commit);
            }
            std::mem::swap(&mut page, &mut spare);
        }
    }

    /// Swaps the next rows into `page`, and keeps what follows them.
    fn turn(&mut self, page: &mut Page, size: usize, group: usize, threads: usize) -> Result<()> {
        self.fill(|page| page.text.len() >= size && page.spans.len() >= group * threads.min(8))?;
        std::mem::swap(&mut self.page, page);
        let odd = if self.finished { 0 } else { page.spans.len() % group };
        let kept = page.spans.split_off(page.spans.len() - odd);
        let cut = kept.front().map_or(self.start, |(span, _)| span.start);
        let moved = |(span, line): (Range<usize>, _)| (span.start - cut..span.end - cut, line);
        self.page.spans = kept.into_iter().map(moved).collect();
        self.page.text.clear();
        self.page.text.extend_from_slice(&page.text[cut..]);
        self.start -= cut;
        Ok(())
    }

    fn fill(&mut self, enough: impl Fn(&Page) -> bool) -> Result<()> {
        while !self.finished && !enough(&self.page) {
            if self.page.spans.is_empty() {
                self.page.text.drain(..std::mem::take(&mut self.start));
            }
            let mut searched = self.page.text.len();
            let read = self.input.append(&mut self.page.text, STEP, Place::Anywhere);
            while let Some(found) = memchr::memchr2(b'\n', b'\r', &self.page.text[searched..]) {
                self.end_line(searched + found);
                searched = self.start;
            }
            match read {
                Err(Error::Invalid { problem, .. }) => {
                    return Err(self.input.fail(Place::Line(self.line), problem));
                }
                read => self.finished = read? < STEP,
            }
            if self.finished {
                self.end_line(self.page.text.len());
            } else if self.page.text.len() - self.start > MAX_LINE {
                return Err(self
                    .input
                    .fail(Place::Line(self.line), "the line is over 256 MB long"));
            }
        }
        Ok(())
    }

    fn end_line(&mut self, end: usize) {
        let (span, ending) = (self.start..end, self.page.text.get(end).copied());
        let second_of_pair = self.after_return && span.is_empty() && ending == Some(b'\n');
        if !self.page.text[span.clone()].iter().all(|byte| b" \t,;\"".contains(byte)) {
            self.page.spans.push_back((span, self.line));
        }
        self.line += usize::from(!second_of_pair);
        self.after_return = ending == Some(b'\r');
        self.start = self.page.text.len().min(end + 1);
    }
}
