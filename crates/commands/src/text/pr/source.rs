//! An input of `pr`, read a page at a time.

use sunaba_process::{Failure, Process, Reader};
use sunaba_vfs::Timestamp;

use crate::text::common::{self, STANDARD_INPUT};

pub(super) struct Source<'a> {
    /// Empty for standard input.
    pub name: &'a [u8],
    pub time: Timestamp,
    input: Reader<'a>,
    last_page_was_full: bool,
}

#[derive(Default)]
pub(super) struct Page {
    pub lines: Vec<Vec<u8>>,
    pub ended_by_form_feed: bool,
}

impl<'a> Source<'a> {
    pub fn open(process: &'a Process, name: &'a [u8]) -> Result<Self, Failure> {
        let input = common::open(process, name)?;
        let (name, time) = if name == STANDARD_INPUT {
            (&[][..], Timestamp::now())
        } else {
            (name, input.stream().metadata()?.modified)
        };
        Ok(Self { name, time, input, last_page_was_full: false })
    }

    fn eat(&mut self, wanted: u8) -> Result<bool, Failure> {
        let found = self.input.fill()?.first() == Some(&wanted);
        self.input.consume(found.into());
        Ok(found)
    }

    /// Up to `capacity` lines, or those before a form feed.
    pub fn next_page(&mut self, capacity: usize) -> Result<Page, Failure> {
        // A form feed just where a page ended anyway makes no empty page.
        if self.last_page_was_full && self.eat(b'\x0c')? {
            self.eat(b'\n')?;
        }
        let mut page = Page::default();
        let mut searched = 0;
        while page.lines.len() < capacity && !page.ended_by_form_feed {
            let buffered = self.input.buffered();
            let Some(end) = memchr::memchr2(b'\n', b'\x0c', &buffered[searched..]).map(|len| searched + len) else {
                searched = buffered.len();
                if self.input.read_more()? {
                    continue;
                }
                page.lines.extend(self.input.next_block()?.map(Vec::from));
                break;
            };
            page.ended_by_form_feed = buffered[end] == b'\x0c';
            page.lines.extend((end > 0 || !page.ended_by_form_feed).then(|| buffered[..end].to_vec()));
            self.input.consume(end + 1);
            searched = 0;
        }
        if page.ended_by_form_feed {
            self.eat(b'\n')?;
        }
        self.last_page_was_full = page.lines.len() == capacity && !page.ended_by_form_feed;
        Ok(page)
    }
}
