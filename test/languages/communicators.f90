! On four ranks, the even ones profile through mpi_f08 and the odd ones through mpi.
subroutine profile_by_handle(comm)
    use mpi, only: MPI_COMM_NULL
    use profreduce
    implicit none
    integer, intent(in) :: comm
    call prof_init_comm(MPI_COMM_NULL) ! starts no run
    call prof_finalize()
    call prof_init_comm(comm)
    call prof_start("by handle")
    call prof_stop("by handle")
    call prof_finalize()
end subroutine

program communicators
    use mpi_f08
    use profreduce
    implicit none
    type(MPI_Comm) :: half
    integer :: rank

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_split(MPI_COMM_WORLD, mod(rank, 2), rank, half)
    if (mod(rank, 2) == 0) then
        call prof_init_comm(half)
        call prof_start("by type")
        call prof_stop("by type")
        call prof_finalize()
    else
        call profile_by_handle(half%MPI_VAL)
    end if
    call MPI_Finalize()
end program
