# Quality control and writing, beside plink2 and bcftools.
#
# Both sides start from files: the simulated panel of 2,000 samples by 20,000 markers as PLINK
# files, or as a VCF for bcftools, which has one thread for this. Our times include the reading.
# A sequenced panel has far more markers than samples, so one that plink2 makes up is filtered too.
# Each run writes new files. To replace a file safely we wait for the disk, and the peers do not.
prefix <- file.path(tempdir(), "panel")
panel <- admixed_panel()
write_genotypes(panel, prefix)
vcf <- write_genotypes(panel[1:500, ], paste0(prefix, ".vcf"))
sequenced <- file.path(tempdir(), "sequenced")
run_peer("plink2", "--dummy", 300, "1000000", "acgt", "--seed", 1, "--make-bed", "--out", sequenced)

new_file <- function(extension = "") tempfile("output", fileext = extension)

# Each run's files are deleted before the next, so that the page cache does not keep growing.
many_seconds <- function(code) {
  code <- rlang::enquo(code)
  once <- function() {
    unlink(Sys.glob(file.path(tempdir(), "output*")))
    seconds(!!code, 1)
  }
  stats::median(replicate(25, once()))
}

plink <- function(..., files = prefix) {
  run_peer("plink2", "--bfile", files, ..., "--threads", 2, "--out", new_file())
}
statistics <- function(geno) list(marker_info(geno), sample_info(geno))
write <- function(geno, extension) write_genotypes(geno, new_file(extension))
filtering <- function(workload, files) {
  ratio_row(
    workload,
    "plink2",
    many_seconds(plink("--maf", 0.2, "--make-bed", files = files)),
    many_seconds(write(filter_markers(read_genotypes(files), maf = 0.2), ".bed"))
  )
}

publish(
  "quality",
  rbind(
    ratio_row(
      "Marker and sample statistics",
      "plink2",
      many_seconds(plink("--freq", "--hardy", "--missing", "--het")),
      many_seconds(statistics(read_genotypes(prefix)))
    ),
    filtering("Filtering by frequency", prefix),
    filtering("Filtering 300 samples by a million markers", sequenced),
    ratio_row(
      "Writing a compressed VCF",
      "plink2",
      seconds(plink("--export", "vcf", "bgz"), 1),
      seconds(write(read_genotypes(prefix), ".vcf.gz"), 1)
    ),
    ratio_row(
      "Duplicates among 500 samples",
      "bcftools gtcheck",
      seconds(run_peer("bcftools", "gtcheck", "-e", 0, "-u", "GT", "--no-HWE-prob", vcf), 1),
      seconds(find_duplicates(read_genotypes(vcf)))
    )
  )
)
