test_that("a locus is told with its allele, directions and gene", {
  study <- whole_study()
  major <- tidy(study, "known_loci")
  findings <- study_findings(study)
  expect_match(names(findings)[1], paste(major$marker, "on chromosome 1, which you named"))
  expect_match(
    findings[[1]],
    paste0("allele ", major$alt, " .*raises carotenoids.*lowers dry_matter")
  )
  expect_match(findings[[1]], "the major locus")
  direct <- small_simulation()$truth$loci$marker[3]
  expect_match(
    findings[["Alleles to select."]],
    paste(direct, "improves carotenoids and dry_matter")
  )
  expect_match(study_headline(study), paste0("^", sum(tidy(study)$significant), " regions"))
})

test_that("a study that finds nothing says so, and still has its figures", {
  values <- small_simulation()$values
  values[2:3] <- withr::with_seed(1, random_normal(250, 2))
  study <- small_study(
    values,
    annotation = small_simulation()$annotation,
    directions = c(dry_matter = -1),
    figures = TRUE
  )
  expect_identical(nrow(tidy(study)), 0L)
  expect_identical(study$status, "complete")
  expect_match(page_text(report_page(study), "//p[@class='headline']"), "^No region")
  expect_true(all(c("manhattan", "qq") %in% study$figures))
})

test_that("a correlation is claimed only beyond twice its error", {
  pair <- function(estimate) {
    data.frame(trait1 = "a", trait2 = "b", type = "genetic", estimate, std.error = 0.2)
  }
  expect_match(correlation_finding(pair(-0.5)), "higher a will tend to have lower b")
  expect_match(correlation_finding(pair(-0.3)), "no clear")
  expect_null(correlation_finding(pair(NA)))
})

test_that("a locus close to a stronger one is pointed out", {
  peaks <- data.frame(marker = letters[1:4], chr = c(1, 2, 1, 1), pos = c(50, 52, 55, 100))
  study <- list(
    genotypes = list(map = peaks),
    tables = list(
      peaks = cbind(peaks, ref = "A", alt = "T", af = 0.5, p.value = 0, significant = 1)
    )
  )
  near <- lapply(1:4, function(row) earlier_neighbours(peaks[row, ], study))
  expect_identical(near, list(character(), character(), "a", character()))
})
