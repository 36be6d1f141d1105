//! Atomic file replacement: the destination is either complete or unchanged.
//!
//! Output goes to an unnamed file, which the operating system reclaims however the process ends.
//! It gets a name only for the final `rename`, so no signal handler is needed to clean up.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::error::{IoError, IoErrorKind};

/// The longest chain of symbolic links that Linux follows.
const MAX_LINK_DEPTH: usize = 40;
const BUFFER_BYTES: usize = 1 << 16;

/// Replaces the file at `path` with `contents`, or on any failure leaves it unchanged.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<(), IoError> {
    let mut file = AtomicFile::create(path)?;
    file.write_all(contents.as_ref()).map_err(|error| file.error(error))?;
    file.commit()
}

/// Returns an error if `output` is one of the `inputs`, under any name or link. An input of `-` is
/// standard input.
pub fn check_not_input(
    output: impl AsRef<Path>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<(), IoError> {
    let output = output.as_ref();
    let Some(output_handle) = open_handle(output) else { return Ok(()) };
    let is_output = |input: &Path| {
        let handle = if input == "-" { Handle::stdin().ok() } else { open_handle(input) };
        handle.is_some_and(|handle| handle == output_handle)
    };
    if inputs.into_iter().any(|input| is_output(input.as_ref())) {
        return Err(IoErrorKind::OverwritesInput.in_file(&output.display().to_string()));
    }
    Ok(())
}

/// The identity of a regular file. Opening a named pipe to identify it would block.
fn open_handle(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// A buffered file that replaces its destination on [`AtomicFile::commit`], and leaves no trace if
/// it is dropped or the process is killed first.
///
/// Symbolic links are followed, and an existing file's permissions are kept. A device, a pipe or
/// an open descriptor such as `/dev/stderr` is appended to directly.
pub struct AtomicFile {
    name: String,
    file: BufWriter<File>,
    /// `None` if `file` is the destination itself.
    destination: Option<Destination>,
}

struct Destination {
    path: PathBuf,
    permissions: Option<Permissions>,
}

impl AtomicFile {
    /// Opens the file. To learn before long work that `path` is not writable, create one and drop it.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, IoError> {
        let name = path.as_ref().display().to_string();
        let (file, destination) =
            open_output(path.as_ref()).map_err(|error| IoErrorKind::Write(error).in_file(&name))?;
        Ok(Self { name, file: BufWriter::with_capacity(BUFFER_BYTES, file), destination })
    }

    /// Adds this file's name to an error from writing to it.
    pub fn error(&self, error: io::Error) -> IoError {
        IoErrorKind::Write(error).in_file(&self.name)
    }

    /// Flushes the file and moves it to its destination.
    pub fn commit(self) -> Result<(), IoError> {
        // There is no fsync, which can take longer than a small job. Ext4 and Btrfs write the data
        // before a rename that replaces a file, and a crash of the process needs no more.
        let result = match (self.file.into_inner(), self.destination) {
            (Err(error), _) => Err(error.into_error()),
            (Ok(file), Some(destination)) => destination.replace_with(&file),
            (Ok(_), None) => Ok(()),
        };
        result.map_err(|error| IoErrorKind::Write(error).in_file(&self.name))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Destination {
    fn replace_with(self, file: &File) -> io::Result<()> {
        let link_or_copy = |path: &Path| {
            link_unnamed(file, path).or_else(|_| copy_unnamed(file, path, &self.permissions))
        };
        if let Some(permissions) = &self.permissions {
            file.set_permissions(permissions.clone())?;
        }
        let directory = self.path.with_file_name("");
        let named =
            tempfile::Builder::new().prefix(".widemargin-").make_in(directory, link_or_copy)?;
        named.persist(&self.path).map_err(|failure| failure.error)
    }
}

fn open_output(path: &Path) -> io::Result<(File, Option<Destination>)> {
    let follow_link = |link: &PathBuf| {
        let target = fs::read_link(link).ok()?;
        Some(link.with_file_name("").join(target))
    };
    let links = std::iter::successors(Some(std::path::absolute(path)?), follow_link);
    let mut links: Vec<PathBuf> = links.take(MAX_LINK_DEPTH).collect();
    let metadata = fs::metadata(path).ok();
    if let Some(metadata) = &metadata {
        if let Some(stream) = find_standard_stream(path) {
            return Ok((stream, None));
        }
        // This also fails for a directory and for a read-only file.
        let file = File::options().append(true).open(path)?;
        let is_descriptor =
            |link: &PathBuf| link.starts_with("/dev/fd") || link.starts_with("/proc");
        if !metadata.is_file() || links.iter().any(is_descriptor) {
            return Ok((file, None));
        }
    }
    let path = links.pop().unwrap_or_else(|| path.into());
    let file = create_unnamed(&path.with_file_name(""))?;
    let permissions = metadata.map(|metadata| metadata.permissions());
    Ok((file, Some(Destination { path, permissions })))
}

/// A duplicate of standard output or error, if it is redirected to the file at `path`. It shares
/// the stream's offset, so that neither overwrites what the other wrote.
fn find_standard_stream(path: &Path) -> Option<File> {
    let handle = open_handle(path)?;
    let mut streams = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
    streams.find(|stream| *stream == handle)?.as_file().try_clone().ok()
}

/// An `O_TMPFILE` file where the file system has them, which can be linked without a copy.
fn create_unnamed(directory: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags};
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        if let Ok(descriptor) = rustix::fs::open(directory, flags, Mode::from_raw_mode(0o666)) {
            return Ok(descriptor.into());
        }
    }
    tempfile::tempfile_in(directory)
}

#[cfg(target_os = "linux")]
fn link_unnamed(file: &File, path: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let source = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, source, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link_unnamed(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

fn copy_unnamed(mut file: &File, path: &Path, permissions: &Option<Permissions>) -> io::Result<()> {
    let mut copy = File::create_new(path)?;
    let mut fill = || {
        if let Some(permissions) = permissions {
            copy.set_permissions(permissions.clone())?;
        }
        file.rewind()?;
        io::copy(&mut file, &mut copy).map(drop)
    };
    fill().inspect_err(|_| _ = fs::remove_file(path))
}
