# The peers of the scans. Each gives its seconds for all the markers of `geno`, with the kinship
# given and its own decomposition included. `y` and `covariates` are matrices over geno's samples.

write_numbers <- function(x) {
  path <- tempfile()
  data.table::fwrite(as.data.frame(x), path, sep = "\t", col.names = FALSE)
  path
}

# With `markers`, GEMMA runs on that many, evenly spaced. Its time for one marker is taken as its
# start-up and counted once, and the rest is scaled.
gemma_seconds <- function(y, covariates, geno, kinship, markers = NULL) {
  model <- c(
    c("-p", write_numbers(y), "-k", write_numbers(kinship), "-n", seq_len(ncol(y))),
    if (!is.null(covariates)) c("-c", write_numbers(cbind(1, covariates))),
    c("-lmm", 1, "-maf", 0, "-outdir", tempdir())
  )
  run <- function(...) seconds(run_peer("gemma", ..., model), times = 1)
  if (is.null(markers)) {
    prefix <- with_phenotypes(plink_prefix(geno), y)
    return(run("-bfile", prefix))
  }
  on_subset <- function(count) {
    dosages <- t(as.matrix(geno[, round(seq(1, ncol(geno), length.out = count))]))
    file <- write_numbers(data.frame(rownames(dosages), "A", "C", dosages))
    run("-g", file)
  }
  start_up <- on_subset(1)
  start_up + (on_subset(markers) - start_up) * (ncol(geno) - 1) / (markers - 1)
}

with_phenotypes <- function(prefix, y) {
  path <- paste0(prefix, ".fam")
  data.table::fwrite(cbind(utils::read.table(path)[1:5], y), path, sep = " ", col.names = FALSE)
  prefix
}

jamma_seconds <- function(y, geno, kinship) {
  arguments <- c(
    c("-bfile", with_phenotypes(plink_prefix(geno), y), "-k", write_numbers(kinship)),
    c("-lmm", 1, "-maf", 0, "-outdir", tempdir(), "--no-telemetry")
  )
  seconds(run_peer(peer_path("python", "jamma"), arguments), times = 1)
}

# gaston takes whole dosages only. It is timed inside its own R process, on loaded genotypes.
gaston_seconds <- function(y, covariates, geno, kinship) {
  input <- tempfile()
  saveRDS(list(y = y, x = cbind(1, covariates), g = round(as.matrix(geno)), k = kinship), input)
  script <- "
    input <- readRDS(commandArgs(TRUE))
    calls <- gaston::as.bed.matrix(input$g)
    calls@snps$chr <- 1L
    cat(system.time(gaston::association.test(calls, input$y, input$x, 'lmm', test = 'wald',
      eigenK = eigen(input$k, symmetric = TRUE)))[['elapsed']], fill = TRUE)"
  output <- withr::with_envvar(
    c(R_LIBS = "", R_HOME = NA, R_LIBS_SITE = NA, LD_LIBRARY_PATH = NA),
    run_peer(peer_path("r", "Rscript"), "-e", gsub("\n +e", " e", script), input)
  )
  as.numeric(utils::tail(output, 1))
}
