//! A .fam, a .bim and a .bed file, parted by `@`.
#![no_main]

use fuzz::{check, file_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(3, |&byte| byte == b'@');
    let [fam, bim, bed] =
        ["fam", "bim", "bed"].map(|name| file_of(name, parts.next().unwrap_or(&[])));
    genotypes::read::read_plink([&bed, &bim, &fam], None, &Default::default())
        .iter()
        .for_each(check);
});
