# Paints the pages that run_study() puts in a folder, until that is gone: see study-drawing.R.
# Any warning or error ends it, so that the session meets the same one and tells the user.

folder <- commandArgs(trailingOnly = TRUE)
session <- readRDS(file.path(folder, "session.rds"))
.libPaths(session$libraries)
loadNamespace("ggrepel")
options(bitmapType = session$bitmap_type, warn = 2)

# A session that was killed leaves its folder behind.
patience <- 60
index <- 1
last_page <- Sys.time()
while (dir.exists(folder) && Sys.time() < last_page + patience) {
  page <- file.path(folder, index)
  if (file.exists(page)) {
    draft <- do.call(ggplot2::ggsave, c(paste0(page, "-draft.png"), readRDS(page)))
    file.rename(draft, paste0(page, ".png"))
    index <- index + 1
    last_page <- Sys.time()
  } else {
    Sys.sleep(0.01)
  }
}
