//! From a path or a stream to decompressed, decoded bytes.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{IoError, IoErrorKind};
use crate::limits::get_max_decompressed_bytes;

const MAGIC_BYTES: usize = 8;

pub(crate) type Input = Box<dyn Read + Send>;

/// The kind of file that the first bytes identify.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Container {
    Text,
    Workbook,
    Npy,
    Parquet,
}

/// The name and the bytes of a file; `-` is standard input.
pub(crate) fn open(path: &Path) -> Result<(String, Input), IoError> {
    if path == "-" {
        return Ok(("standard input".into(), Box::new(io::stdin())));
    }
    let name = path.display().to_string();
    match File::open(path) {
        Ok(file) => Ok((name, Box::new(file))),
        Err(error) => Err(IoErrorKind::Read(error).in_file(&name)),
    }
}

/// Identifies the container, and decompresses text.
pub(crate) fn detect_container(mut input: Input) -> Result<(Container, Input), IoErrorKind> {
    // A short first line is text, and a pipe may send no more until that line is answered.
    let mut magic = Vec::new();
    while magic.len() < MAGIC_BYTES && !(magic.ends_with(b"\n") && magic.is_ascii()) {
        if input.by_ref().take(1).read_to_end(&mut magic).map_err(IoErrorKind::Read)? == 0 {
            break;
        }
    }
    let input: Input = Box::new(Cursor::new(magic.clone()).chain(input));
    let unsupported = |what| Err(IoErrorKind::Unsupported { what });
    match magic[..] {
        [0x1f, 0x8b, ..] => {
            Ok((Container::Text, decompress(input, flate2::read::MultiGzDecoder::new)))
        }
        [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => {
            Ok((Container::Text, decompress(input, bzip2::read::MultiBzDecoder::new)))
        }
        [b'P', b'K', 3, 4, ..] => Ok((Container::Workbook, input)),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Ok((Container::Npy, input)),
        [b'P', b'A', b'R', b'1', 0x15, ..] => Ok((Container::Parquet, input)),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => unsupported("an xls or password-protected workbook"),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => unsupported("xz compression"),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => unsupported("zstd compression"),
        _ => Ok((Container::Text, input)),
    }
}

/// UTF-8 without a byte-order mark. Input that should be UTF-8 already is validated later, by line.
pub(crate) fn decode(input: Input, label: Option<&str>) -> Result<Input, IoErrorKind> {
    let find_encoding = |name: &str| {
        let error = || IoErrorKind::UnknownEncoding { name: name.into() };
        Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(error)
    };
    let encoding =
        label.map(find_encoding).transpose()?.filter(|&encoding| encoding != encoding_rs::UTF_8);
    let mut builder = DecodeReaderBytesBuilder::new();
    Ok(Box::new(builder.encoding(encoding).utf8_passthru(true).strip_bom(true).build(input)))
}

/// Wraps `input` in a decoder that fails beyond the maximum compression ratio.
fn decompress<D: Read + Send + 'static>(input: Input, new_decoder: fn(Input) -> D) -> Input {
    let compressed_bytes = Arc::new(AtomicU64::new(0));
    let counter = Arc::clone(&compressed_bytes);
    let record = move |byte_count| {
        counter.store(byte_count, Relaxed);
        Ok(())
    };
    let check = move |byte_count| match byte_count
        <= get_max_decompressed_bytes(compressed_bytes.load(Relaxed))
    {
        true => Ok(()),
        false => Err(IoErrorKind::CompressionRatioExceeded),
    };
    let decoder = new_decoder(Box::new(CountingReader { input, byte_count: 0, on_read: record }));
    Box::new(CountingReader { input: Box::new(decoder), byte_count: 0, on_read: check })
}

/// Calls `on_read` with the total number of bytes read.
struct CountingReader<F> {
    input: Input,
    byte_count: u64,
    on_read: F,
}

impl<F: Fn(u64) -> Result<(), IoErrorKind>> Read for CountingReader<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        self.byte_count += length as u64;
        (self.on_read)(self.byte_count).map_err(io::Error::other)?;
        Ok(length)
    }
}
