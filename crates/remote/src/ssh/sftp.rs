//! File contents over SFTP.

use std::io::{self, Read, Write};
use std::sync::Arc;
use std::time::Duration;

use russh_sftp::client::SftpSession;
use russh_sftp::client::error::Error as SftpError;
use russh_sftp::client::fs::File;
use russh_sftp::protocol::{FileAttributes, OpenFlags, StatusCode};
use sunaba_backend::{Error, ErrorKind, FileWriter, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::connection::{Slot, broken};
use crate::runtime::Patience;

const STALL: Duration = Duration::from_secs(150);

type Session = (Arc<SftpSession>, Slot);

struct Remote {
    file: File,
    path: String,
    session: Session,
}

pub(super) fn download(session: &Session, path: &str) -> Result<Box<dyn Read + Send>> {
    let remote = open(session, path, OpenFlags::READ, FileAttributes::empty())?;
    // A server opens a directory without complaint.
    if session
        .1
        .wait(&Patience::within(STALL), "SFTP", remote.file.metadata())?
        .is_ok_and(|found| found.file_type().is_dir())
    {
        return Err(Error::fs("EISDIR", "open", path));
    }
    Ok(Box::new(remote))
}

pub(super) fn upload(session: &Session, path: &str) -> Result<Box<dyn FileWriter>> {
    // An upload is always a temporary file, which gets its real mode when it is whole.
    let private = FileAttributes { permissions: Some(0o600), ..FileAttributes::empty() };
    Ok(Box::new(open(session, path, OpenFlags::WRITE | OpenFlags::CREATE | OpenFlags::TRUNCATE, private)?))
}

fn open(session: &Session, path: &str, flags: OpenFlags, attributes: FileAttributes) -> Result<Remote> {
    let file = session.1.wait(
        &Patience::within(STALL),
        "SFTP",
        session.0.open_with_flags_and_attributes(path, flags, attributes),
    )?;
    let file = file.map_err(|error| match error {
        SftpError::Status(status) if status.status_code == StatusCode::NoSuchFile => Error::fs("ENOENT", "open", path),
        SftpError::Status(status) if status.status_code == StatusCode::PermissionDenied => {
            Error::fs("EACCES", "open", path)
        }
        SftpError::Status(status) => {
            Error::new(ErrorKind::Api, format!("SFTP cannot open '{path}': {}", status.error_message))
        }
        error => {
            session.1.forget_sftp();
            broken(error)
        }
    })?;
    Ok(Remote { file, path: path.to_owned(), session: session.clone() })
}

fn wait<T>(session: &Session, path: &str, step: impl Future<Output = io::Result<T>>) -> Result<T> {
    session.1.wait(&Patience::within(STALL), "SFTP", step)?.map_err(|error| {
        Error::new(ErrorKind::Network, format!("the transfer of '{path}' failed: {error}"))
            .with_hint("The connection broke, or the machine's disk is full.")
    })
}

impl Read for Remote {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(wait(&self.session, &self.path, self.file.read(buffer))?)
    }
}

impl Write for Remote {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(wait(&self.session, &self.path, self.file.write(bytes))?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(wait(&self.session, &self.path, self.file.flush())?)
    }
}

impl FileWriter for Remote {
    fn finish(mut self: Box<Self>) -> Result<()> {
        wait(&self.session, &self.path, self.file.shutdown())
    }
}
