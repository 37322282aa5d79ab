# A two-trait scan of 5,000 samples from PLINK files on disk, in a fresh process: its peak memory,
# and its time against the floor, which is the rotation of the markers alone in NumPy's BLAS.
# PLEIOSCAN_LARGE_MARKERS sets another size, and only the full size is published.
samples <- 5000
markers <- as.numeric(Sys.getenv("PLEIOSCAN_LARGE_MARKERS", 1e6))
families <- 25

# Bytes of four calls each, in a column for each of 99 frequencies.
byte_pool <- function(rows) {
  vapply(
    1:99 / 100,
    function(frequency) {
      codes <- c(3, 2, 0)[1 + stats::rbinom(4 * rows, 2, frequency)]
      as.raw(c(1, 4, 16, 64) %*% matrix(codes, 4))
    },
    raw(rows)
  )
}

# Unlinked markers without missing calls, whose frequencies differ among the families.
write_panel <- function(prefix, rows = 1e5) {
  pool <- byte_pool(rows)
  bed <- withr::local_connection(file(paste0(prefix, ".bed"), "wb"))
  writeBin(as.raw(c(0x6c, 0x1b, 0x01)), bed)
  width <- samples / families / 4
  for (count in diff(unique(c(seq(0, markers, 1e4), markers)))) {
    ancestral <- rep(stats::runif(count, 0.1, 0.9), each = families)
    column <- floor(98.9 * stats::rbeta(length(ancestral), 9 * ancestral, 9 * (1 - ancestral)))
    starts <- column * rows + sample.int(rows - width, length(column), replace = TRUE)
    writeBin(pool[sequence(rep(width, length(starts)), starts)], bed)
  }
  write <- function(extension, ...) {
    data.table::fwrite(data.frame(...), paste0(prefix, extension), sep = "\t", col.names = FALSE)
  }
  index <- seq_len(markers)
  write(".bim", ceiling(20 * index / markers), paste0("m", index), 0, 100L * index, "C", "A")
  write(".fam", 0, paste0("s", seq_len(samples)), 0, 0, 0, -9)
}

# Two traits with 500 small loci, and a large one at the last marker.
simulate_traits <- function(geno) {
  normal <- function(rows) matrix(stats::rnorm(2 * rows), rows)
  polygenic <- scale(as.matrix(geno[, sample(markers, 500)]) %*% normal(500))
  y <- polygenic + normal(samples) + 0.5 * as.matrix(geno[, markers])[, 1]
  data.frame(id = rownames(geno), y1 = y[, 1], y2 = y[, 2] + 0.4 * y[, 1])
}

scan_from_disk <- function(path, data) {
  geno <- pleioscan::read_genotypes(path, on_disk = TRUE)
  time <- system.time(scan <- pleioscan::gwas(cbind(y1, y2) ~ 1, data, geno, "id", threads = 2))
  table <- pleioscan::tidy(scan)
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  list(
    seconds = time[["elapsed"]],
    peak_gb = 1024e-9 * as.numeric(gsub("[^0-9]", "", peak)),
    top = which.min(table$p.value),
    failed = sum(is.na(table$p.value))
  )
}

# The median of five products with 4,096 markers, scaled to all.
rotation_seconds <- function(type) {
  script <- c(
    "import numpy, sys, timeit",
    "n = int(sys.argv[1])",
    "u, x = (numpy.random.rand(n, k).astype(sys.argv[2]) for k in (n, 4096))",
    "print(numpy.median(timeit.repeat(lambda: u @ x, number=1, repeat=5)) / 4096)"
  )
  python <- peer_path("python", "python")
  markers * as.numeric(run_peer(python, "-c", paste(script, collapse = "\n"), samples, type))
}

set.seed(1)
path <- tempfile(fileext = ".bed")
write_panel(sub("\\.bed$", "", path))
data <- simulate_traits(read_genotypes(path, on_disk = TRUE))
run <- callr::r(scan_from_disk, list(path, data))
stopifnot(run$top == markers, run$failed == 0)

floors <- c(rotation_seconds("float32"), rotation_seconds("float64"))
table <- data.frame(
  samples = as.integer(samples),
  markers = as.integer(markers),
  peak_gb = run$peak_gb,
  peak_limit_gb = 2,
  seconds = run$seconds,
  floor = paste("the rotation in", c("single", "double"), "precision"),
  floor_seconds = floors,
  times_floor = run$seconds / floors,
  limit = 1.3
)
if (markers == 1e6) {
  publish("large", table)
} else {
  print(table, row.names = FALSE)
}
