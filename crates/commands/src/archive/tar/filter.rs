//! `tar -I`: a compressor that runs beside tar.

use sunaba_process::{Child, Disposition, Failure, Process, Signal, Stream};

pub(super) struct Filter(Child);

impl Filter {
    /// Starts `command` between tar and `archive`, and gives the stream that tar uses in its place.
    pub fn start(
        process: &Process,
        command: &[u8],
        archive: &Stream,
        unpacks: bool,
    ) -> Result<(Self, Stream), Failure> {
        let (mut child, (reader, writer), file) = (process.fork(), sunaba_vfs::pipe(), archive.handle().clone());
        let (input, output, ours) = if unpacks { (file, writer, reader) } else { (reader, file, writer) };
        child.set_descriptor(0, Some(input));
        child.set_descriptor(1, Some(output));
        let script = [command, if unpacks { b" -d" } else { b"" }].concat();
        if !unpacks {
            // Or a compressor that fails at once would end tar without a word.
            process.task().set_disposition(Signal::PIPE, Disposition::Ignore);
        }
        Ok((Self(child.start_attached(move |child| child.exec_shell(&script))?), process.attach(ours)))
    }

    /// Waits for it. tar must have dropped its stream.
    pub fn finish(self, process: &Process) -> Result<(), Failure> {
        match self.0.wait(process)?.status() {
            0 => Ok(()),
            status => Err(Failure::new(format_args!("Child returned status {status}"))),
        }
    }
}
