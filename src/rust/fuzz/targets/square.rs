//! A kinship table.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = fuzz::file_of("square", bytes);
    if let Ok(square) = genotypes::read::read_square(&path, &Default::default()) {
        assert_eq!(square.values.len(), square.size * square.size);
        for names in [square.row_names, square.column_names] {
            assert!(names.is_empty() || names.len() == square.size);
        }
    }
});
