//! The judge's handle on one helper process.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use super::folder::Folder;
use super::wire::{self, Abilities, Reply, Request, Setup};
use super::{helper, sys};

pub struct Helper {
    // In this order: the folder's descriptor is closed before the process is waited for.
    pub folder: Folder,
    /// The trees of its last job.
    pub readable: Vec<PathBuf>,
    process: Process,
}

/// Dropping it ends the helper, and with it any run.
struct Process {
    child: Child,
    socket: Arc<UnixStream>,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.socket.shutdown(Shutdown::Both);
        let _ = self.child.wait();
    }
}

impl Helper {
    pub fn start(setup: &Setup) -> io::Result<(Self, Abilities)> {
        let (ours, theirs) = UnixStream::pair()?;
        let child = Command::new(own_executable()?)
            .arg0("judge")
            .arg(helper::FLAG)
            .env_clear()
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        let process = Process { child, socket: Arc::new(ours) };
        wire::send(&process.socket, setup, &[]).map_err(explain)?;
        let (Reply::Ready(abilities), mut fds) = receive(&process.socket)? else {
            return Err(out_of_turn());
        };
        let folder = Folder::new(fds.pop().ok_or_else(out_of_turn)?, abilities.account);
        Ok((Self { folder, readable: Vec::new(), process }, abilities))
    }

    pub fn socket(&self) -> &Arc<UnixStream> {
        &self.process.socket
    }

    pub fn send(&self, request: &Request, fds: &[BorrowedFd]) -> io::Result<()> {
        wire::send(self.socket(), request, fds).map_err(explain)
    }

    pub fn receive(&self) -> io::Result<Reply> {
        Ok(receive(self.socket())?.0)
    }

    /// An idle helper says nothing, so a socket with something to read has been closed.
    pub fn is_alive(&self) -> bool {
        matches!(sys::readable([Some(self.socket().as_fd())], Some(Duration::ZERO)), Ok([false]))
    }

    pub fn dismiss(&self) {
        let _ = self.socket().shutdown(Shutdown::Both);
    }
}

/// On Linux, the very file that is running, even if an upgrade has since replaced it.
fn own_executable() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    if link.exists() { Ok(link) } else { std::env::current_exe() }
}

fn receive(socket: &UnixStream) -> io::Result<(Reply, Vec<OwnedFd>)> {
    match wire::receive(socket).map_err(explain)? {
        (Reply::Failed(reason), _) => Err(io::Error::other(reason)),
        reply => Ok(reply),
    }
}

fn explain(error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe | ErrorKind::ConnectionReset => {
            io::Error::other("its helper process was killed")
        }
        _ => error,
    }
}

pub fn out_of_turn() -> io::Error {
    io::Error::other("its helper process answered out of turn")
}
