# A plain dense REML on the observed cells, which shares nothing with the package's engine.

# `x` has a row for each cell of `y`, trait by trait.
dense_gls <- function(y, x, kinship, weights, genetic, residual) {
  observed <- which(!is.na(y))
  v <- (genetic %x% kinship + residual %x% diag(1 / weights))[observed, observed]
  x <- x[observed, , drop = FALSE]
  root <- chol(v)
  inverse <- chol2inv(root)
  covariance <- solve(crossprod(x, inverse %*% x))
  hat <- covariance %*% crossprod(x, inverse)
  projection <- inverse - inverse %*% x %*% hat
  weighted <- drop(projection %*% y[observed])
  list(
    coef = drop(hat %*% y[observed]),
    vcov = covariance,
    hat = hat,
    v = v,
    observed = observed,
    projection = projection,
    weighted = weighted,
    genetic = genetic,
    residual = residual,
    log_lik = -sum(log(diag(root))) +
      determinant(covariance)$modulus[1] / 2 -
      sum(weighted * y[observed]) / 2
  )
}

# Quasi-Newton over Cholesky factors, with the exact gradient.
dense_reml <- function(y, x, kinship, weights = rep(1, nrow(y)), diagonal = FALSE) {
  d <- ncol(y)
  free <- list(if (diagonal) diag(d) == 1 else lower.tri(diag(d), TRUE), lower.tri(diag(d), TRUE))
  owner <- rep(1:2, vapply(free, sum, 1))
  scale <- apply(y, 2, stats::sd, na.rm = TRUE)
  factors <- function(par) {
    lapply(1:2, function(i) scale * replace(diag(d), free[[i]], par[owner == i]))
  }
  last <- NULL
  at <- function(par) {
    if (!identical(par, last$par)) {
      covariances <- lapply(factors(par), tcrossprod)
      last <<- c(
        dense_gls(y, x, kinship, weights, covariances[[1]], covariances[[2]]),
        par = list(par)
      )
    }
    last
  }
  gradient <- function(par) {
    fit <- at(par)
    excess <- matrix(0, length(y), length(y))
    excess[fit$observed, fit$observed] <- fit$projection - tcrossprod(fit$weighted)
    trait <- as.vector(col(y))
    unlist(Map(
      function(structure, factor, free) {
        by_traits <- rowsum(t(rowsum(excess * (matrix(1, d, d) %x% structure), trait)), trait)
        (scale * by_traits %*% factor)[free]
      },
      list(kinship, diag(1 / weights)),
      factors(par),
      free
    ))
  }
  start <- unlist(lapply(free, function(free) 0.6 * diag(d)[free]))
  objective <- function(par) tryCatch(-at(par)$log_lik, error = function(error) Inf)
  at(
    stats::optim(
      start,
      objective,
      gradient,
      method = "BFGS",
      control = list(maxit = 2000, reltol = 1e-14)
    )$par
  )
}

# The joint Wald statistic of the last `size` coefficients.
dense_wald <- function(fit, size) {
  last <- utils::tail(seq_along(fit$coef), size)
  drop(fit$coef[last] %*% solve(fit$vcov[last, last], fit$coef[last]))
}

# Families of four, and traits y1, y2, ... with weights, covariates and a share of missing cells.
random_problem <- function(seed, samples = 60, traits = 2, missing = 0, markers = 200) {
  withr::local_seed(seed)
  parents <- random_dosages(samples / 4, markers)
  dosages <- random_dosages(samples, markers)
  inherited <- stats::runif(length(dosages)) < 0.7
  dosages[inherited] <- parents[rep(seq_len(samples / 4), each = 4), ][inherited]
  geno <- as_genotypes(
    dosages,
    data.frame(
      marker = colnames(dosages),
      chr = sort(rep_len(1:3, markers)),
      pos = seq_len(markers),
      ref = "A",
      alt = "T"
    )
  )
  normal <- function(rows, columns) matrix(stats::rnorm(rows * columns), rows)
  mixing <- function() diag(traits) + 0.3 * normal(traits, traits)
  weight <- stats::runif(samples, 0.5, 2)
  y <- scale(scale(dosages, scale = FALSE) %*% normal(markers, traits)) %*%
    mixing() +
    normal(samples, traits) %*% mixing() / sqrt(weight)
  gaps <- stats::runif(length(y)) < missing & col(y) != (row(y) %% traits) + 1
  y <- matrix(replace(y, gaps, NA), samples, dimnames = list(NULL, paste0("y", seq_len(traits))))
  data <- data.frame(
    id = rownames(dosages),
    y,
    weight,
    age = stats::rnorm(samples, 10),
    soil = stats::rnorm(samples),
    pc = stats::rnorm(samples),
    site = sample(rep_len(c("north", "south", "east"), samples))
  )
  list(data = data, y = y, geno = geno, dosages = dosages, kinship = kinship_matrix(geno))
}

traits_formula <- function(traits, covariates = "1") {
  stats::reformulate(covariates, rlang::call2("cbind", !!!rlang::syms(traits)))
}

# A quiet scan of all the traits of a random_problem(), or of other `data` and `geno`.
scan_problem <- function(
  problem,
  covariates = "1",
  ...,
  data = problem$data,
  geno = problem$geno,
  kinship = problem$kinship,
  traits = colnames(problem$y)
) {
  quietly(gwas(traits_formula(traits, covariates), data, geno, "id", kinship, ...))
}

fit_problem <- function(
  problem,
  covariates = "1",
  ...,
  data = problem$data,
  kinship = problem$kinship,
  traits = colnames(problem$y)
) {
  quietly(fit_traits(traits_formula(traits, covariates), data, "id", kinship, ...))
}

cassava_covariates <- c("PSY2", "PSY2_het", paste0("PC", 1:5))

scan_cassava <- function(traits, covariates = cassava_covariates, ..., rows = 378, markers = TRUE) {
  panel <- cassava()
  quietly(gwas(
    traits_formula(traits, covariates),
    panel$accessions[seq_len(rows), ],
    panel$geno[, markers],
    "accession",
    panel$kinship,
    ...
  ))
}
