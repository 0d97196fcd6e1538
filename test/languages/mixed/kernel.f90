subroutine kernel() bind(c)
    use profreduce
    implicit none
    call prof_start("kernel")
    call prof_stop("kernel")
end subroutine
