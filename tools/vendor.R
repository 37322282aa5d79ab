# Trims the crates that `cargo vendor` wrote to FOLDER/crates, makes FOLDER a Cargo home that uses
# them, and credits them in inst/AUTHORS. Run by tools/cran, in its copy of the package.
folder <- commandArgs(trailingOnly = TRUE)

platforms <- c(
  outer(
    c("x86_64", "aarch64"),
    c("unknown-linux-gnu", "unknown-linux-musl", "apple-darwin"),
    FUN = paste,
    sep = "-"
  ),
  "x86_64-pc-windows-gnu",
  "x86_64-unknown-freebsd"
)
cargo <- function(...) {
  arguments <- c(..., "--locked", "--manifest-path", "src/rust/Cargo.toml")
  output <- system2("cargo", arguments, stdout = TRUE)
  stopifnot(is.null(attr(output, "status")))
  output
}
tree <- cargo("tree --edges normal,build --prefix none", paste("--target", platforms))
crates <- jsonlite::fromJSON(cargo("metadata --format-version 1"))$packages
crates <- crates[!is.na(crates$source), ]
crates$path <- file.path(folder, "crates", paste0(crates$name, "-", crates$version))
crates$compiled <- paste0(crates$name, " v", crates$version) %in% sub(" \\(.*", "", tree)

keep_only <- function(path, kept) {
  unlink(file.path(path, setdiff(dir(path, all.files = TRUE, no.. = TRUE), kept)), recursive = TRUE)
}

# Cargo wants the manifest of every crate in the lock file, even of those that it never compiles.
for (path in crates$path[!crates$compiled]) {
  keep_only(path, c("Cargo.toml", ".cargo-checksum.json"))
  dir.create(file.path(path, "src"))
  file.create(file.path(path, "src/lib.rs"))
}
unused <- c("tests", "test_data", "benches", "examples", "Cargo.lock", "Cargo.toml.orig", ".github")
unlink(outer(crates$path, c(unused, "CHANGELOG.md"), file.path), recursive = TRUE)

# Of the bindings to all of Windows, only those that wait on a thread are compiled.
for (path in file.path(
  crates$path[crates$compiled & crates$name == "windows-sys"],
  "src/Windows"
)) {
  keep_only(path, c("mod.rs", "Win32"))
  keep_only(file.path(path, "Win32"), c("mod.rs", "Foundation", "System"))
  keep_only(file.path(path, "Win32/System"), c("mod.rs", "Threading", "WindowsProgramming"))
}

for (path in file.path(crates$path, ".cargo-checksum.json")) {
  checksums <- jsonlite::read_json(path)
  present <- file.exists(file.path(dirname(path), names(checksums$files)))
  checksums$files <- checksums$files[present & names(checksums$files) != "src/lib.rs"]
  jsonlite::write_json(checksums, path, auto_unbox = TRUE)
}

writeLines(
  c(
    "net.offline = true",
    "source.crates-io.replace-with = 'vendored'",
    "source.vendored.directory = 'vendor/crates'"
  ),
  file.path(folder, "config.toml")
)

credits <- with(crates[crates$compiled, ], {
  people <- vapply(authors, function(names) toString(sub(" *<.*", "", names)), "")
  people <- ifelse(nzchar(people), people, paste("the authors of", name))
  paste0(name, " ", version, "\n  By ", people, "\n  Licence: ", license, "\n")
})
introduction <- c(
  "pleioscan includes these Rust crates, whose authors hold their copyright. Their sources and",
  "licence files are in src/rust/vendor.tar.xz of the source package. Parts of faer derive from",
  "Eigen (MPL-2.0), LAPACK and SuiteSparse (BSD-3-Clause), as its COPYING files say.",
  ""
)
writeLines(c(introduction, credits), "inst/AUTHORS", useBytes = TRUE)
cat(
  "Copyright: See inst/AUTHORS for the included Rust crates.\n",
  file = "DESCRIPTION",
  append = TRUE
)
