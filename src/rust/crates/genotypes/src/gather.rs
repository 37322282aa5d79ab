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
    let pieces: Vec<_> = stretches.map(|piece| (call * piece[0], call * piece.len())).collect();

    let mut bytes = vec![0; width * block.len() + WORD];
    let mut padded = vec![0; block.encoding.bytes_per_marker(block.samples) + WORD];
    for (marker, calls) in block.iter().enumerate() {
        let out = &mut bytes[marker * width..];
        if 2 * pieces.len() < chosen.len() {
            padded[..calls.bytes.len()].copy_from_slice(calls.bytes);
            by_pieces(&padded, &pieces, out);
        } else {
            by_samples(calls.bytes, block.encoding, chosen, out);
        }
    }
    bytes.truncate(width * block.len());
    bytes
}

/// A piece is a first bit and a length. Both slices have a word to spare.
fn by_pieces(calls: &[u8], pieces: &[(usize, usize)], out: &mut [u8]) {
    let (mut pending, mut written) = (0, 0);
    for &(from, length) in pieces {
        let word = u64::from_le_bytes(calls[from / 8..][..WORD].try_into().expect("a word"));
        pending |= (word >> (from % 8) & ((1 << length) - 1)) << (written % 8);
        out[written / 8..][..WORD].copy_from_slice(&pending.to_le_bytes());
        pending >>= (written % 8 + length) / 8 * 8;
        written += length;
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
