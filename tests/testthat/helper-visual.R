# A small simulated `study` with its joint `scan` of two traits and their scans one by one, `each`.
plotted <- cached(function() {
  withr::local_seed(1)
  study <- simulate_study(accessions = 250, markers = 1500, chromosomes = 3)
  run <- function(scanner, formula = cbind(carotenoids, dry_matter) ~ 1, ...) {
    quietly(scanner(formula, study$values, study$genotypes, "germplasmName", ...))
  }
  list(study = study, run = run, scan = run(gwas), each = run(gwas_each))
})

# The data as drawn of the layers with this geom, stacked, in the `columns` asked for.
geom_data <- function(plot, geom, columns) {
  own <- vapply(plot$layers, function(layer) inherits(layer$geom, geom), TRUE)
  layers <- Filter(nrow, drawn(plot)[own])
  do.call(rbind, lapply(layers, `[`, columns))
}

p_table <- function(p, chr = "1", pos = seq_along(p)) {
  tibble::tibble(marker = paste0("m", seq_along(p)), chr = chr, pos = pos, p.value = p)
}

named_markers <- function(plot) {
  plot$data$marker[nzchar(plot$data$label)]
}
