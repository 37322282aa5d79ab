library(testthat)
library(pleioscan)

test_check("pleioscan")
