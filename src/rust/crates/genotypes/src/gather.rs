//! Picks the calls of some samples out of packed markers.

use crate::{Block, Encoding};

/// The bits that one word holds wherever in a byte they start, in whole calls of either encoding.
const PIECE: usize = 48;
const WORD: usize = size_of::<u64>();

/// The calls of the `chosen` samples, in that order, packed marker after marker.
pub fn gather(block: &Block, chosen: &[usize]) -> Vec<u8> {
    let width = block.encoding.bytes_per_marker(chosen.len());
    let call = if block.encoding == Encoding::TwoBit { 2 } else { 16 };
    let stretches = chosen.chunk_by(|a, b| a + 1 == *b).flat_map(|run| run.chunks(PIECE / call));
    let mut written = 0;
    let pieces: Vec<_> = stretches
        .map(|samples| Piece::new(call * samples[0], call * samples.len(), &mut written))
        .collect();

    let mut bytes = vec![0; width * block.len() + WORD];
    let stored = block.encoding.bytes_per_marker(block.samples);
    for (marker, calls) in block.iter().enumerate() {
        let out = &mut bytes[marker * width..];
        let onwards = &block.bytes()[marker * stored..];
        if 2 * pieces.len() < chosen.len() && onwards.len() >= stored + WORD {
            by_pieces(onwards, &pieces, out);
        } else {
            by_samples(calls.bytes, block.encoding, chosen, out);
        }
    }
    bytes.truncate(width * block.len());
    bytes
}

/// Consecutive calls, and how the word that holds them is moved into place.
struct Piece {
    from: usize,
    to: usize,
    mask: u64,
    turn: u32,
    /// The bits of the bytes that it completes.
    finished: u32,
}

impl Piece {
    /// For `length` bits from the bit `first` on, which follow those `written`.
    fn new(first: usize, length: usize, written: &mut usize) -> Self {
        let (to, offset) = (*written / 8, *written % 8);
        *written += length;
        Self {
            from: first / 8,
            to,
            mask: ((1 << length) - 1) << offset,
            turn: ((64 + offset - first % 8) % 64) as u32,
            finished: ((offset + length) / 8 * 8) as u32,
        }
    }
}

/// Both slices have a word to spare.
fn by_pieces(calls: &[u8], pieces: &[Piece], out: &mut [u8]) {
    let mut pending = 0;
    for piece in pieces {
        let word = u64::from_le_bytes(calls[piece.from..][..WORD].try_into().expect("a word"));
        pending |= word.rotate_left(piece.turn) & piece.mask;
        out[piece.to..][..WORD].copy_from_slice(&pending.to_le_bytes());
        pending >>= piece.finished;
    }
}

fn by_samples(calls: &[u8], encoding: Encoding, chosen: &[usize], out: &mut [u8]) {
    match encoding {
        Encoding::TwoBit => {
            let code = |sample: usize| calls[sample / 4] >> (2 * (sample % 4)) & 3;
            for (byte, four) in out.iter_mut().zip(chosen.chunks(4)) {
                *byte = match *four {
                    [a, b, c, d] => code(a) | code(b) << 2 | code(c) << 4 | code(d) << 6,
                    _ => four.iter().rfold(0, |packed, &sample| packed << 2 | code(sample)),
                };
            }
        }
        Encoding::Fixed { .. } => {
            let pairs = calls.as_chunks::<2>().0;
            for (pair, &sample) in out.as_chunks_mut().0.iter_mut().zip(chosen) {
                *pair = pairs[sample];
            }
        }
    }
}
