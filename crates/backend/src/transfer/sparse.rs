//! Writing a file without filling its holes.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

/// A new file, in which blocks of zeros become holes.
pub(super) struct Sparse(pub File);

impl Sparse {
    const BLOCK: usize = 4096;

    /// Gives the file its length, in case it ends in a hole.
    pub fn finish(mut self) -> io::Result<File> {
        let length = self.0.stream_position()?;
        self.0.set_len(length)?;
        Ok(self.0)
    }
}

impl Write for Sparse {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        let is_hole = |block: &[u8]| block == [0; Self::BLOCK];
        let starts_with_hole = data.chunks(Self::BLOCK).next().is_some_and(is_hole);
        let run =
            data.chunks(Self::BLOCK).take_while(|block| is_hole(block) == starts_with_hole).map(<[u8]>::len).sum();
        if starts_with_hole {
            self.0.seek(SeekFrom::Current(run as i64)).map(|_| run)
        } else {
            self.0.write(&data[..run])
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
