subroutine fortran_pairs(rounds) bind(c)
    use, intrinsic :: iso_c_binding, only: c_long
    use profreduce
    implicit none
    integer(c_long), value :: rounds
    integer(c_long) :: round
    do round = 1, rounds
        call prof_start("region00000")
        call prof_stop("region00000")
    end do
end subroutine
