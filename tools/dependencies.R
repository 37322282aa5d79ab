# Prints the packages in the fields of DESCRIPTION that the arguments name.
entries <- unlist(strsplit(read.dcf("DESCRIPTION", commandArgs(trailingOnly = TRUE)), ","))
cat(trimws(sub("\\(.*", "", entries)), "\n")
