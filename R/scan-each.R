#' Scan many traits, each on its own
#'
#' Use this for a first look at many traits, or when you do not need a joint test. It runs a
#' single-trait [gwas()] for each trait, on that trait's own accessions and weights.
#'
#' It is faster than calling [gwas()] for each trait. The kinship is computed only once, and traits
#' with the same accessions and weights share most of the remaining work.
#'
#' @inheritParams gwas
#' @param formula `cbind(y1, y2, ...) ~ covariates`, with any number of traits.
#' @param weights As in [gwas()], but several columns are not averaged: give one for each trait.
#' @return A list of scans, named by trait. Its [tidy()][tidy.pleioscan_scan] and `glance()` tables
#'   have a `trait` column.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scans <- gwas_each(cbind(carotenoids, dry_matter, root_yield) ~ 1, study$values,
#'   study$genotypes,
#'   id = "germplasmName"
#' )
#' scans
#' tidy(scans, "effects")
#' scans$root_yield
#' @export
gwas_each <- function(
  formula,
  data,
  genotypes,
  id,
  kinship = NULL,
  weights = NULL,
  shared = NULL,
  specific = NULL,
  variances = c("auto", "per_marker", "screened", "null"),
  coding = "additive",
  loco = FALSE,
  threads = NULL,
  min_carriers = 5,
  checkpoint = NULL,
  random = NULL
) {
  call <- environment()
  check_formula(formula, 2)
  check_genotypes(genotypes)
  coding <- checked_coding(coding, genotypes$ploidy)
  settings <- scan_settings(variances, coding, loco, min_carriers, kinship)
  threads <- resolve_threads(threads)
  kernels <- checked_kernels(kinship)
  given <- kernels$first
  traits <- trait_expressions(as_utf8(formula))
  specific <- as_utf8(specific)
  check_specific(specific, names(traits))
  by_name <- rlang::is_bare_list(weights) && rlang::is_named(weights)
  if (by_name) {
    check_known(names(weights), names(traits), "among the traits", "weights", call)
    weights <- unname(weights[match(names(traits), as_utf8(names(weights)))])
  } else if (length(weights) > 1 && length(weights) != length(traits)) {
    abort_argument(weights, "one column, or one for each trait", "weights", call)
  }

  model_of <- function(index) {
    trait <- names(traits)[index]
    own <- traits[index]
    formula[[2]] <- if (identical(own[[1]], name_symbols(trait)[[1]])) {
      own[[1]]
    } else {
      as.call(c(quote(cbind), with_symbol_names(own)))
    }
    build_model(
      formula,
      data,
      id,
      genotypes,
      kernels,
      weights = if (by_name || length(weights) > 1) weights[[index]] %||% FALSE else weights,
      shared = shared,
      specific = specific[names(specific) == trait],
      random = random,
      call = call
    )
  }
  # dropped() has the details of every trait.
  scans <- saying_once({
    scans <- scan_models(
      lapply(seq_along(traits), model_of),
      genotypes,
      given,
      settings,
      threads,
      call = call,
      checkpoint = checkpoint
    )
    lapply(scans, report_untested)
    scans
  })
  scans <- new_scans(stats::setNames(with_shared_draws(scans), names(traits)))
  structure(scans, call = repeatable_call(match.call(), "gwas_each"))
}

new_scans <- function(scans) {
  structure(scans, version = saved_version("pleioscan_scans"), class = "pleioscan_scans")
}

# Whether `scan` comes from gwas_each().
is_several <- function(scan) {
  inherits(scan, "pleioscan_scans")
}

# Stacks a table of each scan, with a trait column after `after` columns.
by_trait <- function(scans, table_of, after = 0) {
  tables <- Map(
    function(scan, trait) {
      table <- table_of(scan)
      if ("trait" %in% names(table)) {
        table
      } else {
        tibble::add_column(table, trait, .before = after + 1)
      }
    },
    unclass(scans),
    names(scans)
  )
  columns <- lapply(rlang::set_names(names(tables[[1]])), function(column) {
    unlist(lapply(tables, `[[`, column), use.names = FALSE)
  })
  tibble::as_tibble(columns)
}

#' @rdname tidy.pleioscan_scan
#' @export
tidy.pleioscan_scans <- function(x, ...) {
  x <- up_to_date(x)
  by_trait(x, function(scan) tidy(scan, ...), after = 1)
}

#' @rdname summary.pleioscan_scan
#' @export
glance.pleioscan_scans <- function(x, ...) {
  x <- up_to_date(x)
  by_trait(x, function(scan) glance(scan)[-1])
}

#' @rdname summary.pleioscan_scan
#' @export
summary.pleioscan_scans <- function(object, ...) {
  object <- up_to_date(object)
  by_trait(object, function(scan) {
    tibble::tibble(glance(scan)[-1], top_marker = top_markers(scan, 1)$marker[1])
  })
}

#' @export
print.pleioscan_scans <- function(x, ...) {
  writeLines(paste("<scans>", count_of(length(x), "trait"), "scanned one by one"))
  print_table(summary(x)[c("trait", "samples", "tested", "inflation", "top_marker", "min_p")])
  invisible(x)
}

#' @export
`[.pleioscan_scans` <- function(x, i) {
  x <- up_to_date(x)
  new_scans(unclass(x)[locate(i, names(x), "traits")])
}

# For each of the `items`, the position of the first that is `alike`.
first_alike <- function(items, alike) {
  vapply(unname(items), function(item) Position(function(other) alike(item, other), items), 1L)
}
