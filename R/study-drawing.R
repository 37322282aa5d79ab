# Writes the figures of a study, which take longer than a small study's analysis. This session lays
# them out, so they follow its ggplot2 settings, while a second R process paints them. The session
# never waits: it then paints from the last figure back, until it meets those that are finished.

draw_study_figures <- function(study, given) {
  figures <- study_figures(study)
  folder <- tempfile("figures-")
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  has_painter <- study$settings$threads > 1
  if (has_painter) {
    start_painter(folder)
  }
  label <- function(name) paste("Drawing", figure_file(name))

  pages <- list()
  for (name in names(figures)) {
    study <- attempt(study, label(name), {
      pages[[name]] <- without_messages(laid_out_page(figures[[name]], folder))
      if (has_painter) {
        send_page(pages[[name]], file.path(folder, length(pages)))
      }
      study
    })
  }
  study$figures <- character()
  for (index in rev(seq_along(pages))) {
    name <- names(pages)[index]
    study <- attempt(study, label(name), {
      image <- painted_image(pages[[index]], file.path(folder, index))
      copy_image(image, file.path(given$draft, figure_file(name)))
      study$figures <- c(name, study$figures)
      study
    })
  }
  study
}

# A page is the arguments of ggsave() that follow the file's name.
laid_out_page <- function(figure, folder) {
  plot <- figure$draw()
  page <- list(width = figure$width, height = figure$height, dpi = 200, bg = "white")
  # ggplot2 measures text on the open device, so that must be the one that ggsave() chooses.
  lay_out <- function() page$plot <<- ggplot2::ggplotGrob(plot)
  on_device <- grid::recordGrob(lay_out(), list(lay_out = lay_out))
  scrap <- file.path(folder, "scrap.png")
  ggplot2::ggsave(scrap, on_device, width = 0.1, height = 0.1, dpi = page$dpi, bg = page$bg)
  page
}

start_painter <- function(folder) {
  session <- list(libraries = .libPaths(), bitmap_type = getOption("bitmapType"))
  saveRDS(session, file.path(folder, "session.rds"))
  script <- system.file("scripts", "paint-figures.R", package = "pleioscan")
  arguments <- c("--vanilla", "--default-packages=NULL", shQuote(c(script, folder)))
  system2(file.path(R.home("bin"), "Rscript"), arguments, FALSE, FALSE, wait = FALSE)
}

# The painter must not find half a file.
send_page <- function(page, path) {
  draft <- paste0(path, "-draft")
  saveRDS(page, draft, compress = FALSE)
  file.rename(draft, path)
}

# The painter's image of the page that was `sent`, or else one that is painted here. Neither goes
# straight to the user's folder, since a device takes any "%" in its path for a page number.
painted_image <- function(page, sent) {
  image <- paste0(sent, ".png")
  if (!file.exists(image)) {
    image <- paste0(sent, "-own.png")
    do.call(ggplot2::ggsave, c(image, page))
  }
  image
}

copy_image <- function(image, path) {
  copied <- file.copy(image, path)
  if (!copied) {
    unlink(path)
  }
  check_written(copied, path, call = NULL)
}
