//! A stream of text, split into blocks of complete rows that are parsed in parallel.

mod buffer;
pub(crate) mod lines;
pub(crate) mod source;

use std::time::{Duration, Instant};

use memchr::memchr_iter;
use rayon::prelude::*;

use crate::error::{BlockError, IoError, IoErrorKind};
use crate::limits::MAX_LINE_BYTES;
use buffer::InputBuffer;
use lines::{count_lines, find_line_ends, measure_complete_lines, split_lines};
use source::Input;

/// A block and what is parsed from it stay in a core's own cache.
const BLOCK_BYTES: usize = 128 << 10;
/// Blocks parsed at once. It is fixed, so that a file's batches are the same at any thread count.
const BLOCKS_PER_BATCH: usize = 16;
/// The lines from which a file's layout is detected, unless they fill [`HEAD_BYTES`] sooner.
const HEAD_LINES: usize = 100;
const HEAD_BYTES: usize = 4 << 20;
/// How long a pipe may take to complete the head, from its first line.
const HEAD_TIMEOUT: Duration = Duration::from_millis(50);

/// Parses one format from independent blocks of text.
pub(crate) trait BlockParser: Sync {
    type Chunk: Send;

    /// The length of the complete rows that `bytes` begins with.
    fn measure_complete_rows(&self, bytes: &[u8]) -> usize {
        measure_complete_lines(bytes)
    }

    fn parse(&self, text: &str) -> Result<Self::Chunk, BlockError>;
}

/// How much of the remaining input to read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    Batch,
    All,
}

/// The text of a file that is yet to be parsed.
pub(crate) struct TextStream {
    pub name: String,
    /// The number of lines before the unparsed text.
    line_offset: u64,
    buffer: InputBuffer,
    head_deadline: Option<Instant>,
}

impl TextStream {
    pub(crate) fn new(name: String, input: Input) -> Self {
        Self { name, line_offset: 0, buffer: InputBuffer::new(input), head_deadline: None }
    }

    /// Makes each batch end with the rows that have arrived, instead of waiting for more.
    pub(crate) fn enable_streaming(&mut self) -> Result<(), IoError> {
        self.buffer.read_in_background().map_err(|kind| kind.in_file(&self.name))
    }

    pub(crate) fn locate(&self, error: BlockError) -> IoError {
        error.in_file(&self.name, self.line_offset)
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.buffer.is_exhausted && self.buffer.pending.is_empty()
    }

    /// Whether the input has ended, and all that is left is `head`.
    pub(crate) fn ends_with_head(&self, head_length: usize) -> bool {
        self.buffer.is_exhausted && self.buffer.pending.len() == head_length
    }

    /// The next hundred lines or so, which stay unparsed.
    pub(crate) fn peek_head(&mut self) -> Result<&str, IoError> {
        let length = loop {
            let InputBuffer { pending, is_exhausted, .. } = &self.buffer;
            // In UTF-16, every other byte of ASCII text is zero.
            if memchr_iter(0, &pending[..pending.len().min(64)]).count() > 12 {
                return Err(IoErrorKind::NotText.in_file(&self.name));
            }
            let complete =
                if *is_exhausted { pending.len() } else { measure_complete_lines(pending) };
            let line_ends =
                Vec::from_iter(find_line_ends(&pending[..complete]).take(HEAD_LINES + 1));
            if let Some(&end) = line_ends.get(HEAD_LINES) {
                break end;
            } else if *is_exhausted || (complete > HEAD_BYTES && line_ends.len() > 1) {
                break complete;
            } else if pending.len() - complete > MAX_LINE_BYTES {
                return Err(
                    self.locate(IoErrorKind::LineTooLong.on_line(line_ends.len() as u64 + 1))
                );
            }
            let timeout = (complete > 0).then(|| {
                let deadline =
                    self.head_deadline.get_or_insert_with(|| Instant::now() + HEAD_TIMEOUT);
                deadline.saturating_duration_since(Instant::now())
            });
            if !self.buffer.read_more(timeout).map_err(|kind| kind.in_file(&self.name))? {
                break complete;
            }
        };
        validate_utf8(&self.buffer.pending[..length]).map_err(|error| self.locate(error))
    }

    /// Consumes the first `length` bytes of the head.
    pub(crate) fn advance(&mut self, length: usize) {
        self.line_offset += count_lines(&self.buffer.pending[..length]);
        self.buffer.pending.drain(..length);
    }

