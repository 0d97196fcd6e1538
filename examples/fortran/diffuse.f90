! Diffusion along a rod. Under MPI, call prof_init after MPI_Init.
program diffuse
    use profreduce
    implicit none
    integer, parameter :: cells = 100000
    real, allocatable :: heat(:)
    integer :: step

    call prof_init()
    allocate (heat(cells), source=0.0)
    heat(1) = 1
    do step = 1, 50
        call prof_start("step")
        heat(2:cells - 1) = (heat(:cells - 2) + 2 * heat(2:cells - 1) + heat(3:)) / 4
        call prof_count("cells", cells)
        call prof_stop("step")
    end do
    print "(a, f6.3, a, es9.2, a)", "heat", sum(heat), "; the last step took", prof_last("step"), " s"
    call prof_finalize()
end program
