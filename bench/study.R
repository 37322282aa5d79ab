# run_study() from two files to the report, on public data. The cassava study has 30 seconds.

studies <- list(
  cassava = list(
    shared_file("cassava", "plots.csv.gz"),
    shared_file("cassava", "chr1_dosages.csv.gz"),
    c("TCICHK", "DM"),
    "germplasmName"
  ),
  maize = list(
    shared_file("maize", "mdp_traits.txt"),
    shared_file("maize", "mdp_genotype.hmp.txt"),
    c("EarHT", "dpoll", "EarDia"),
    "Taxa"
  ),
  potato = list(
    shared_file("potato", "TableS2.csv"),
    shared_file("potato", "TableS1.csv"),
    c("tuber_eye_depth", "tuber_shape"),
    "Name"
  )
)

study_row <- function(name, arguments) {
  run <- function(figures) do.call(run_study, c(arguments, dir = tempfile(), figures = figures))
  whole <- system.time(study <- suppressMessages(run(TRUE)))[["elapsed"]]
  data.frame(
    study = name,
    plots = NROW(study$trials$plots),
    glance(study$scan)[c("traits", "samples", "tested")],
    figures = length(study$figures),
    report_mb = file.size(study$report) / 1e6,
    seconds = whole,
    seconds_without_figures = seconds(run(FALSE), times = 1)
  )
}

publish("study", do.call(rbind, Map(study_row, names(studies), studies)))
