# The study that tools/demo runs. It goes through files, as a real one would.
library(pleioscan)
options(width = 100)

dir <- "demo-output"
dir.create(dir, showWarnings = FALSE)
plots <- file.path(dir, "simulated-plots.csv")
markers <- file.path(dir, "simulated-markers.vcf.gz")

set.seed(1)
simulated <- simulate_study()
write.csv(simulated$plots, plots, row.names = FALSE)
write_genotypes(simulated$genotypes, markers, overwrite = TRUE)

study <- run_study(
  plots,
  markers,
  traits = c("carotenoids", "dry_matter"),
  genotype = "germplasmName",
  annotation = simulated$annotation,
  directions = c(carotenoids = 1, dry_matter = 1),
  dir = dir,
  overwrite = TRUE
)

truth <- simulated$truth$loci
top <- head(tidy(study)[c("marker", "chr", "pos", "af", "p.value", "significant")], 10)
top$planted <- c(truth$kind, "")[match(top$marker, truth$marker, nrow(truth) + 1)]
cat("\nTop loci for carotenoids and dry matter (simulated data):\n")
print(as.data.frame(top), digits = 3, row.names = FALSE)
cat("\nManhattan plot: ", file.path(study$dir, "figures", "manhattan.png"), "\n", sep = "")
cat("Report:         ", study$report, "\n", sep = "")
