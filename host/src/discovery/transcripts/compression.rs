//! Opens a transcript's file, and unpacks it if it is compressed. Codex can compress its older transcripts with zstd.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// The bytes of the transcript at `path`. Compression is told from the content, so this also works for a pipe.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let (mut file, mut start) = (File::open(path)?, Vec::new());
    file.by_ref().take(ZSTD_MAGIC.len() as u64).read_to_end(&mut start)?;
    let is_compressed = start == ZSTD_MAGIC;
    let bytes = Cursor::new(start).chain(file);
    if is_compressed { Ok(Box::new(Unpacker::new(BufReader::new(bytes)))) } else { Ok(Box::new(bytes)) }
}

/// Reads one zstd frame after another. The library's own reader stops after the first.
struct Unpacker<R> {
    packed: R,
    frame: FrameDecoder,
}

impl<R: BufRead> Unpacker<R> {
    fn new(packed: R) -> Self {
        Self { packed, frame: FrameDecoder::new() }
    }
}

impl<R: BufRead> Read for Unpacker<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            let progress = if !self.frame.is_finished() {
                self.frame.decode_blocks(&mut self.packed, BlockDecodingStrategy::UptoBlocks(1)).map(drop)
            } else if self.packed.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.frame.reset(&mut self.packed)
            };
            progress.map_err(|_| io::Error::other("its compressed data is damaged or cut short"))?;
        }
        self.frame.read(buffer)
    }
}
