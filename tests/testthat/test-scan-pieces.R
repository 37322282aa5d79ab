test_that("a view for a worker holds its own calls and no others", {
  problem <- random_problem(1)
  view <- narrow_view(geno_view(problem$geno, 1:8, 11:50), c(3, 1), alone = TRUE)
  expect_length(view$bytes, 2 * 8 / 4)
  expect_equal(call_rust(rs_unpack, view), as.vector(problem$dosages[1:8, c(13, 11)]))
})

test_that("pieces are joined by position, in any order and overlapping", {
  piece <- function(markers) {
    list(records = rbind(markers, -markers), constant = markers, markers = markers)
  }
  joined <- join_pieces(list(piece(4:5), piece(c(1, 3)), piece(2:4)), 5)
  expect_equal(joined$records, rbind(1:5, -(1:5)))
  expect_equal(joined$constant, 1:5)
})
