# How often traits that no marker moves give small p-values, and a hit at the default threshold.
source("tests/testthat/helper-calibration.R")
panels <- calibration_panels()

normal <- utils::read.table(
  header = TRUE,
  text = "
  panel           traits heritability missing weighted scans screen
  Cassava              1          0      0     FALSE   1000     NA
  Cassava              1          0.1    0     FALSE   1000     NA
  Cassava              2          0.5    0.05  TRUE     400     NA
  Cassava              3          0.1    0     FALSE    500     NA
  Cassava              5          0.9    0     FALSE    300     NA
  Maize                1          0.5    0     FALSE   1600     NA
  Maize                2          0      0     FALSE   1000     NA
  Maize                2          0.9    0.1   FALSE    400     NA
  Maize                3          0.1    0     FALSE    800     NA
  Maize                5          0.5    0     TRUE     450     NA
  Maize               10          0.5    0     FALSE    150   0.02
  Rice                 1          0      0     FALSE   1300     NA
  Rice                 1          0.1    0     TRUE    1300     NA
  Rice                 2          0.5    0     FALSE   1000     NA
  Rice                 3          0.9    0     FALSE   1000     NA
  '100 in families'    1          0      0     FALSE    250     NA
  '100 in families'    1          0.5    0     FALSE    250     NA
  '100 in families'    2          0.1    0.1   TRUE     200   0.02
  '100 in families'    3          0.5    0     FALSE    250   0.02
  '100 in families'    5          0.9    0     FALSE    150   0.02
  '100 in families'   10          0.5    0     FALSE     30   0.02
  '300 in families'    1          0.9    0     FALSE    200     NA
  '300 in families'    2          0      0     FALSE    150     NA
  '300 in families'    3          0.1    0     TRUE     150   0.02
  '300 in families'    5          0.5    0     FALSE    400   0.02
"
)

# Sparse testing, which the default screens.
sparse <- data.frame(
  panel = "100 in families",
  traits = 3,
  heritability = 0.5,
  missing = 0.5,
  weighted = FALSE,
  scans = 60,
  screened = TRUE
)

others <- merge(
  data.frame(shape = names(trait_shapes)[-1]),
  utils::read.table(
    header = TRUE,
    text = "
    panel           traits heritability scans
    Cassava              1          0.5   300
    Maize                2          0.5   400
    Rice                 1          0.5   650
    '100 in families'    1          0.5   150
  "
  )
)
# The hardest case known: a few ones, nearly all in one close group of one subpopulation.
others <- rbind(others, list("0/1, 3% ones", "Rice", 1, 0.9, 1000))

rates_of <- function(cases) {
  rows <- on_two_cores(seq_len(nrow(cases)), function(index) {
    case <- Filter(Negate(is.na), as.list(cases[index, ]))
    rates <- do.call(null_rates, c(panels[[case$panel]], case[names(case) != "panel"]))
    data.frame(cases[index, !startsWith(names(cases), "screen")], rates, row.names = NULL)
  })
  do.call(rbind, rows)
}

publish("calibration-normal", rbind(rates_of(normal), rates_of(sparse)))
publish("calibration-shapes", rates_of(others))
