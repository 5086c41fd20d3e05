# Answers one line with one line, so that R starts once and a table is read once.
#   load PATH ROWS AS_CODES    doubles by column, the classes first
#   frame                      makes the data frame again, to time that
#   METHOD K THREADS           the picks, from 0, then their scores in bits
input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, "\t")[[1]]
  if (words[1] == "load") {
    table <- matrix(readBin(words[2], "double", file.size(words[2]) / 8), nrow = as.integer(words[3]))
    y <- factor(table[, 1])
    table <- table[, -1]
    X <- as.data.frame(table)
    if (words[4] == "True") X <- as.data.frame(lapply(X, function(codes) factor(as.integer(codes))))
    invisible(gc())
  } else if (words[1] == "frame") {
    as.data.frame(table)
  } else {
    found <- getExportedValue("praznik", words[1])(X, y, k = as.integer(words[2]), threads = as.integer(words[3]))
    cat(found$selection - 1, sprintf("%.17g", found$score / log(2)))
  }
  cat("\n")
  flush(stdout())
}
