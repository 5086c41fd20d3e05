module featsift

go 1.19