    /// Consumes lines for as long as `predicate` holds.
    pub(crate) fn skip_while(
        &mut self,
        mut predicate: impl FnMut(&str) -> bool,
    ) -> Result<(), IoError> {
        loop {
            let head_length = self.peek_head()?.len();
            // Going beyond the head where possible keeps a long run of such lines cheap.
            let pending = &self.buffer.pending;
            let bytes = &pending[..measure_complete_lines(pending).max(head_length)];
            let text = validate_utf8(bytes).or_else(|_| validate_utf8(&bytes[..head_length]));
            let text = text.map_err(|error| self.locate(error))?;
            let skipped_lines = split_lines(text).take_while(|(line, _)| predicate(line));
            let length = skipped_lines.last().map_or(0, |(_, end)| end);
            let is_done = length < text.len() || text.is_empty();
            self.advance(length);
            if is_done {
                return Ok(());
            }
        }
    }

    /// A second stream of the unparsed text, all of which is read into memory.
    pub(crate) fn duplicate(&mut self) -> Result<Self, IoError> {
        let input = Box::new(std::io::Cursor::new(self.copy_rest()?));
        Ok(Self { line_offset: self.line_offset, ..Self::new(self.name.clone(), input) })
    }

    pub(crate) fn copy_rest(&mut self) -> Result<Vec<u8>, IoError> {
        self.buffer.copy_rest().map_err(|kind| kind.in_file(&self.name))
    }

    /// Passes each chunk to `sink` in order, with the number of lines before it.
    pub(crate) fn parse<P: BlockParser>(
        &mut self,
        parser: &P,
        extent: Extent,
        mut sink: impl FnMut(P::Chunk, u64) -> Result<(), IoErrorKind> + Send,
    ) -> Result<(), IoError> {
        let parse_block = |block: Result<Vec<u8>, IoErrorKind>| {
            let bytes = block.map_err(|kind| kind.on_line(1))?;
            Ok((parser.parse(validate_utf8(&bytes)?)?, count_lines(&bytes)))
        };
        let parse_blocks = |blocks: Vec<_>| -> Vec<_> {
            // A small file is done before a thread pool could start.
            if blocks.len() <= 2 {
                blocks.into_iter().map(parse_block).collect()
            } else {
                blocks.into_par_iter().with_max_len(1).map(parse_block).collect()
            }
        };
        let mut deliver = |stream: &mut Self, results: Vec<Result<(P::Chunk, u64), BlockError>>| {
            results.into_iter().try_for_each(|result| {
                let (chunk, line_count) = result.map_err(|error| stream.locate(error))?;
                sink(chunk, stream.line_offset).map_err(|kind| kind.in_file(&stream.name))?;
                stream.line_offset += line_count;
                Ok(())
            })
        };
        let mut blocks = self.read_blocks(parser);
        let mut results = Vec::new();
        // While one batch is parsed, the previous one is delivered and the next is read.
        while extent == Extent::All && !self.is_finished() {
            let (next_blocks, next_results) = rayon::join(
                || deliver(self, results).map(|()| self.read_blocks(parser)),
                || parse_blocks(blocks),
            );
            blocks = next_blocks?;
            results = next_results;
        }
        deliver(self, results)?;
        deliver(self, parse_blocks(blocks))
    }

    /// An error stays in sequence with the blocks, so that it is reported with its line.
    fn read_blocks(&mut self, parser: &impl BlockParser) -> Vec<Result<Vec<u8>, IoErrorKind>> {
        let mut blocks = Vec::new();
        while blocks.len() < BLOCKS_PER_BATCH && !self.is_finished() {
            let Some(block) = self.read_block(parser, blocks.is_empty()).transpose() else { break };
            if block.is_err() {
                self.buffer.is_exhausted = true;
                self.buffer.pending.clear();
            }
            blocks.push(block);
        }
        blocks
    }

    /// `None` if a pipe has no complete row yet, unless `may_wait`.
    fn read_block(
        &mut self,
        parser: &impl BlockParser,
        may_wait: bool,
    ) -> Result<Option<Vec<u8>>, IoErrorKind> {
        let buffer = &mut self.buffer;
        let mut is_idle = false;
        while !buffer.is_exhausted {
            if is_idle || buffer.pending.len() >= BLOCK_BYTES {
                match parser.measure_complete_rows(&buffer.pending) {
                    0 if buffer.pending.len() > MAX_LINE_BYTES => {
                        return Err(IoErrorKind::LineTooLong);
                    }
                    0 if is_idle && !may_wait => return Ok(None),
                    0 => {}
                    length => {
                        let rest = buffer.pending.split_off(length);
                        return Ok(Some(std::mem::replace(&mut buffer.pending, rest)));
                    }
                }
            }
            is_idle = !buffer.read_more((!is_idle).then_some(Duration::ZERO))?;
        }
        Ok(Some(std::mem::take(&mut buffer.pending)))
    }
}

fn validate_utf8(bytes: &[u8]) -> Result<&str, BlockError> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        IoErrorKind::NotUtf8.on_line(count_lines(&bytes[..error.valid_up_to()]) + 1)
    })
}
